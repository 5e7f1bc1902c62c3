// One call of a program, once its arguments have become run-time values.
#pragma once

#include <catenc/program.h>

#include <functional>

#include "driver/estimator.h"
#include "driver/shards/sharded_call.h"
#include "python/core/call_stream.h"
#include "python/core/programs.h"

namespace catenc::python {

// The run-time values of a call, with the Python objects whose memory they use.
class Values {
 public:
  // Shards must all run one program, and a pickle need not keep an array's strides. So they take
  // row-major copies.
  enum class Use : std::uint8_t { Whole, Shards };

  Values(Use use, std::size_t expected) : use_(use) { arguments_.reserve(expected); }

  // A bool, an int, a float or a _core.Array.
  void add(nb::handle value);
  // Adds one of Python's own numbers, or a plain NumPy array. For anything else it returns false.
  bool add_if_plain(nb::handle value);
  void name_last(std::string name);

 private:
  friend class Call;

  // A view of one of PyTorch's tensors.
  struct Source {
    const std::byte* address;
    nb::object tensor;
    bool is_out;
  };

  void add(const Array& array, bool is_list);
  const Array& hold(nb::handle viewed, bool is_out);

  Use use_;
  std::vector<Argument> arguments_;
  std::vector<nb::object> held_;  // another thread may take an array out of a list meanwhile
  std::vector<Source> sources_;
  CallStream stream_;
};

// What a call's keywords `generator`, `out` and `progress` hold, or None.
struct CallOptions {
  nb::object generator;
  nb::object out;
  nb::object progress;
};

class Call {
 public:
  // `tracer` is None for a text.
  Call(nb::object program, nb::object tracer, Values values)
      : program_(std::move(program)), tracer_(std::move(tracer)), values_(std::move(values)) {}

  nb::object make(const CallOptions& options) &&;

  // The two parts of `make`, for PyTorch: its tensors that the call writes to, and the call itself.
  nb::list written_tensors(const Generator& generator) const;
  nb::object run(Generator& generator) const;

  void estimate(driver::Estimator& estimator, Generator& generator,
                const nb::object& progress) const;

  // With no shard to run, it only finds out whether the call can be sharded.
  nb::bytes run_shard(Generator& generator, std::int64_t shards,
                      std::optional<std::int64_t> shard) const;
  nb::object combine(Generator& generator, std::int64_t shards,
                     const std::vector<nb::bytes>& partials) const;

 private:
  nb::object make(nb::handle generator, nb::handle out);
  void add_out(nb::handle out);
  template <class Use>
  void with_callable(Closures& closures, const Generator& generator, const Use& use) const;
  void with_shards(Generator& generator, std::int64_t shards,
                   const std::function<void(driver::ShardedCall&)>& use) const;
  [[nodiscard]] Program& program() const { return *nb::inst_ptr<Program>(program_); }

  nb::object program_;
  nb::object tracer_;
  Values values_;
  nb::object out_;  // null if the results are new arrays
  std::vector<Array> outs_;
};

// The results as a call gives them: one, a tuple, a dict or None.
nb::object shaped(std::span<const Array> arrays, const driver::ResultTypes& types);

// Removes the options from `kwargs`, unless they are among the program's own `parameters`.
CallOptions take_call_options(nb::handle parameters, const nb::dict& kwargs);

// Likewise, but a call that names no `progress` takes that of `program`, a Program of _program.py.
CallOptions take_call_options(nb::handle program, nb::handle parameters, const nb::dict& kwargs);

}  // namespace catenc::python
