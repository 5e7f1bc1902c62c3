// The arrays that a traced function uses without having been given them.
//
// Each is copied at the trace. A small one becomes a table in the code, so its elements are
// constants. A large one would make compiling slow, so it becomes a hidden argument after the
// function's own. The traced program and its copies then make a closure, which takes over the
// calls of that kind.
#pragma once

#include <catenc/tensor.h>

#include <list>

#include "driver/callable.h"

namespace catenc::python {

// What one trace has captured. It is the thread's current one while it lives.
class Captures {
 public:
  // Thrown out of a trace whose program takes more arguments than the call has.
  struct Found : std::exception {
    aasm::Program program;
    front::TraceOptions options;
    std::vector<Array> arrays;
  };

  explicit Captures(std::size_t own_inputs);
  Captures(const Captures&) = delete;
  Captures& operator=(const Captures&) = delete;
  ~Captures();

  // A new tensor, with the shape and the elements that the array has now.
  static Tensor tensor(const Array& array);

  // Gives back a program that has no hidden argument, and throws any other as Found.
  [[nodiscard]] aasm::Program close(aasm::Program program, const front::TraceOptions& options);

 private:
  std::size_t input_for(const Array& row_major);

  std::size_t own_inputs_;
  std::vector<Array> arrays_;
  Captures* outer_;
};

// The closures of one function. Use it only with Python's global lock.
class Closures {
 public:
  // Gives `use(callable, arguments)` for the function itself, or else for the closure that serves
  // this call, with the hidden arguments added.
  template <class Use>
  auto with(driver::Callable& function, const Generator& generator,
            std::span<const Argument> arguments, std::span<const Array> outs, const Use& use) {
    const Closure* closure =
        closures_.empty() ? nullptr : find(kind_of(function, arguments, outs), generator);
    if (closure == nullptr) {
      try {
        return use(function, arguments);
      } catch (Captures::Found& found) {
        closure = &add(kind_of(function, arguments, outs), found, function.options());
      }
    }
    std::vector<Argument> all(arguments.begin(), arguments.end());
    all.insert(all.end(), closure->arrays.begin(), closure->arrays.end());
    return use(*closure->callable, all);
  }

 private:
  struct Kind {
    std::vector<std::uint64_t> signature;
    std::optional<int> gpu;

    bool operator==(const Kind&) const = default;
  };

  struct Closure {
    Kind kind;
    front::TraceOptions options;
    std::vector<Array> arrays;
    std::shared_ptr<driver::Callable> callable;
  };

  static Kind kind_of(const driver::Callable& function, std::span<const Argument> arguments,
                      std::span<const Array> outs);
  [[nodiscard]] const Closure* find(const Kind& kind, const Generator& generator) const;
  const Closure& add(Kind kind, Captures::Found& found, const Options& options);

  std::list<Closure> closures_;  // a call keeps its closure's address while others add theirs
};

}  // namespace catenc::python
