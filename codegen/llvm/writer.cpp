#include "codegen/llvm/writer.h"

#include <bit>

#include "aasm/graph/cancellation.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

bool is_native_float(DType type) { return is_float(type) && !is_half(type); }

// The type's part in an intrinsic's name.
std::string suffix(const Ir& value) {
  return fmt::format("{}{}{}", value.lanes > 0 ? fmt::format("v{}", value.lanes) : "",
                     is_native_float(value.type) ? 'f' : 'i', width(value.type));
}

std::string literal(DType type, Bits bits) {
  if (type == DType::Bool) return bits != 0 ? "true" : "false";
  if (is_native_float(type))
    return fmt::format("0x{:016X}", std::bit_cast<Bits>(to_double(type, bits)));
  return std::to_string(to_int(signed_like(type), bits & all_ones(type)));
}

// A bool takes a byte in memory.
DType stored_type(DType type) { return type == DType::Bool ? DType::U8 : type; }

}  // namespace

std::string Ir::type_name() const { return ir_type(type, lanes); }

std::string ir_type(DType type, int lanes) {
  std::string scalar = type == DType::F32   ? "float"
                       : type == DType::F64 ? "double"
                                            : "i" + std::to_string(width(type));
  return lanes == 0 ? scalar : fmt::format("<{} x {}>", lanes, scalar);
}

Ir ir_constant(DType type, Bits bits, int lanes) {
  std::string text = literal(type, bits);
  return {lanes == 0 ? text : fmt::format("splat ({} {})", ir_type(type), text), type, lanes};
}

Ir ir_constants(DType type, int lanes, const std::function<Bits(int)>& bits) {
  const std::string element = ir_type(type) + " ";
  std::string text = "<";
  for (int lane = 0; lane < lanes; ++lane) {
    text.append(lane == 0 ? "" : ", ").append(element).append(literal(type, bits(lane)));
  }
  return {text + ">", type, lanes};
}

// Even an empty table may be read at index 0, so each has eight bytes of padding.
std::string ir_table(std::span<const std::byte> bytes) {
  std::string text = fmt::format("[{} x i8] c\"", bytes.size() + 8);
  for (const std::byte byte : bytes) text += fmt::format("\\{:02X}", static_cast<int>(byte));
  return text + R"(\00\00\00\00\00\00\00\00", align 8)";
}

std::string IrWriter::finish(const std::string& signature, std::string_view convention) const {
  return fmt::format("define {}void {} #0 {{\n{}  br label %start\nstart:\n{}  ret void\n}}\n\n",
                     convention, signature, entry_, body_);
}

Ir IrWriter::define(DType type, int lanes, const std::string& instruction) {
  stop_if_cancelled();
  Ir value{new_name(), type, lanes};
  line(value.text + " = " + instruction);
  return value;
}

void IrWriter::in_entry(const std::function<void()>& write) {
  std::swap(entry_, body_);
  write();
  std::swap(entry_, body_);
}

std::string IrWriter::stack(std::int64_t bytes, std::int64_t alignment) {
  std::string name;
  in_entry([&] { name = pointer(fmt::format("alloca [{} x i8], align {}", bytes, alignment)); });
  return name;
}

void IrWriter::begin_block(const std::string& label) {
  body_.append(label).append(":\n");
  label_ = label;
}

void IrWriter::when(const Ir& condition, const std::function<void()>& write, bool is_rare) {
  const std::string taken = new_label();
  const std::string after = new_label();
  line(fmt::format("br {}, label %{}, label %{}{}", condition.typed(), taken, after,
                   is_rare ? ", !prof !0" : ""));
  begin_block(taken);
  write();
  jump(after);
  begin_block(after);
}

void IrWriter::return_if(const Ir& condition) {
  const std::string after = new_label();
  line(fmt::format("br {0}, label %{1}.return, label %{1}, !prof !0", condition.typed(), after));
  begin_block(after + ".return");
  line("ret void");
  begin_block(after);
}

