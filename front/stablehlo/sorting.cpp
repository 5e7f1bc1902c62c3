// sort and top_k. The graph sorts by keys, so a comparator is first taken apart into its keys.
#include <ranges>

#include "aasm/graph/sort_key.h"
#include "front/stablehlo/float_bits.h"
#include "front/stablehlo/formula.h"

namespace catenc::front::stablehlo {
namespace {

using aasm::Op;

// Every input in the stable order of a key.
void sort_by(Simplifier& simplifier, Tensors& inputs, Value key, std::size_t dimension) {
  Values index = indices(*key.graph, inputs[0].shape);
  if (index[dimension].op() != Op::Axis) return;
  index[dimension] = aasm::sort_order(index[dimension], key);
  for (Tensor& input : inputs) input.value = input.at(simplifier, index);
}

struct ComparedKey {
  Formula formula;
  bool descends;
};

// `p <= q` and `not q < p` as `p < q`. Reactant writes the second for a falling order. They differ
// only for ties, whose order such a comparator leaves open.
Value strict(Value comparison) {
  if (comparison.op() == Op::Le) return comparison.operand(0) < comparison.operand(1);
  const bool negates = comparison.op() == Op::Xor && comparison.operand(0).op() == Op::Lt &&
                       comparison.operand(1).constant_value() == aasm::Bits{1};
  return negates ? comparison.operand(0).operand(1) < comparison.operand(0).operand(0) : comparison;
}

// Takes apart `p < q`, and `p < q | (p == q & rest)` where the rest is of either form.
class Comparator {
 public:
  explicit Comparator(Site& site) : site_(&site) {
    const auto [variables, results] = run_on_variables(site);
    std::vector<Type> needed;
    for (const Tensor& input : site.operands())
      needed.insert(needed.end(), 2, {input.element(), {}});
    site.require(site.operation().regions[0].arguments == needed && results.size() == 1,
                 "its region needs two scalars for each input, and one result");
    for (std::size_t k = 0; k < variables.size(); ++k) {
      swapped_.push_back(variables[k ^ 1]);
      left_.push_back(variables[k & ~std::size_t{1}]);
    }
    Value rest = results[0];
    while (rest.op() == Op::Or) {
      const std::size_t side = rest.operand(0).op() == Op::Lt ? 0 : 1;
      const Value less = rest.operand(side);
      const Value tie = rest.operand(1 - side);
      add_key(less);
      const Value equal = less.operand(0) == less.operand(1);
      require(tie.op() == Op::And &&
              (tie.operand(0).id == equal.id || tie.operand(1).id == equal.id));
      rest = tie.operand(tie.operand(0).id == equal.id ? 1 : 0);
    }
    // A comparator that never holds, as on equal constant keys, leaves the order as it is.
    if (rest.constant_value() != aasm::Bits{0}) add_key(strict(rest));
  }

  // The most significant first.
  [[nodiscard]] const std::vector<ComparedKey>& keys() const { return keys_; }

 private:
  void require(bool holds) const {
    site_->require(holds, "its comparator must compare keys with LT or GT, one after another");
  }

  void add_key(Value less) {
    require(less.op() == Op::Lt);
    const Formula p(*site_, {less.operand(0)});
    const Formula q(*site_, {less.operand(1)});
    const bool ascends = p(left_)[0].id == less.operand(0).id;
    const bool descends = q(left_)[0].id == less.operand(1).id;
    require(ascends != descends && p(swapped_)[0].id == less.operand(1).id);
    keys_.push_back({p, descends});
  }

  const Site* site_;
  Values swapped_;  // the variables with left and right exchanged
  Values left_;     // and with left for right
  std::vector<ComparedKey> keys_;
};

Tensors sort(Site& site) {
  Tensors inputs = site.operands();
  const auto rank = static_cast<std::int64_t>(site.operand(0).rank());
  const std::int64_t stated = site.integers("dimension", 1, -1)[0];
  if (stated < -rank || stated >= rank)
    site.fail("dimension is {}, but the rank is {}", stated, rank);
  for (const Tensor& input : inputs) {
    site.require(input.shape == inputs[0].shape, "its inputs differ in shape");
  }
  const Comparator comparator(site);
  for (const ComparedKey& key : std::views::reverse(comparator.keys())) {
    Values arguments;
    for (const Tensor& input : inputs) arguments.insert(arguments.end(), 2, input.value);
    const Value bits = sort_key(key.formula(arguments)[0]);
    sort_by(site.simplifier(), inputs, key.descends ? ~bits : bits,
            static_cast<std::size_t>((stated + rank) % rank));
  }
  return inputs;
}

Tensors top_k(Site& site) {
  const Tensor& x = site.operand(0);
  const std::int64_t k = site.integer("k");
  if (x.shape.empty() || k < 0 || k > x.shape.back()) {
    site.fail("a {} has no top {}", to_text(x.type()), k);
  }
  Tensors sorted{x, {cast(indices(site.graph(), x.shape).back(), DType::I32), x.shape}};
  const Value key = aasm::is_float(x.element()) ? total_order(x.value) : x.value;
  sort_by(site.simplifier(), sorted, ~sort_key(key), x.rank() - 1);
  Integers shape = x.shape;
  shape.back() = k;
  for (Tensor& all : sorted) {
    all = tabulate(site.graph(), {all.element(), shape},
                   [&](const Values& index) { return all.at(site.simplifier(), index); });
  }
  return sorted;
}

}  // namespace

void add_sorting(Translations& table) {
  table["stablehlo.sort"] = {kAny, sort, 1};
  table["chlo.top_k"] = {1, top_k};
}

}  // namespace catenc::front::stablehlo
