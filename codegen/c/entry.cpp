#include "codegen/c/entry.h"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/c/interface.h"
#include "codegen/c/names.h"
#include "codegen/fuel.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

constexpr std::string_view kAllocate = R"(/* An empty axis still has a zero at index 0. */
static void *allocate(size_t bytes, int rank, const int64_t *shape) {
  int empty = 0;
  for (int k = 0; k < rank; k++) {
    const uint64_t extent = shape[k] > 0 ? (uint64_t)shape[k] : 1;
    if (extent > SIZE_MAX / 2 / bytes) return NULL;
    bytes *= (size_t)extent;
    empty |= shape[k] == 0;
  }
  void *memory = CATENC_MALLOC(bytes);
  return memory && empty ? memset(memory, 0, bytes) : memory;
}
)";

constexpr std::string_view kIsEmpty = R"(static int is_empty(int rank, const int64_t *shape) {
  for (int k = 0; k < rank; k++) {
    if (shape[k] == 0) return 1;
  }
  return 0;
}
)";

class EntryPrinter {
 public:
  EntryPrinter(const LoweredPlan& lowered, const std::vector<CKernel>& kernels,
               CDefinitions& definitions, Polls polls)
      : lowered_(lowered),
        plan_(lowered.plan),
        kernels_(kernels),
        definitions_(definitions),
        polls_(polls) {}

  std::string print() {
    for (std::size_t k = 0; k < plan_.program.inputs.size(); ++k) pad_input(k);
    allocate_workspace();
    write(plan_.steps);
    line("*counter = _rng_counter[0];");
    line("status = 0;");
    std::string head =
        "  int status = -1;\n  const uint64_t _rng_seed = seed;\n"
        "  uint64_t _rng_counter[1] = {*counter};\n  (void)_rng_seed;\n"
        "  results->error[0] = 0;\n";
    for (const CParameter& parameter : c_parameters(plan_))
      head += "  (void)" + parameter.name + ";\n";
    for (const auto& [name, declaration] : variables_) head += "  " + declaration + "\n";
    if (can_fail_) {
      text_ += "done:\n  if (status < 0) strcpy(results->error, \"not enough memory\");\n";
    }
    return head + text_ + cleanup_ + "  return status;\n";
  }

 private:
  void line(const std::string& code) {
    text_.append(2 * static_cast<std::size_t>(depth_), ' ').append(code).append("\n");
  }

  // The buffer's name, declared if the entry function owns it.
  std::string buffer(BufferId id) {
    std::string name = c_name(plan_, id);
    const Buffer& own = plan_.buffers[id];
    if (own.role == Role::Cell) {
      variables_[name] = fmt::format("{} {}[1] = {{0}};", c_type(own.type), name);
    } else if (own.role == Role::Temporary) {
      owned(name, c_pointer_type(plan_, id));
    }
    return name;
  }

  std::string cell(BufferId id) { return buffer(id) + "[0]"; }

  void owned(const std::string& name, const std::string& type) {
    if (variables_.try_emplace(name, type + name + " = NULL;").second)
      cleanup_ += "  CATENC_FREE(" + name + ");\n";
  }

  // The kernels run one at a time, so they share it. Each call has its own, and so is reentrant.
  void allocate_workspace() {
    std::int64_t bytes = 0;
    for (const CKernel& kernel : kernels_) bytes = std::max(bytes, kernel.workspace_bytes);
    if (bytes == 0) return;
    owned("_workspace", "char *");
    line(fmt::format("if (!(_workspace = CATENC_MALLOC({}))) goto done;", bytes));
    can_fail_ = true;
  }

  void declare_buffers(const Block& block) {
    each_statement(block, [&](const Statement& statement) {
      const auto* write = std::get_if<Write>(&statement.action);
      if (write != nullptr && !write->to.is_local) buffer(write->to.number);
    });
  }

  std::string allocation(BufferId id, const std::string& rank, const std::string& shape) {
    definitions_.try_emplace("allocate", kAllocate);
    can_fail_ = true;
    return fmt::format("allocate({}, {}, {})", size_of(plan_.buffers[id].type), rank, shape);
  }

  std::string is_empty(std::size_t rank, const std::string& shape) {
    definitions_.try_emplace("is_empty", kIsEmpty);
    return fmt::format("is_empty({}, {})", rank, shape);
  }

  // Both sides of a select are computed, so even an empty array may be read, at index 0 of its
  // empty axes. Zeros stand in for it.
  void pad(BufferId id, std::size_t rank, const std::string& shape) {
    if (rank == 0 || !plan_.buffers[id].is_read) return;
    const std::string name = c_name(plan_, id);
    owned("pad_" + name, "void *");
    line(fmt::format("if ({0} && !({1} = pad_{1} = {2})) goto done;", is_empty(rank, shape), name,
                     allocation(id, std::to_string(rank), shape)));
  }

  void pad_input(std::size_t k) {
    const Input& input = plan_.program.inputs[k];
    const std::string name = c_name(plan_, k);
    const std::size_t rank = input.is_unit.size();
    pad(k, rank, "shape_" + name);
    if (rank == 0 || input.contiguous || !plan_.buffers[k].is_read) return;
    variables_["zeros_" + name] =
        fmt::format("static const int64_t zeros_{}[{}] = {{0}};", name, rank);
    line(fmt::format("if (pad_{0}) strides_{0} = zeros_{0};", name));
  }

