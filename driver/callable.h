// What stands behind a catenc::Program: a module, and its *variants*, which are its compiled code
// for each kind of call met so far. A call binds its arguments, finds or compiles its variant, and
// runs it.
#pragma once

#include <catenc/program.h>

#include <atomic>

#include "driver/pipeline.h"
#include "front/module.h"
#include "runtime/system/futex.h"

namespace catenc::driver {

class Binding;

// What calls with one kind of arguments return and write.
struct ResultTypes {
  aasm::ResultForm form;
  std::vector<std::string> names;
  std::vector<DType> types;
  std::vector<std::size_t> updated;  // the inputs that are written to
};
ResultTypes result_types(const aasm::Program& program);

class Callable {
 public:
  Callable(std::unique_ptr<front::Module> module, Options options);
  Callable(const Callable&) = delete;
  Callable& operator=(const Callable&) = delete;
  ~Callable();

  static Program as_program(std::shared_ptr<Callable> callable) {
    return Program(std::move(callable));
  }

  [[nodiscard]] const std::vector<front::Parameter>& parameters() const { return parameters_; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const PipelineOptions& pipeline() const { return pipeline_; }

  // Before the first call: says that nobody looks at the arrays afterwards, so that a write which
  // the trace cannot follow to one of them is no error.
  void discard_arguments() { reads_arguments_ = false; }

  // From now on the options' `progress` is also given 1 at the end of every call, however short.
  void report_end() { reports_end_ = true; }

  // The program for a call with these arguments, in a graph of its own.
  [[nodiscard]] aasm::Program trace(const Binding& binding, const Generator& generator) const;

  static Results named(std::vector<Array> arrays, const ResultTypes& types);

  // Compiles for a call with these arguments, unless that has been done, without running it.
  const ResultTypes& prepare(const Generator& generator, std::span<const Argument> arguments);

  // What `call` gives, without a copy of the names. The types live as long as the Callable.
  // While the program runs, `progress` is told in place of the options' own.
  struct Returned {
    std::vector<Array> arrays;
    const ResultTypes* types = nullptr;
  };
  Returned call_unnamed(Generator& generator, std::span<const Argument> arguments,
                        const std::function<void(double)>* progress = nullptr);

  Results call(Generator& generator, std::span<const Argument> arguments);
  void call_into(std::span<const Array> outs, Generator& generator,
                 std::span<const Argument> arguments);

  // `entry` names the function of emitted C.
  [[nodiscard]] std::string emit(Stage stage, const Generator& generator,
                                 std::span<const Argument> arguments,
                                 const std::string& entry = PipelineOptions{}.entry) const;

 private:
  struct Variant;

  [[nodiscard]] front::TraceOptions trace_options(const Generator& generator) const;
  [[nodiscard]] const Variant* find(const Binding& binding, const front::TraceOptions& trace,
                                    std::optional<int> gpu) const;
  const Variant& variant_for(const Binding& binding, const Generator& generator,
                             std::optional<int> gpu);

  template <class Destination>
  void run(Generator& generator, std::span<const Argument> arguments, Destination& destination,
           const std::function<void(double)>* progress = nullptr);

  std::unique_ptr<front::Module> module_;
  std::vector<front::Parameter> parameters_;
  Options options_;
  PipelineOptions pipeline_;
  bool reads_arguments_ = true;
  bool reports_end_ = false;
  mutable runtime::Lock compiling_;
  std::atomic<const Variant*> variants_ = nullptr;  // a list that only grows, read without a lock
};

// The options of the pipeline, with JIT_DEBUG and the number of threads looked up.
PipelineOptions pipeline_options(const Options& options);

// `name` is what errors call the text.
std::shared_ptr<Callable> read_text(std::string name, std::string text, Syntax syntax,
                                    Options options);
std::shared_ptr<Callable> read_path(const std::string& path, const Options& options);

}  // namespace catenc::driver