IrWriter::State IrWriter::loop(const Ir& begin, const Ir& stride, const State& init,
                               const LoopTest& test, const LoopBody& body) {
  const std::string before = label_;
  const std::string head = new_label();
  jump(head);
  begin_block(head);
  const std::size_t phis_at = body_.size();
  const auto variable = [&](const Ir& first) { return Ir{new_name(), first.type, first.lanes}; };
  const Ir index = variable(begin);
  State state;
  for (const Ir& first : init) state.push_back(variable(first));
  line(fmt::format("br {0}, label %{1}.body, label %{1}.exit", test(index, state).typed(), head));

  begin_block(head + ".body");
  const State next = body(index, state);
  jump(head + ".latch");
  begin_block(head + ".latch");
  const Ir next_index = binary("add nsw", index, stride);
  jump(head);

  // The phis are written last, so that they name their operands directly. A bitcast to the same
  // type could stand in for an operand, but LLVM 19 miscompiles nested phis that are joined by one.
  const auto phi = [&](const Ir& value, const Ir& first, const Ir& later) {
    return fmt::format("  {} = phi {} [{}, %{}], [{}, %{}.latch]\n", value.text, value.type_name(),
                       first.text, before, later.text, head);
  };
  std::string phis = phi(index, begin, next_index);
  for (std::size_t k = 0; k < state.size(); ++k) phis += phi(state[k], init[k], next[k]);
  body_.insert(phis_at, phis);
  begin_block(head + ".exit");
  return state;
}

void IrWriter::counted_loop(const Ir& begin, const Ir& end, std::int64_t stride,
                            const std::function<void(const Ir&)>& body) {
  loop(
      begin, stride, {}, [&](const Ir& index, const State&) { return compare("slt", index, end); },
      [&](const Ir& index, const State& none) {
        body(index);
        return none;
      });
}

Ir IrWriter::binary(std::string_view instruction, const Ir& a, const Ir& b) {
  return define(a.type, a.lanes, fmt::format("{} {}, {}", instruction, a.typed(), b.text));
}

Ir IrWriter::compare(std::string_view predicate, const Ir& a, const Ir& b) {
  return define(DType::Bool, a.lanes,
                fmt::format("{}cmp {} {}, {}", is_native_float(a.type) ? 'f' : 'i', predicate,
                            a.typed(), b.text));
}

Ir IrWriter::convert(std::string_view instruction, const Ir& x, DType to) {
  const std::string type = ir_type(to, x.lanes);
  if (type == x.type_name()) return {x.text, to, x.lanes};
  return define(to, x.lanes, fmt::format("{} {} to {}", instruction, x.typed(), type));
}

Ir IrWriter::regroup(const Ir& vector, DType type) {
  const int lanes = vector.lanes * width(vector.type) / width(type);
  if (ir_type(type, lanes) == vector.type_name()) return {vector.text, type, lanes};
  return define(type, lanes, fmt::format("bitcast {} to {}", vector.typed(), ir_type(type, lanes)));
}

Ir IrWriter::element(const Ir& vector, int lane) {
  return define(vector.type, 0, fmt::format("extractelement {}, i32 {}", vector.typed(), lane));
}

Ir IrWriter::insert(const Ir& vector, const Ir& element, int lane) {
  return define(vector.type, vector.lanes,
                fmt::format("insertelement {}, {}, i32 {}", vector.typed(), element.typed(), lane));
}

Ir IrWriter::select(const Ir& condition, const Ir& a, const Ir& b) {
  return define(a.type, a.lanes,
                fmt::format("select {}, {}, {}", condition.typed(), a.typed(), b.typed()));
}

std::string IrWriter::select_address(const Ir& condition, const std::string& a,
                                     const std::string& b) {
  return pointer(fmt::format("select {}, ptr {}, ptr {}", condition.typed(), a, b));
}

Ir IrWriter::splat(const Ir& scalar, int lanes) {
  if (lanes == 0) return scalar;
  if (scalar.text[0] != '%') return {"splat (" + scalar.typed() + ")", scalar.type, lanes};
  const std::string type = ir_type(scalar.type, lanes);
  const Ir first = insert({"poison", scalar.type, lanes}, scalar, 0);
  return define(scalar.type, lanes,
                fmt::format("shufflevector {}, {} poison, <{} x i32> zeroinitializer",
                            first.typed(), type, lanes));
}

Ir IrWriter::shuffle(const Ir& a, const Ir& b, int lanes, const std::function<int(int)>& source) {
  const Ir mask =
      ir_constants(DType::I32, lanes, [&](int lane) { return static_cast<Bits>(source(lane)); });
  return define(a.type, lanes,
                fmt::format("shufflevector {}, {}, {}", a.typed(), b.typed(), mask.typed()));
}

