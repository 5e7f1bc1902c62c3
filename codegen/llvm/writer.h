// Builds the text of one LLVM function, as LLVM's IRBuilder would build its objects. It knows
// LLVM's syntax, and nothing of graphs or blueprints.
//
//   Ir sum = out.binary("add", x, ir_index(1));        %v7 = add i64 %v3, 1
//   out.store(address, sum);                           store i64 %v7, ptr %v5, align 8
//
// Each call appends its instructions to the current basic block, so the order of calls is the order
// of the code.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "aasm/graph/op.h"

namespace catenc::codegen {

// An LLVM value: a name such as %v7, or a constant. f16 and bf16 are held as i16. An address is not
// one of these, but just the string that names it.
struct Ir {
  std::string text;
  DType type = DType::I64;
  int lanes = 0;  // 0 for a scalar

  [[nodiscard]] std::string type_name() const;
  [[nodiscard]] std::string typed() const { return type_name() + " " + text; }
};

std::string ir_type(DType type, int lanes = 0);
Ir ir_constant(DType type, aasm::Bits bits, int lanes = 0);
Ir ir_constants(DType type, int lanes, const std::function<aasm::Bits(int lane)>& bits);
inline Ir ir_index(std::int64_t number) { return {std::to_string(number)}; }

// The type, the contents and the alignment of a global constant.
std::string ir_table(std::span<const std::byte> bytes);

class IrWriter {
 public:
  // `declarations` collects the module's lines that the function needs, such as its intrinsics.
  explicit IrWriter(std::set<std::string>& declarations) : declarations_(&declarations) {}

  // The whole function.
  [[nodiscard]] std::string finish(const std::string& signature,
                                   std::string_view convention = "") const;

  std::string new_name() { return fmt::format("%v{}", names_++); }
  std::string new_label() { return fmt::format("b{}", names_++); }
  [[nodiscard]] const std::string& label() const { return label_; }

  // Any instruction: one with no result, one that gives a value, and one that gives an address.
  void line(const std::string& text) { body_.append("  ").append(text).append("\n"); }
  Ir define(DType type, int lanes, const std::string& instruction);
  std::string pointer(const std::string& instruction) {
    return define(DType::I64, 0, instruction).text;
  }

  // Runs `write` at the end of the entry block, which dominates everything.
  void in_entry(const std::function<void()>& write);

  // The address of new memory on the stack.
  std::string stack(std::int64_t bytes, std::int64_t alignment);

  void begin_block(const std::string& label);
  void jump(const std::string& label) { line("br label %" + label); }

  // An `if` around the code that `write` writes. LLVM moves a rare one out of the usual path.
  void when(const Ir& condition, const std::function<void()>& write, bool is_rare = false);
  void seldom(const Ir& condition, const std::function<void()>& write) {
    when(condition, write, true);
  }
  void return_if(const Ir& condition);  // which is rare

  // A loop from `begin` by `stride`. Given the index and the state, `test` says whether to go on
  // and `body` gives the next state. Each value of the state becomes a phi. Returns the last state.
  using State = std::vector<Ir>;
  using LoopTest = std::function<Ir(const Ir&, const State&)>;
  using LoopBody = std::function<State(const Ir&, const State&)>;
  State loop(const Ir& begin, const Ir& stride, const State& init, const LoopTest& test,
             const LoopBody& body);
  State loop(const Ir& begin, std::int64_t stride, const State& init, const LoopTest& test,
             const LoopBody& body) {
    return loop(begin, ir_index(stride), init, test, body);
  }

  // One with no state, which runs while its index is below `end`.
  void counted_loop(const Ir& begin, const Ir& end, std::int64_t stride,
                    const std::function<void(const Ir& index)>& body);

  Ir binary(std::string_view instruction, const Ir& a, const Ir& b);
  Ir compare(std::string_view predicate, const Ir& a, const Ir& b);
  Ir convert(std::string_view instruction, const Ir& x, DType to);
  Ir regroup(const Ir& vector, DType type);  // the same bits, in lanes of another width
  Ir element(const Ir& vector, int lane);
  Ir insert(const Ir& vector, const Ir& element, int lane);
  Ir select(const Ir& condition, const Ir& a, const Ir& b);
  std::string select_address(const Ir& condition, const std::string& a, const std::string& b);
  Ir splat(const Ir& scalar, int lanes);  // the scalar in every lane
  // Each lane of the result is lane source(lane) of a and b joined.
  Ir shuffle(const Ir& a, const Ir& b, int lanes, const std::function<int(int lane)>& source);
  Ir concatenate(std::span<const Ir> parts);  // equally long vectors, a power of two of them
  // A function whose result has its first operand's type: by its whole name, or an intrinsic whose
  // name ends in that type.
  Ir call(const std::string& function, const std::vector<Ir>& operands);
  Ir intrinsic(std::string_view name, const std::vector<Ir>& operands);
  Ir reduce(std::string_view operation, const Ir& flags);  // a vector of bools to one

  // Of base[index].
  std::string address(const std::string& base, DType type, const Ir& index);
  Ir load(const std::string& address, DType type, int lanes);
  void store(const std::string& address, const Ir& value);
  // Only the lanes whose mask is true touch memory.
  Ir masked_load(const std::string& address, DType type, const Ir& mask);
  void masked_store(const std::string& address, const Ir& value, const Ir& mask);
  void prefetch(const std::string& address);  // for a later store; it need not be valid
  void copy(const std::string& to, const std::string& from, const Ir& bytes);

 private:
  Ir call(DType type, int lanes, const std::string& function, const std::vector<Ir>& operands);

  std::set<std::string>* declarations_;
  std::string entry_;
  std::string body_;
  std::string label_ = "start";
  int names_ = 0;
};

// The metadata that IrWriter's functions refer to.
inline constexpr std::string_view kIrMetadata = "!0 = !{!\"branch_weights\", i32 1, i32 2000}\n";

}  // namespace catenc::codegen
