#include "instruction.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <sstream>

namespace catenc::simulator {
namespace {

using In = const Instruction&;
using Args = const Instruction::Operands&;
using Compute = decltype(Instruction::compute);
__extension__ using Wide = __int128;
__extension__ using Half = _Float16;

// Outcomes of a comparison.
constexpr unsigned kLess = 1;
constexpr unsigned kEqual = 2;
constexpr unsigned kGreater = 4;
constexpr unsigned kUnordered = 8;

enum Rounding : std::uint8_t { kNoRounding, kNearest, kDown, kUp, kTowardsZero };

Wide integer(Type type, Bits x) {
  return type.kind == 's' ? Wide{type.as_signed(x)} : Wide{type.cut(x)};
}

double real(Type type, Bits x) {
  if (type.width == 16)
    return static_cast<double>(std::bit_cast<Half>(static_cast<std::uint16_t>(x)));
  return type.width == 32 ? std::bit_cast<float>(static_cast<std::uint32_t>(x))
                          : std::bit_cast<double>(x);
}

// Rounds once. A NaN loses its sign and payload, as it may on a GPU.
template <class Number>
Bits rounded(Type type, Number x) {
  if (std::isnan(static_cast<double>(x))) return type.cut(~Bits{0}) >> 1;
  if (type.width == 16) return std::bit_cast<std::uint16_t>(static_cast<Half>(x));
  if (type.width == 32) return std::bit_cast<std::uint32_t>(static_cast<float>(x));
  return std::bit_cast<Bits>(static_cast<double>(x));
}

// For +, -, *, / and sqrt, rounding to a double and then to a float is rounding once.
template <double (*Function)(double, double)>
Bits on_reals(In in, Args x) {
  return rounded(in.type, Function(real(in.type, x[0]), real(in.type, x[1])));
}

Bits fused(In in, Args x) {
  const auto at = [&](std::size_t k) { return real(in.type, x.at(k)); };
  if (in.type.width == 64) return rounded(in.type, std::fma(at(0), at(1), at(2)));
  return rounded(in.type, std::fma(static_cast<float>(at(0)), static_cast<float>(at(1)),
                                   static_cast<float>(at(2))));
}

double least(double a, double b) {
  return a == b && std::signbit(b) ? b : std::isnan(a) || b < a ? b : a;
}

Bits compare(In in, Args x) {
  const auto outcome = [](auto a, auto b) {
    return a < b ? kLess : a == b ? kEqual : a > b ? kGreater : kUnordered;
  };
  const unsigned found = in.source.kind == 'f'
                             ? outcome(real(in.source, x[0]), real(in.source, x[1]))
                             : outcome(integer(in.source, x[0]), integer(in.source, x[1]));
  return (found & in.mode) != 0 ? 1 : 0;
}

Bits convert(In in, Args x) {
  if (in.source.kind != 'f') {
    const Wide value = integer(in.source, x[0]);
    return in.type.kind == 'f' ? rounded(in.type, value) : static_cast<Bits>(value);
  }
  double value = real(in.source, x[0]);
  if (in.mode == kNearest) value = std::nearbyint(value);
  if (in.mode == kDown) value = std::floor(value);
  if (in.mode == kUp) value = std::ceil(value);
  if (in.mode == kTowardsZero) value = std::trunc(value);
  if (in.type.kind == 'f') return rounded(in.type, value);
  if (std::isnan(value))
    return in.source.width == 64 || in.type.width == 64 ? Bits{1} << (in.type.width - 1) : 0;
  const Wide end = Wide{1} << (in.type.width - (in.type.kind == 's' ? 1 : 0));
  const auto whole = static_cast<Wide>(std::clamp(value, -0x1p100, 0x1p100));
  return static_cast<Bits>(std::clamp(whole, in.type.kind == 's' ? -end : 0, end - 1));
}

int amount(In in, Bits x) {
  return static_cast<int>(
      std::min<Bits>(static_cast<std::uint32_t>(x), static_cast<Bits>(in.type.width)));
}
Bits shift_left(In in, Args x) {
  return static_cast<Bits>(Wide{x[0]} % (Wide{1} << (64 - amount(in, x[1]))) << amount(in, x[1]));
}
Bits shift_right(In in, Args x) {
  return static_cast<Bits>(integer(in.type, x[0]) >> amount(in, x[1]));
}
Bits pair(Args x) { return x[1] << 32 | static_cast<std::uint32_t>(x[0]); }

Bits high_product(In in, Args x) {
  __extension__ using Unsigned = unsigned __int128;
  return static_cast<Bits>(static_cast<Unsigned>(integer(in.type, x[0])) *
                               static_cast<Unsigned>(integer(in.type, x[1])) >>
                           in.type.width);
}

// A division by zero gives rubbish, and does not trap.
Bits quotient(In in, Args x) {
  const Wide divisor = integer(in.type, x[1]);
  return divisor == 0 ? 0xCDCDCDCDCDCDCDCD : static_cast<Bits>(integer(in.type, x[0]) / divisor);
}

Bits reverse(In in, Args x) {
  Bits reversed = 0;
  for (int k = 0; k < in.type.width; ++k) reversed = reversed << 1 | (x[0] >> k & 1);
  return reversed;
}

Bits extract(In in, Args x) {
  const int length = amount(in, x[2] & 0xFF);
  const auto field = static_cast<Bits>(integer(in.type, x[0]) >> amount(in, x[1] & 0xFF));
  return length == 0 ? 0 : Type{in.type.kind, length}.extend(field);
}

Bits insert(In in, Args x) {
  const Bits mask =
      shift_left(in, {static_cast<Bits>((Wide{1} << amount(in, x[3] & 0xFF)) - 1), x[2] & 0xFF});
  return (x[1] & ~mask) | (shift_left(in, {x[0], x[2] & 0xFF}) & mask);
}

Bits permute(In /*in*/, Args x) {
  Bits result = 0;
  for (int k = 0; k < 4; ++k) {
    const Bits choice = x[2] >> (4 * k);
    const Bits byte = pair(x) >> (8 * (choice & 7)) & 0xFF;
    result |= ((choice & 8) == 0 ? byte : (byte >> 7) * 0xFF) << (8 * k);
  }
  return result;
}

// By the opcode without its types.
const std::map<std::string, Compute> kOnAnyType{
    {"mov", [](In, Args x) { return x[0]; }},
    {"cvta", [](In, Args x) { return x[0]; }},
    {"cvta.to", [](In, Args x) { return x[0]; }},
    {"selp", [](In, Args x) { return (x[2] & 1) != 0 ? x[0] : x[1]; }}};

const std::map<std::string, Compute> kOnIntegers{
    {"add", [](In, Args x) { return x[0] + x[1]; }},
    {"sub", [](In, Args x) { return x[0] - x[1]; }},
    {"neg", [](In, Args x) { return -x[0]; }},
    {"abs", [](In in, Args x) { return in.type.as_signed(x[0]) < 0 ? -x[0] : x[0]; }},
    {"mul.lo", [](In, Args x) { return x[0] * x[1]; }},
    {"mad.lo", [](In, Args x) { return x[0] * x[1] + x[2]; }},
    {"mul.wide", [](In in, Args x) { return in.source.extend(x[0]) * in.source.extend(x[1]); }},
    {"mul.hi", high_product},
    {"div", quotient},
    {"rem", [](In in, Args x) { return x[0] - quotient(in, x) * x[1]; }},
    {"min",
     [](In in, Args x) { return integer(in.type, x[0]) < integer(in.type, x[1]) ? x[0] : x[1]; }},
    {"max",
     [](In in, Args x) { return integer(in.type, x[0]) > integer(in.type, x[1]) ? x[0] : x[1]; }},
    {"and", [](In, Args x) { return x[0] & x[1]; }},
    {"or", [](In, Args x) { return x[0] | x[1]; }},
    {"xor", [](In, Args x) { return x[0] ^ x[1]; }},
    {"not", [](In, Args x) { return ~x[0]; }},
    {"shl", shift_left},
    {"shr", shift_right},
    {"shf.l.wrap", [](In, Args x) { return pair(x) << (x[2] & 31) >> 32; }},
    {"shf.r.wrap", [](In, Args x) { return pair(x) >> (x[2] & 31); }},
    {"clz",
     [](In in, Args x) {
       return static_cast<Bits>(in.type.width) - std::bit_width(in.type.cut(x[0]));
     }},
    {"popc", [](In in, Args x) { return static_cast<Bits>(std::popcount(in.type.cut(x[0]))); }},
    {"brev", reverse},
    {"bfe", extract},
    {"bfi", insert},
    {"prmt", permute}};

const std::map<std::string, Compute> kOnFloats{
    {"add.rn", on_reals<[](double a, double b) { return a + b; }>},
    {"sub.rn", on_reals<[](double a, double b) { return a - b; }>},
    {"mul.rn", on_reals<[](double a, double b) { return a * b; }>},
    {"div.rn", on_reals<[](double a, double b) { return a / b; }>},
    {"rcp.rn", on_reals<[](double a, double) { return 1 / a; }>},
    {"sqrt.rn", on_reals<[](double a, double) { return std::sqrt(a); }>},
    {"neg", on_reals<[](double a, double) { return -a; }>},
    {"abs", on_reals<[](double a, double) { return std::abs(a); }>},
    {"min", on_reals<least>},
    {"max", on_reals<[](double a, double b) { return -least(-a, -b); }>},
    {"fma.rn", fused}};

const std::map<std::string, unsigned> kComparisons{
    {"eq", kEqual},      {"ne", kLess | kGreater},
    {"lt", kLess},       {"le", kLess | kEqual},
    {"gt", kGreater},    {"ge", kGreater | kEqual},
    {"nan", kUnordered}, {"num", kLess | kEqual | kGreater}};

const std::map<std::string, Rounding> kConversions{
    {"cvt", kNoRounding}, {"cvt.rn", kNoRounding}, {"cvt.rni", kNearest},
    {"cvt.rmi", kDown},   {"cvt.rpi", kUp},        {"cvt.rzi", kTowardsZero}};

const std::map<std::string, Instruction::Kind> kOthers{
    {"ld", Instruction::Kind::Load},        {"ld.nc", Instruction::Kind::Load},
    {"st", Instruction::Kind::Store},       {"bra", Instruction::Kind::Branch},
    {"bra.uni", Instruction::Kind::Branch}, {"bar.sync", Instruction::Kind::Barrier},
    {"ret", Instruction::Kind::Return},     {"atom.add", Instruction::Kind::AtomicAdd}};

const std::map<std::string, Space> kSpaces{{"global", Space::Global},
                                           {"shared", Space::Shared},
                                           {"local", Space::Local},
                                           {"param", Space::Parameter}};

// Notes the types and the state space, and returns the rest.
std::string take_qualifiers(const std::string& opcode, Instruction& instruction) {
  std::string name;
  std::vector<Type> types;
  std::istringstream parts(opcode);
  for (std::string part; std::getline(parts, part, '.');) {
    if (part == "pred") {
      types.push_back({'b', 1});
    } else if (kSpaces.contains(part)) {
      instruction.space = kSpaces.at(part);
    } else if (std::isdigit(part[1]) == 0) {
      name += (name.empty() ? "" : ".") + part;
    } else if (part[0] != 'v') {
      types.push_back({part[0], std::stoi(part.substr(1))});
    }
  }
  if (!types.empty()) {
    instruction.type = types.front();
    instruction.source = types.back();
  }
  return name;
}

}  // namespace

Instruction decode(const std::string& opcode) {
  Instruction instruction;
  const std::string name = take_qualifiers(opcode, instruction);
  const auto& typed = instruction.type.kind == 'f' ? kOnFloats : kOnIntegers;
  if (kOthers.contains(name)) {
    instruction.kind = kOthers.at(name);
  } else if (kConversions.contains(name)) {
    instruction.compute = convert;
    instruction.mode = kConversions.at(name);
  } else if (name.starts_with("setp.")) {
    const bool is_unordered = name.ends_with('u');
    instruction.compute = compare;
    instruction.mode =
        kComparisons.at(name.substr(5, is_unordered ? 2 : 3)) | (is_unordered ? kUnordered : 0);
    instruction.type = {'b', 1};
  } else if (kOnAnyType.contains(name) || typed.contains(name)) {
    instruction.compute = (typed.contains(name) ? typed : kOnAnyType).at(name);
    if (name == "mul.wide") instruction.type.width *= 2;
  } else {
    throw std::runtime_error("the instruction " + opcode + " is unknown, or not exact");
  }
  return instruction;
}

}  // namespace catenc::simulator
