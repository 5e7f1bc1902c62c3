#include "runtime/jit/c_backend.h"

#include <catenc/error.h>
#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstring>
#include <map>

#include "codegen/c/interface.h"
#include "codegen/c/names.h"
#include "codegen/c/program.h"
#include "codegen/fuel.h"
#include "runtime/array/memory.h"
#include "runtime/jit/c_compiler.h"

namespace catenc::runtime {
namespace {

using namespace aasm;
using namespace codegen;

// The emitted C is compiled with an *adapter*, a function of one fixed type that calls its entry
// function. This is what the adapter and this file share. The C code takes its memory from us, so
// that a size too large for the machine is the same error as in the other back ends. That also lets
// it leave a long loop by longjmp, and leak nothing.
struct Bridge {
  void* (*allocate)(Bridge* bridge, std::size_t bytes);
  void (*release)(Bridge* bridge, void* memory);
  int (*should_stop)(Bridge* bridge);
  std::uint64_t seed;
  std::uint64_t counter;
  const Bits* arguments;  // one for each CParameter
  Bits* results;          // each output's address and extents; or a failed check's values
};

constexpr std::string_view kBridge = R"(#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>
struct bridge {
  void *(*allocate)(struct bridge *, size_t);
  void (*release)(struct bridge *, void *);
  int (*should_stop)(struct bridge *);
  uint64_t seed, counter;
  const uint64_t *arguments;
  uint64_t *results;
};
static _Thread_local struct bridge *bridge;
static _Thread_local jmp_buf *stopped;
static _Thread_local int64_t fuel;
#define CATENC_MALLOC(bytes) bridge->allocate(bridge, bytes)
#define CATENC_FREE(memory) bridge->release(bridge, memory)
/* The host may call this program again, which takes over the thread's variables. */
static inline void poll_host(void) {
  struct bridge *const own = bridge;
  jmp_buf *const own_exit = stopped;
  if (own->should_stop(own)) longjmp(*own_exit, 1);
  bridge = own;
  stopped = own_exit;
  fuel = FULL_TANK;
}
#define CATENC_BURN(amount) if ((fuel -= (amount)) < 0) poll_host()
)";

std::string adapter(const Plan& plan) {
  std::string text =
      "int catenc_bridge(struct bridge *call) {\n  struct entry_results results = {0};\n  bridge = "
      "call;\n  fuel = FULL_TANK;\n  jmp_buf here;\n  stopped = &here;\n"
      "  if (setjmp(here)) return -1;\n";
  std::string arguments;
  std::size_t next = 0;
  for (const CParameter& parameter : c_parameters(plan)) {
    text += fmt::format("  {0}{1};\n  memcpy(&{1}, &call->arguments[{2}], sizeof {1});\n",
                        parameter.type, parameter.name, next++);
    arguments += ", " + parameter.name;
  }
  text += fmt::format("  const int status = entry(call->seed, &call->counter{}, &results);\n",
                      arguments);
  next = 0;
  for (std::size_t k = 0; k < plan.program.outputs.size(); ++k) {
    const std::string name = c_name(plan, plan.program.inputs.size() + k);
    text += fmt::format("  call->results[{}] = (uintptr_t)results.{}.data;\n", next++, name);
    for (std::size_t axis = 0; axis < plan.program.outputs[k].shape.size(); ++axis) {
      text += fmt::format("  call->results[{}] = (uint64_t)results.{}.shape[{}];\n", next++, name,
                          axis);
    }
  }
  return text +
         "  if (status > 0) memcpy(call->results, results.bits, sizeof results.bits);\n  return "
         "status;\n}\n";
}

// Our side of the bridge, for one call.
struct Host : Bridge {
  const Call* call;
  std::map<void*, Memory> blocks;
  std::exception_ptr failure;

  static void* take(Bridge* bridge, std::size_t bytes) {
    auto& host = *static_cast<Host*>(bridge);
    try {
      const std::array size{static_cast<std::int64_t>(bytes)};
      Memory memory = runtime::allocate(DType::U8, size);
      void* start = memory.get();
      return host.blocks.emplace(start, std::move(memory)).first->first;
    } catch (...) {
      host.failure = std::current_exception();
      return nullptr;
    }
  }
  static void give(Bridge* bridge, void* memory) {
    static_cast<Host*>(bridge)->blocks.erase(memory);
  }
  static int poll(Bridge* bridge) {
    auto& host = *static_cast<Host*>(bridge);
    try {
      if (host.call->progress) host.call->progress(0);
      return 0;
    } catch (...) {
      host.failure = std::current_exception();
      return 1;
    }
  }
};

Bits pass(const CParameter& parameter, const Argument& argument) {
  switch (parameter.holds) {
    case CParameter::Holds::Data: return reinterpret_cast<Bits>(argument.data);
    case CParameter::Holds::Shape: return reinterpret_cast<Bits>(argument.extents.data());
    case CParameter::Holds::Strides: return reinterpret_cast<Bits>(argument.strides.data());
    case CParameter::Holds::Value: break;
  }
  return argument.value;
}

void deliver(const Program& program, const Call& call, const Bits* results) {
  for (std::size_t k = 0; k < program.outputs.size(); ++k) {
    const Output& output = program.outputs[k];
    const DType type = program.graph->type(output.value);
    const std::vector<std::int64_t> shape(results + 1, results + 1 + output.shape.size());
    std::byte* memory = call.allocate(k, shape);
    const std::size_t bytes = static_cast<std::size_t>(count_elements(type, shape)) * size_of(type);
    if (bytes > 0) std::memcpy(memory, std::bit_cast<const void*>(results[0]), bytes);
    results += 1 + shape.size();
  }
}

}  // namespace

std::function<std::uint64_t(const Call&)> compile_with_c(const LoweredPlan& lowered) {
  const Program& program = lowered.plan.program;
  const CompiledC code =
      compile_and_load(fmt::format("#define FULL_TANK {}\n{}", kFuel, kBridge) +
                           print_c_source(lowered, "entry", Polls::Yes) + adapter(lowered.plan),
                       "catenc_bridge");
  std::size_t room = 1;
  for (const Output& output : program.outputs) room += 1 + output.shape.size();
  for (const Check& check : program.checks) room += check.values.size();

  return [program, code, room, parameters = c_parameters(lowered.plan)](const Call& call) {
    std::vector<Bits> arguments;
    arguments.reserve(parameters.size());
    for (const CParameter& parameter : parameters)
      arguments.push_back(pass(parameter, call.arguments[parameter.input]));
    std::vector<Bits> results(room);
    Host host{{Host::take, Host::give, Host::poll, call.seed, call.counter, arguments.data(),
               results.data()},
              &call};
    const int status = reinterpret_cast<int (*)(Bridge*)>(code.entry)(&host);
    if (host.failure) std::rethrow_exception(host.failure);
    if (status < 0) throw Error("an array is too large for memory");
    if (status > 0) {
      const Check& check = program.checks[static_cast<std::size_t>(status - 1)];
      throw failure(*program.graph, check, std::span(results).first(check.values.size()));
    }
    deliver(program, call, results.data());
    return host.counter;
  };
}

}  // namespace catenc::runtime