Ir IrWriter::concatenate(std::span<const Ir> parts) {
  if (parts.size() == 1) return parts[0];
  const Ir first = concatenate(parts.first(parts.size() / 2));
  const Ir second = concatenate(parts.last(parts.size() / 2));
  return shuffle(first, second, 2 * first.lanes, [](int lane) { return lane; });
}

Ir IrWriter::call(DType type, int lanes, const std::string& function,
                  const std::vector<Ir>& operands) {
  std::string types;
  std::string values;
  for (const Ir& operand : operands) {
    types += (types.empty() ? "" : ", ") + operand.type_name();
    values += (values.empty() ? "" : ", ") + operand.typed();
  }
  const std::string callee = fmt::format("{} @{}", ir_type(type, lanes), function);
  declarations_->insert(fmt::format("declare {}({})\n", callee, types));
  return define(type, lanes, fmt::format("call {}({})", callee, values));
}

Ir IrWriter::call(const std::string& function, const std::vector<Ir>& operands) {
  return call(operands[0].type, operands[0].lanes, function, operands);
}

Ir IrWriter::intrinsic(std::string_view name, const std::vector<Ir>& operands) {
  return call(fmt::format("llvm.{}.{}", name, suffix(operands[0])), operands);
}

Ir IrWriter::reduce(std::string_view operation, const Ir& flags) {
  return call(DType::Bool, 0, fmt::format("llvm.vector.reduce.{}.{}", operation, suffix(flags)),
              {flags});
}

std::string IrWriter::address(const std::string& base, DType type, const Ir& index) {
  return pointer(
      fmt::format("getelementptr {}, ptr {}, {}", ir_type(stored_type(type)), base, index.typed()));
}

Ir IrWriter::load(const std::string& address, DType type, int lanes) {
  const Ir value = define(stored_type(type), lanes,
                          fmt::format("load {}, ptr {}, align {}",
                                      ir_type(stored_type(type), lanes), address, size_of(type)));
  return type == DType::Bool ? compare("ne", value, ir_constant(DType::U8, 0, lanes)) : value;
}

void IrWriter::store(const std::string& address, const Ir& value) {
  line(fmt::format("store {}, ptr {}, align {}",
                   convert("zext", value, stored_type(value.type)).typed(), address,
                   size_of(value.type)));
}

Ir IrWriter::masked_load(const std::string& address, DType type, const Ir& mask) {
  const Ir zeros = ir_constant(stored_type(type), 0, mask.lanes);
  const std::string callee =
      fmt::format("{} @llvm.masked.load.{}.p0", zeros.type_name(), suffix(zeros));
  declarations_->insert(
      fmt::format("declare {}(ptr, i32, {}, {})\n", callee, mask.type_name(), zeros.type_name()));
  const Ir value = define(
      zeros.type, mask.lanes,
      fmt::format("call {}(ptr {}, i32 1, {}, {})", callee, address, mask.typed(), zeros.typed()));
  return type == DType::Bool ? compare("ne", value, zeros) : value;
}

void IrWriter::masked_store(const std::string& address, const Ir& value, const Ir& mask) {
  const Ir stored = convert("zext", value, stored_type(value.type));
  const std::string callee = fmt::format("void @llvm.masked.store.{}.p0", suffix(stored));
  declarations_->insert(
      fmt::format("declare {}({}, ptr, i32, {})\n", callee, stored.type_name(), mask.type_name()));
  line(
      fmt::format("call {}({}, ptr {}, i32 1, {})", callee, stored.typed(), address, mask.typed()));
}

void IrWriter::prefetch(const std::string& address) {
  declarations_->insert("declare void @llvm.prefetch.p0(ptr, i32, i32, i32)\n");
  line(fmt::format("call void @llvm.prefetch.p0(ptr {}, i32 0, i32 3, i32 1)", address));
}

void IrWriter::copy(const std::string& to, const std::string& from, const Ir& bytes) {
  declarations_->insert("declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)\n");
  line(fmt::format("call void @llvm.memcpy.p0.p0.i64(ptr {}, ptr {}, {}, i1 false)", to, from,
                   bytes.typed()));
}

}  // namespace catenc::codegen
