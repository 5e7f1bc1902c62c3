// A program that is ready to be called, with what a call takes and gives.
#pragma once

#include <catenc/array.h>
#include <catenc/generator.h>
#include <catenc/options.h>

#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

namespace catenc {
namespace driver {
class Binding;
class Callable;
}  // namespace driver

// A number or an array. One with a name goes to that parameter; the others go by position.
class Argument {
 public:
  Argument(Array array) : array_(std::move(array)) {}
  Argument(double value);
  Argument(float value);
  template <std::integral T>
  Argument(T value) : bits_(static_cast<std::uint64_t>(value)) {
    const bool above_i64 = std::is_unsigned_v<T> && bits_ >> 63 != 0;
    type_ = std::is_same_v<T, bool> ? DType::Bool : above_i64 ? DType::U64 : DType::I64;
  }

 private:
  friend class driver::Binding;
  friend Argument arg(std::string name, Argument value);

  std::string name_;
  std::optional<Array> array_;
  DType type_ = DType::F64;
  std::uint64_t bits_ = 0;
};

// price(gen, ct::arg("sigma", 0.3))
Argument arg(std::string name, Argument value);

// The arrays that a call returned. Where there is one, this converts to it.
class Results {
 public:
  [[nodiscard]] std::size_t size() const { return arrays_.size(); }
  [[nodiscard]] auto begin() const { return arrays_.begin(); }
  [[nodiscard]] auto end() const { return arrays_.end(); }

  // A result's name is its key in a dict, or else its position: "0", "1", ...
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  Array operator[](std::size_t position) const;
  Array operator[](std::string_view name) const;

  operator Array() const;
  template <Element T>
  [[nodiscard]] T item() const {
    return Array(*this).item<T>();
  }
  template <Element T>
  [[nodiscard]] std::vector<T> to_vector() const {
    return Array(*this).to_vector<T>();
  }

 private:
  friend class driver::Callable;

  std::vector<Array> arrays_;
  std::vector<std::string> names_;
};

// Machine code is made at the first call with each kind of arguments: which numbers are floats,
// and each array's type, rank, layout and extents of 1. Copies share that code, which is freed
// with the last of them. Threads may call one program at the same time.
class Program {
 public:
  template <std::convertible_to<Argument>... Values>
  Results operator()(Generator& generator, const Values&... values) const {
    return call(generator, std::array<Argument, sizeof...(Values)>{Argument(values)...});
  }
  template <std::convertible_to<Argument>... Values>
  Results operator()(const Values&... values) const {
    return (*this)(default_generator(), values...);
  }

  // Writes the result to `out`, which has its type and shape, and any strides.
  template <std::convertible_to<Argument>... Values>
  void into(const Array& out, Generator& generator, const Values&... values) const {
    call_into({&out, 1}, generator, std::array<Argument, sizeof...(Values)>{Argument(values)...});
  }

  // The same, for any number of arguments and results.
  Results call(Generator& generator, std::span<const Argument> arguments) const;
  void call_into(std::span<const Array> outs, Generator& generator,
                 std::span<const Argument> arguments) const;

  // When an estimate ends. With neither `error` nor `repeat`, that is after 16 calls.
  struct Goal {
    // Once the first result's standard error is below this, after 16 calls or more.
    std::optional<double> error{};
    // After this many calls, whatever the error.
    std::optional<std::int64_t> repeat{};
    // As soon as this returns true. It is asked now and then, on the calling thread, and the call
    // that it interrupts does not count.
    std::function<bool()> stop{};
  };

  // Each result's mean over the calls, and the standard error of that mean, both in f64.
  struct Estimate {
    Results mean;
    Results error;
    std::int64_t calls = 0;
  };

  // Calls the program again and again: price.estimate({.error = 1e-3}, gen, 65536).
  template <std::convertible_to<Argument>... Values>
  Estimate estimate(const Goal& goal, Generator& generator, const Values&... values) const {
    const std::array<Argument, sizeof...(Values)> arguments{Argument(values)...};
    return estimate(goal, generator, std::span<const Argument>(arguments));
  }
  Estimate estimate(const Goal& goal, Generator& generator,
                    std::span<const Argument> arguments) const;

  // In the order of positional arguments.
  [[nodiscard]] std::vector<std::string> parameters() const;

 private:
  friend class driver::Callable;

  explicit Program(std::shared_ptr<driver::Callable> callable) : callable_(std::move(callable)) {}

  std::shared_ptr<driver::Callable> callable_;
};

enum class Syntax : std::uint8_t { Language, StableHlo, Caten };

// Each throws if the text is malformed. A file's syntax follows from its name: .mlir is StableHLO,
// .blueprint is a Caten kernel, and anything else is catenc's language. A module or a kernel is
// also found unnamed, or inside other text.
Program compile(std::string_view text, const Options& options = {});
Program compile(std::string_view text, Syntax syntax, const Options& options = {});
Program compile_file(const std::string& path, const Options& options = {});

}  // namespace catenc
