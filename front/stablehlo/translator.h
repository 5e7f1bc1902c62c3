// Runs a module's operations on symbolic tensors, inlining every call.
#pragma once

#include <fmt/format.h>

#include "aasm/graph/program.h"
#include "front/stablehlo/tensor.h"

namespace catenc::front::stablehlo {

class Site;

inline constexpr int kAny = -1;

struct Translation {
  int operands;
  std::function<Tensors(Site&)> translate;
  int regions = 0;
};
using Translations = std::map<std::string, Translation, std::less<>>;

// The name under which the table holds a target of stablehlo.custom_call.
inline std::string custom_call_to(std::string_view target) {
  return fmt::format("stablehlo.custom_call @{}", target);
}

// Every supported operation, by name. Each of the functions after this adds one kind.
const Translations& translations();
void add_elementwise(Translations& table);
void add_conversions(Translations& table);
void add_views(Translations& table);
void add_indexing(Translations& table);
void add_scatter(Translations& table);
void add_reductions(Translations& table);
void add_products(Translations& table);
void add_convolution(Translations& table);
void add_selected_windows(Translations& table);
void add_special_functions(Translations& table);
void add_linear_algebra(Translations& table);
void add_sorting(Translations& table);
void add_random(Translations& table);
void add_control(Translations& table);

// The state of one translation of a module.
struct Translator {
  std::shared_ptr<const aasm::Source> source;
  const Functions* functions;
  aasm::Program* program;
  Simplifier simplifier;

  // Whether control reaches the operation at hand. Every side of a branch is evaluated, so a loop
  // on a side that is not taken needs this in order not to run.
  Value reached;
  std::size_t operations = 0;  // translated so far
  std::size_t depth = 0;
  bool in_batch = false;                          // in a body that stands for many elements
  bool in_formula = false;                        // in a region that is being run on variables
  std::map<const Operation*, Tensors> constants;  // so that no call copies a large one again

  Tensors call(const Function& function, const Tensors& arguments);
  Tensors run(const Region& region, const Tensors& arguments, Tensors& frame);
};

// One operation as it is being translated. Whatever is wrong with it is an Error at its place.
class Site {
 public:
  Site(Translator& translator, const Operation& operation, Tensors& frame);

  [[nodiscard]] Tensors translate();
  [[nodiscard]] Tensors translate_as(const Translation& translation);

  [[nodiscard]] Translator& translator() const { return *translator_; }
  [[nodiscard]] aasm::Graph& graph() const { return *translator_->program->graph; }
  [[nodiscard]] Simplifier& simplifier() const { return translator_->simplifier; }
  // The constant that `x` is, or else `x` as the module wrote it. Which tensors are equal decides
  // how a variance is summed, so to drop an identity such as i + 0 could change a last bit.
  [[nodiscard]] Value simplified(Value x) const {
    const Value simplest = simplifier().simplified(x);
    return simplest.constant_value() || x.op() == aasm::Op::Select ? simplest : x;
  }
  [[nodiscard]] const Operation& operation() const { return *operation_; }
  [[nodiscard]] const Tensors& operands() const { return operands_; }
  [[nodiscard]] const Tensor& operand(std::size_t k) const;
  [[nodiscard]] const Type& result(std::size_t k = 0) const;

  [[nodiscard]] bool has(std::string_view key) const;
  [[nodiscard]] const Attribute& attribute(std::string_view key) const;
  [[nodiscard]] std::string_view word(std::string_view key) const;
  [[nodiscard]] bool flag(std::string_view key) const;  // false if absent
  [[nodiscard]] std::int64_t integer(std::string_view key) const;
  [[nodiscard]] Integers integers(std::string_view key) const;  // empty if absent

  // Exactly `count` integers. If the attribute is absent, each is the fallback, if there is one.
  [[nodiscard]] Integers integers(std::string_view key, std::size_t count,
                                  std::optional<std::int64_t> fallback = std::nullopt) const;

  // Distinct, and below the rank.
  [[nodiscard]] Integers dimensions(std::string_view key, std::size_t rank) const;
  [[nodiscard]] std::size_t dimension(std::string_view key, std::size_t rank) const;

  Tensors run_region(std::size_t k, const Tensors& arguments);
  Tensors call(std::string_view function, const Tensors& arguments);

  // The one result, of the stated type, which must be the one that the operands imply.
  Tensors produce(const Type& implied, const std::function<Value(Values)>& element) const;

  void require_types(const Tensors& given, const std::vector<Type>& needed,
                     std::string_view what) const;
  void require(bool holds, std::string_view message) const;

  template <class... Arguments>
  [[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    throw error(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

 private:
  [[nodiscard]] Error error(const std::string& message) const;
  void require_result(const Type& implied, std::size_t k) const;

  Translator* translator_;
  const Operation* operation_;
  Tensors* frame_;
  Tensors operands_;
};

std::vector<Type> types_of(const Tensors& tensors);

// Says, once, that every call repeats if no argument has a bearing on a generator's key or state.
void remark_if_constant(const Site& site, Value state);

}  // namespace catenc::front::stablehlo
