// Calls, branches, and the operations that only annotate.
#include "front/stablehlo/batch.h"
#include "front/stablehlo/loops.h"
#include "front/stablehlo/refusals.h"

namespace catenc::front::stablehlo {
namespace {

// Operations have no effects, so every branch that may be taken is evaluated, and one selected.
Tensors branch(Site& site, Value chosen) {
  const Value outer = site.translator().reached;
  std::optional<Tensors> results;
  for (std::size_t k = 0; k < site.operation().regions.size(); ++k) {
    const Value is_taken = site.simplified(chosen == k);
    site.translator().reached = site.simplified(outer & is_taken);
    const Tensors given = site.run_region(k, {});
    site.require_types(given, site.operation().results, "branch result");
    if (is_taken.constant_value() == aasm::Bits{0}) continue;
    if (!results) {
      results = given;
      continue;
    }
    for (std::size_t j = 0; j < given.size(); ++j) {
      (*results)[j].value = select(is_taken, given[j].value, (*results)[j].value);
    }
  }
  site.translator().reached = outer;
  return results.value();
}

Tensors branch_if(Site& site) {
  site.require_types(site.operands(), {{DType::Bool, {}}}, "operand");
  return branch(site, cast(~site.operand(0).value, DType::U32));
}

// An index out of range, negative or not, takes the last branch.
Tensors branch_case(Site& site) {
  site.require_types(site.operands(), {{DType::I32, {}}}, "operand");
  const std::size_t count = site.operation().regions.size();
  site.require(count > 0, "it needs a branch");
  return branch(site, min(cast(site.operand(0).value, DType::U32), count - 1));
}

Tensors identity(Site& site) { return site.operands(); }

Tensors custom_call(Site& site) {
  const std::string_view target = site.word("call_target_name");
  const auto found = translations().find(custom_call_to(target));
  if (found == translations().end())
    site.fail("the target @{} is not supported{}", target, advice_on(target));
  return site.translate_as(found->second);
}

Translation call_to(std::string_view key) {
  return {kAny, [key](Site& site) { return site.call(site.word(key), site.operands()); }};
}

}  // namespace

void add_control(Translations& table) {
  table["func.call"] = call_to("callee");
  table["stablehlo.composite"] = call_to("decomposition");
  table["stablehlo.custom_call"] = {kAny, custom_call};
  table["stablehlo.while"] = {kAny, translate_while, 2};
  table["stablehlo.if"] = {1, branch_if, 2};
  table["stablehlo.case"] = {1, branch_case, kAny};
  table["stablehlo.optimization_barrier"] = {kAny, identity};
  table["enzyme.batch"] = {kAny, translate_batch};
  table["stablehlo.map"] = {kAny, translate_map, 1};
  for (const char* target : {"Sharding", "LayoutConstraint", "annotate_device_placement"}) {
    table[custom_call_to(target)] = {kAny, identity};
  }
  for (const char* name : {"sdy.sharding_constraint", "sdy.reshard", "enzyme.ignore_derivatives"}) {
    table[name] = {1, identity};
  }
}

}  // namespace catenc::front::stablehlo
