#include "codegen/llvm/vectors.h"

#include <algorithm>

namespace catenc::codegen {

using namespace aasm;
using Kind = LaneShape::Kind;

VectorStep::VectorStep(IrWriter& out, int width, Ir first, Ir last, std::optional<Ir> partial)
    : out_(&out),
      width_(width),
      first_(std::move(first)),
      last_(std::move(last)),
      partial_(std::move(partial)) {}

Ir VectorStep::at_repeat(const LaneValue& value, int repeat) {
  const LaneShape& shape = value.shape;
  const int lanes = width_ / repeat;
  const auto source = [&](int lane) { return lane * repeat / shape.repeat; };
  switch (shape.kind) {
    case Kind::Uniform: return out_->splat(value.ir, lanes);
    case Kind::Pattern:
      return ir_constants(value.ir.type, lanes, [&](int lane) {
        return shape.pattern.at(static_cast<std::size_t>(lane % kMostRepeat));
      });
    case Kind::Ramp:
      return out_->binary("add", out_->splat(value.ir, lanes),
                          ir_constants(value.ir.type, lanes, [&](int lane) {
                            return shape.stride * static_cast<Bits>(source(lane));
                          }));
    case Kind::Vector: break;
  }
  return repeat == shape.repeat ? value.ir : out_->shuffle(value.ir, value.ir, lanes, source);
}

Ir VectorStep::active() {
  const Ir lane = ir_constants(DType::I32, width_, [](int k) { return static_cast<Bits>(k); });
  const auto bound = [&](const Ir& x) {
    return out_->splat(out_->convert("trunc", x, DType::I32), width_);
  };
  const Ir below = out_->compare("slt", lane, bound(last_));
  return first_.text == "0" ? below
                            : out_->binary("and", below, out_->compare("sge", lane, bound(first_)));
}

Ir VectorStep::interleave(const LaneShape& condition, const LaneValue& a, const LaneValue& b) {
  const int repeat = std::min(a.shape.repeat, b.shape.repeat);
  const Ir if_true = at_repeat(a, repeat);
  return out_->shuffle(if_true, at_repeat(b, repeat), width_, [&](int lane) {
    const bool holds = condition.pattern.at(static_cast<std::size_t>(lane % kMostRepeat)) != 0;
    return lane / repeat + (holds ? 0 : width_ / repeat);
  });
}

Ir VectorStep::high_words(const LaneValue& ramp, DType type) {
  const int lanes = width_ / ramp.shape.repeat;
  const Ir low = out_->convert("trunc", ramp.ir, type);
  const Ir high = out_->convert("trunc", out_->binary("lshr", ramp.ir, ir_index(32)), type);
  const Ir lows = at_repeat({low, ramp.shape}, ramp.shape.repeat);
  const Ir carry = out_->compare("ult", lows, out_->splat(low, lanes));
  return out_->binary("sub", out_->splat(high, lanes), out_->convert("sext", carry, type));
}

// A row longer than the vector behaves as one of twice its width, so the quotient within the
// vector is of numbers so small that f32 gives it exactly.
Ir VectorStep::rows(const Ir& base, const Ir& length) {
  IrWriter& out = *out_;
  const Ir divisor = out.intrinsic("umax", {length, ir_index(1)});
  const Ir start = out.binary("add", base, first_);
  const Ir row = out.binary("udiv", start, divisor);
  const Ir left = out.binary("sub", divisor, out.binary("urem", start, divisor));
  const Ir small = out.intrinsic("umin", {divisor, ir_index(2 * std::int64_t{width_})});
  const Ir column = out.binary("sub", small, out.intrinsic("umin", {left, small}));
  const Ir offset = out.convert("sitofp", out.binary("sub", column, first_), DType::F32);
  const Ir scale = out.binary("fdiv", ir_constant(DType::F32, from_double(DType::F32, 1)),
                              out.convert("sitofp", small, DType::F32));
  const Ir centres =
      ir_constants(DType::F32, width_, [](int k) { return from_double(DType::F32, k + 0.5); });
  const Ir places = out.binary("fadd", out.splat(offset, width_), centres);
  const Ir extra =
      out.convert("fptosi", out.binary("fmul", places, out.splat(scale, width_)), DType::I32);
  return out.binary("add", out.convert("sext", extra, DType::I64), out.splat(row, width_));
}

std::string VectorStep::spill_area(DType type) {
  return out_->stack(width_ * static_cast<std::int64_t>(size_of(type)));
}

void VectorStep::fill_lanes(const std::vector<LaneValue>& operands, const Scalar& scalar,
                            const std::string& into) {
  std::vector<std::string> spilled;
  for (const LaneValue& operand : operands) {
    const bool is_computed = operand.shape.kind == Kind::Uniform ||
                             (operand.shape.kind == Kind::Ramp && operand.shape.repeat == 1 &&
                              aasm::width(operand.ir.type) == 64);
    spilled.push_back(is_computed ? "" : spill_area(operand.ir.type));
    if (!is_computed) out_->store(spilled.back(), at_repeat(operand, 1));
  }
  const auto in_lane = [&](std::size_t k, const Ir& lane) {
    const auto& [ir, shape] = operands[k];
    if (!spilled[k].empty())
      return out_->load(out_->address(spilled[k], ir.type, lane), ir.type, 0);
    if (shape.kind == Kind::Uniform) return ir;
    return out_->binary("add", ir,
                        out_->binary("mul", lane, ir_constant(DType::I64, shape.stride)));
  };
  out_->loop(
      first_, 1, {}, [&](const Ir& lane, const auto&) { return out_->compare("slt", lane, last_); },
      [&](const Ir& lane, const IrWriter::State& none) {
        std::vector<Ir> scalars;
        for (std::size_t k = 0; k < operands.size(); ++k) scalars.push_back(in_lane(k, lane));
        if (const std::optional<Ir> result = scalar(scalars)) {
          out_->store(out_->address(into, result->type, lane), *result);
        }
        return none;
      });
}

Ir VectorStep::each_lane(DType type, const std::vector<LaneValue>& operands, const Scalar& scalar) {
  const std::string results = spill_area(type);
  fill_lanes(operands, scalar, results);
  return out_->load(results, type, width_);
}

void VectorStep::copy_active(const std::string& to, const std::string& from, DType type) {
  const Ir size = ir_index(static_cast<std::int64_t>(size_of(type)));
  const std::string target = out_->address(to, type, first_);
  const std::string source = out_->address(from, type, first_);
  out_->copy(target, source, out_->binary("mul", out_->binary("sub", last_, first_), size));
}

// An index made of other indices, as in a roll or a run-time stride, is usually a run after all.
std::optional<VectorStep::Run> VectorStep::as_run(const LaneValue& index) {
  if (index.shape.is_contiguous()) return Run{index.ir, partial_};
  if (index.shape.kind != Kind::Vector || index.shape.repeat != 1 || index.shape.from_data) {
    return std::nullopt;
  }
  const Ir start =
      out_->define(DType::I64, 0, fmt::format("extractelement {}, i32 0", index.ir.typed()));
  const Ir run = at_repeat({start, {Kind::Ramp, 1, 1}}, 1);
  const Ir broken = out_->reduce("or", out_->compare("ne", index.ir, run));
  return Run{start, partial_ ? out_->binary("or", broken, *partial_) : broken};
}

Ir VectorStep::load(const std::string& base, DType type, const LaneValue& index, bool padded) {
  const Scalar one = [&](const std::vector<Ir>& in) {
    return out_->load(out_->address(base, type, in[0]), type, 0);
  };
  const std::optional<Run> run = as_run(index);
  if (!run) return each_lane(type, {index}, one);
  const std::string direct = out_->address(base, type, run->start);
  if (!run->broken || (padded && index.shape.is_contiguous()))
    return out_->load(direct, type, width_);
  const std::string copy = spill_area(type);
  out_->seldom(*run->broken, [&] {
    if (index.shape.is_contiguous()) return copy_active(copy, direct, type);
    fill_lanes({index}, one, copy);
  });
  return out_->load(
      out_->pointer(fmt::format("select {}, ptr {}, ptr {}", run->broken->typed(), copy, direct)),
      type, width_);
}

void VectorStep::store(const std::string& base, const LaneValue& index, const LaneValue& value) {
  const DType type = value.ir.type;
  const Scalar one = [&](const std::vector<Ir>& in) {
    out_->store(out_->address(base, type, in[0]), in[1]);
    return std::nullopt;
  };
  const std::optional<Run> run = as_run(index);
  if (!run) return fill_lanes({index, value}, one, "");
  const Ir vector = at_repeat(value, 1);
  const std::string direct = out_->address(base, type, run->start);
  if (!run->broken) return out_->store(direct, vector);
  const std::string copy = spill_area(type);
  out_->store(
      out_->pointer(fmt::format("select {}, ptr {}, ptr {}", run->broken->typed(), copy, direct)),
      vector);
  out_->seldom(*run->broken, [&] {
    if (index.shape.is_contiguous()) return copy_active(direct, copy, type);
    fill_lanes({index, {out_->load(copy, type, width_), {Kind::Vector, 1}}}, one, "");
  });
}

}  // namespace catenc::codegen
