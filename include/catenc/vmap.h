// One path at a time: runs a function for each element, with control flow of its own.
//
//   const auto passage = [](Tensor limit) { ... while_loop(...) ... return steps; };
//   const Tensor steps = vmap(passage, paths)(20);
#pragma once

#include <catenc/tensor.h>

#include <functional>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

namespace catenc::added {  // see tensor.h

// Runs `body` for each element along the first axis of the arguments that have one, or `size`
// times, and stacks each result along a new first axis. Scalar arguments and captured tensors are
// shared, and cannot be written to. Each element draws from a stream of its own.
Tensors vmap(const std::function<Tensors(const Tensors&)>& body, const std::optional<Tensor>& size,
             const Tensors& arguments);

// The same, as a function of the arguments. It gives what `function` does: nothing, a tensor, or a
// tuple of them.
template <class Function>
auto vmap(Function function, std::optional<Tensor> size = std::nullopt) {
  return [function = std::move(function),
          size = std::move(size)](const detail::TensorLike auto&... arguments) {
    const auto body = [&](const Tensors& list) {
      return detail::spread<sizeof...(arguments)>(
          list, [&](const auto&... x) { return detail::listed(function, x...); });
    };
    using Result = decltype(function(Tensor(arguments)...));
    const Tensors list = vmap(body, size, Tensors{Tensor(arguments)...});
    if constexpr (detail::TensorLike<Result>) {
      return detail::unlisted<1>(list);
    } else if constexpr (!std::is_void_v<Result>) {
      return detail::unlisted<std::tuple_size_v<Result>>(list);
    }
  };
}

}  // namespace catenc::added
