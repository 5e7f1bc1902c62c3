// Turns a C++ function on tensors into a program.
#pragma once

#include <catenc/program.h>
#include <catenc/tensor.h>

namespace catenc {

// What a function returns to give its results names: NamedTensors{{"price", p}, {"error", e}}.
using NamedTensors = std::vector<std::pair<std::string, Tensor>>;

namespace detail {

Program jit(std::size_t arity, std::function<NamedTensors(const Tensors&)> function,
            const Options& options);
NamedTensors numbered(const Tensors& tensors);

// Throws if `grad` has added to the results that the function's type has room for.
const Results& exactly(std::size_t count, const Results& results);

template <class Function, class... Parameters>
constexpr std::size_t arity() {
  if constexpr (std::is_invocable_v<Function&, Parameters...>) {
    return sizeof...(Parameters);
  } else {
    static_assert(sizeof...(Parameters) < 64,
                  "ct::jit needs a function whose parameters are Tensors");
    return arity<Function, Tensor, Parameters...>();
  }
}

template <class Returned>
auto unpacked(const Results& results) {
  if constexpr (TensorLike<Returned>) {
    return Array(exactly(1, results));
  } else if constexpr (requires { std::tuple_size<Returned>::value; }) {
    exactly(std::tuple_size_v<Returned>, results);
    return [&]<std::size_t... K>(std::index_sequence<K...>) {
      return std::array<Array, sizeof...(K)>{results[K]...};
    }(std::make_index_sequence<std::tuple_size_v<Returned>>{});
  } else if constexpr (!std::is_void_v<Returned>) {
    return results;
  }
}

}  // namespace detail

// A Program whose calls return what its function does, with arrays for tensors: nothing, an Array,
// a std::array for a tuple, or Results for Tensors and NamedTensors.
template <class Returned>
class Jitted : public Program {
 public:
  explicit Jitted(Program program) : Program(std::move(program)) {}

  template <std::convertible_to<Argument>... Values>
  auto operator()(Generator& generator, const Values&... values) const {
    return detail::unpacked<Returned>(Program::operator()(generator, values...));
  }
  template <std::convertible_to<Argument>... Values>
  auto operator()(const Values&... values) const {
    return (*this)(default_generator(), values...);
  }
};

// The function runs only to be traced, once for each kind of arguments, so what it captures is
// compiled in. Its parameters are named arg0, arg1, ...
template <class Function>
auto jit(Function function, const Options& options = {}) {
  constexpr std::size_t kArity = detail::arity<Function>();
  auto traced = [function = std::move(function)](const Tensors& arguments) mutable {
    return detail::spread<kArity>(arguments,
                                  [&](auto... each) { return function(std::move(each)...); });
  };
  using Returned = decltype(traced(Tensors{}));
  auto named = [traced = std::move(traced)](const Tensors& arguments) mutable -> NamedTensors {
    if constexpr (std::is_same_v<Returned, NamedTensors>) {
      return traced(arguments);
    } else if constexpr (std::is_same_v<Returned, Tensors>) {
      return detail::numbered(traced(arguments));
    } else {
      return detail::numbered(detail::listed(traced, arguments));
    }
  };
  return Jitted<Returned>(detail::jit(kArity, std::move(named), options));
}

}  // namespace catenc