  void write(const std::vector<HostStep>& steps) {
    for (const HostStep& step : steps)
      std::visit([&](const auto& action) { write(action); }, step.action);
  }

  void write(const Compute& step) {
    const Block& block = lowered_.host_scalars[step.scalars];
    declare_buffers(block);
    line("{");
    text_ += print_c_block(plan_, block, depth_ + 1, definitions_, polls_);
    line("}");
  }

  void write(const Test& step) {
    const Check& check = plan_.program.checks[step.check];
    const std::string message = error_at(check.position, check.message).what();
    std::string format;
    std::string values;
    std::size_t next = 0;
    line(fmt::format("if ({}) {{", cell(step.failed)));
    for (std::size_t k = 0; k < message.size(); ++k) {
      if (next == step.values.size() || message.compare(k, 2, "{}") != 0) {
        format.append(message[k] == '%' ? 2 : 1, message[k]);
        continue;
      }
      const BufferId value = step.values[next++];
      const DType type = plan_.buffers[value].type;
      const bool is_number = is_float(type) && !is_half(type);
      format += is_number ? "%g" : is_signed(type) ? "%lld" : is_half(type) ? "bits %#llx" : "%llu";
      values += fmt::format(", ({}){}",
                            is_number         ? "double"
                            : is_signed(type) ? "long long"
                                              : "unsigned long long",
                            cell(value));
      ++k;
    }
    for (std::size_t k = 0; k < step.values.size(); ++k) {
      line(fmt::format("  results->bits[{}] = 0;", k));
      line(fmt::format("  memcpy(&results->bits[{0}], {1}, sizeof {1});", k,
                       buffer(step.values[k])));
    }
    line(fmt::format("  snprintf(results->error, sizeof results->error, {}{});", c_string(format),
                     values));
    line(fmt::format("  status = {};", step.check + 1));
    line("  goto done;");
    line("}");
    can_fail_ = true;
  }

  void write(const Allocate& step) {
    const std::string name = buffer(step.buffer);
    const std::size_t rank = step.extents.size();
    if (plan_.buffers[step.buffer].role == Role::Temporary) {
      std::string extents;
      for (const BufferId extent : step.extents)
        extents += (extents.empty() ? "" : ", ") + cell(extent);
      line(fmt::format("CATENC_FREE({});", name));
      line(fmt::format(
          "if (!({} = {})) goto done;", name,
          allocation(step.buffer, std::to_string(rank), "(int64_t[]){" + extents + "}")));
      return;
    }
    const std::string result = "results->" + name;
    for (std::size_t k = 0; k < rank; ++k)
      line(fmt::format("{}.shape[{}] = {};", result, k, cell(step.extents[k])));
    const std::string shape = rank == 0 ? "NULL" : result + ".shape";
    const std::string room =
        rank == 0 ? "0" : fmt::format("{} ? 0 : {}", is_empty(rank, shape), rank);
    variables_[name] = c_pointer_type(plan_, step.buffer) + name + " = NULL;";
    variables_["new_" + name] = "void *new_" + name + " = NULL;";
    line(fmt::format("if (!({0} = {1}.data) && !({0} = new_{0} = {2})) goto done;", name, result,
                     allocation(step.buffer, room, shape)));
    cleanup_ += fmt::format(
        "  if (status != 0) CATENC_FREE(new_{0});\n  else if (new_{0}) {1}.data = new_{0};\n", name,
        result);
    pad(step.buffer, rank, shape);
  }

  void write(const Release& step) {
    line(fmt::format("CATENC_FREE({0}), {0} = NULL;", buffer(step.buffer)));
  }

  void write(const Launch& step) {
    declare_buffers(lowered_.kernels[step.kernel].body);
    declare_buffers(lowered_.kernels[step.kernel].finish);
    line(kernels_[step.kernel].call);
  }

  void write(const Swap& step) {
    const Buffer& first = plan_.buffers[step.first];
    const bool is_cell = first.role == Role::Cell;
    line(fmt::format("{{ {0} {1}old = {2}; {2} = {3}; {3} = old; }}", c_type(first.type),
                     is_cell ? "" : "*", is_cell ? cell(step.first) : buffer(step.first),
                     is_cell ? cell(step.second) : buffer(step.second)));
  }

  void write(const Repeat& step) {
    line(fmt::format("for ({0} = 0; {1} && {0} < {2}; {0}++) {{", cell(step.step), cell(step.go),
                     cell(step.count)));
    ++depth_;
    if (polls_ == Polls::Yes) line(fmt::format("CATENC_BURN({});", kFuel));
    write(step.body);
    --depth_;
    line("}");
  }

  const LoweredPlan& lowered_;
  const Plan& plan_;
  const std::vector<CKernel>& kernels_;
  CDefinitions& definitions_;
  Polls polls_;
  std::map<std::string, std::string> variables_;
  std::string text_;
  std::string cleanup_;
  int depth_ = 1;
  bool can_fail_ = false;
};

}  // namespace

std::string print_c_entry(const LoweredPlan& lowered, const std::vector<CKernel>& kernels,
                          CDefinitions& definitions, Polls polls) {
  return EntryPrinter(lowered, kernels, definitions, polls).print();
}

}  // namespace catenc::codegen
