#include "driver/variants.h"

#include "aasm/graph/structure.h"
#include "support/catch.h"

namespace catenc::driver {
namespace {

TEST_CASE("a call compiles again only if its sizes give the scheduler another answer") {
  const auto graph = std::make_shared<aasm::Graph>();
  const aasm::Value size{graph.get(), graph->make(aasm::Op::Param, DType::I64, {}, 0)};
  const aasm::NodeId axis = aasm::axis(0, max(size, 0)).id;
  int compiled = 0;
  const auto compile_for = [&](std::span<const aasm::Argument> arguments) {
    ++compiled;
    codegen::SizeHints hints(*graph, arguments);
    const auto length = static_cast<std::uint64_t>(hints.length(axis));
    return SizedExecutable{[length](const aasm::Call&) { return length; }, hints.assumptions(),
                           graph};
  };
  const Executable run = by_sizes({}, compile_for, {});
  const auto length_for = [&](aasm::Bits n) {
    const aasm::Argument argument{n};
    return static_cast<codegen::Length>(run({.arguments = {&argument, 1}}));
  };
  for (const aasm::Bits n : {3, 16, 0}) CHECK(length_for(n) == codegen::Length::Short);
  CHECK(compiled == 1);
  for (const aasm::Bits n : {129, 1 << 30}) CHECK(length_for(n) == codegen::Length::Long);
  for (const aasm::Bits n : {17, 128}) CHECK(length_for(n) == codegen::Length::Medium);
  CHECK(length_for(5) == codegen::Length::Short);
  CHECK(compiled == 3);
}

}  // namespace
}  // namespace catenc::driver
