// Tensors: the symbolic values inside a traced function, and the operations on them. They follow
// NumPy. Everything here throws Error on bad input, and outside a traced function.
#pragma once

#include <catenc/dtype.h>
#include <catenc/error.h>

#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace catenc {

namespace front {
struct View;
struct TensorAccess;
}  // namespace front

// The functions that came after the first release. ct::tan(x) finds one, but argument-dependent
// lookup does not, so a program's own tan(Tensor) still means what it did.
namespace added {}
using namespace added;

struct Index;
struct Shape;

// A handle, as in Python: copies share their elements, `=` rebinds, and `+=` writes in place unless
// the tensor is a scalar. A C++ number is a weak scalar, which takes the type of what it meets.
//
// Compilers evaluate arguments in different orders, so an operation throws if two of its operands
// are temporaries that hold new draws, as in `randn(s) - randn(s)`. Name the draws first.
class Tensor {
 public:
  Tensor() = default;  // can only be assigned to
  template <class T>
    requires std::is_arithmetic_v<T>
  Tensor(T number) : Tensor(from_number(static_cast<Widened<T>>(number))) {}

  Tensor(const Tensor& other) : view_(other.view_) {}
  Tensor(Tensor&&) noexcept = default;
  Tensor& operator=(Tensor other) & noexcept {
    view_ = std::move(other.view_);
    fresh_draw_ = false;
    return *this;
  }
  ~Tensor() = default;

  [[nodiscard]] DType dtype() const;
  [[nodiscard]] int ndim() const;
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] Tensor size() const;  // the number of elements

  // x[i], x[{i, Slice{1, -1}}]. Slices give views; tensors of indices give copies.
  Tensor operator[](const Index& index) const&;
  Tensor operator[](const Index& index) &&;
  Tensor operator[](const std::vector<Index>& index) const&;
  Tensor operator[](const std::vector<Index>& index) &&;

  // x[index] = value. Among duplicate indices the last write wins.
  void set(const std::vector<Index>& index, const Tensor& value) const;

  // Fill the elements in place with the samplers of random.h, and return this tensor.
  Tensor rand_() const;
  Tensor uniform_(Tensor lo = 0, Tensor hi = 1) const;
  Tensor normal_(Tensor mean = 0, Tensor stddev = 1) const;
  Tensor random_(Tensor lo, Tensor hi) const;
  Tensor bernoulli_(Tensor p = 0.5) const;

 private:
  friend struct front::TensorAccess;

  template <class T>
  using Widened = std::conditional_t<
      std::is_same_v<T, bool>, bool,
      std::conditional_t<std::is_floating_point_v<T>, double,
                         std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>>;
  static Tensor from_number(bool number);
  static Tensor from_number(std::int64_t number);
  static Tensor from_number(std::uint64_t number);
  static Tensor from_number(double number);

  std::shared_ptr<const front::View> view_;
  bool fresh_draw_ = false;  // a copy clears it, so only a temporary passes it to a function
};

using Tensors = std::vector<Tensor>;

// Scalars that follow from the parameters alone: `n`, `{3, n}` or `x.shape()`.
struct Shape : Tensors {
  Shape() = default;
  Shape(std::initializer_list<Tensor> extents) : Tensors(extents) {}
  Shape(Tensors extents) : Tensors(std::move(extents)) {}
  Shape(const Tensor& extent) : Tensors{extent} {}
  template <class T>
    requires std::is_arithmetic_v<T>
  Shape(T extent) : Tensors{Tensor(extent)} {}
};

// Python's `start:stop:step`, `None` and `...`.
struct Slice {
  std::optional<Tensor> start = std::nullopt;
  std::optional<Tensor> stop = std::nullopt;
  std::optional<Tensor> step = std::nullopt;
};
struct NewAxis {};
struct Ellipsis {};
struct Index : std::variant<Tensor, Slice, NewAxis, Ellipsis> {
  using variant::variant;
};

// `1`, `{0, -1}`, or by default every axis.
struct Axes {
  Axes() = default;
  Axes(int axis) : list(std::vector{axis}) {}
  Axes(std::initializer_list<int> axes) : list(axes) {}
  Axes(std::vector<int> axes) : list(std::move(axes)) {}

  std::optional<std::vector<int>> list;
};

namespace detail {
DType default_float();  // Options::real, or F32
}  // namespace detail

// Making tensors. Without a dtype, floats give f32, or Options::real, and integers i64.
Tensor array(const Tensors& items, std::optional<DType> dtype = {});  // one for each first index
Tensor copy(Tensor x);
Tensor full(const Shape& shape, Tensor value, std::optional<DType> dtype = {});
Tensor zeros(const Shape& shape, DType dtype = detail::default_float());
Tensor ones(const Shape& shape, DType dtype = detail::default_float());
Tensor empty(const Shape& shape, DType dtype = detail::default_float());  // zeros
Tensor full_like(Tensor x, Tensor value, std::optional<DType> dtype = {});
Tensor zeros_like(Tensor x, std::optional<DType> dtype = {});
Tensor ones_like(Tensor x, std::optional<DType> dtype = {});
Tensor empty_like(Tensor x, std::optional<DType> dtype = {});
Tensor arange(Tensor stop, std::optional<DType> dtype = {});
Tensor arange(Tensor start, Tensor stop, Tensor step = 1, std::optional<DType> dtype = {});
Tensor linspace(Tensor start, Tensor stop, Tensor num = 50, bool endpoint = true,
                DType dtype = detail::default_float());

// Types.
Tensor astype(Tensor x, DType dtype);
Tensor bitcast(Tensor x, DType dtype);

// Elementwise, with broadcasting. `/` is true division, and `%` floors.
Tensor operator+(Tensor x);
Tensor operator-(Tensor x);
Tensor operator~(Tensor x);
Tensor operator!(Tensor x);  // x == 0
Tensor operator+(Tensor a, Tensor b);
Tensor operator-(Tensor a, Tensor b);
Tensor operator*(Tensor a, Tensor b);
Tensor operator/(Tensor a, Tensor b);
Tensor operator%(Tensor a, Tensor b);
Tensor operator&(Tensor a, Tensor b);
Tensor operator|(Tensor a, Tensor b);
Tensor operator^(Tensor a, Tensor b);
Tensor operator<<(Tensor a, Tensor b);
Tensor operator>>(Tensor a, Tensor b);
Tensor operator==(Tensor a, Tensor b);
Tensor operator!=(Tensor a, Tensor b);
Tensor operator<(Tensor a, Tensor b);
Tensor operator<=(Tensor a, Tensor b);
Tensor operator>(Tensor a, Tensor b);
Tensor operator>=(Tensor a, Tensor b);
Tensor& operator+=(Tensor& a, const Tensor& b);
Tensor& operator-=(Tensor& a, const Tensor& b);
Tensor& operator*=(Tensor& a, const Tensor& b);
Tensor& operator/=(Tensor& a, const Tensor& b);
Tensor& operator%=(Tensor& a, const Tensor& b);
Tensor& operator&=(Tensor& a, const Tensor& b);
Tensor& operator|=(Tensor& a, const Tensor& b);
Tensor& operator^=(Tensor& a, const Tensor& b);
Tensor& operator<<=(Tensor& a, const Tensor& b);
Tensor& operator>>=(Tensor& a, const Tensor& b);
Tensor floor_divide(Tensor a, Tensor b);
Tensor pow(Tensor base, Tensor exponent);
Tensor rotl(Tensor x, Tensor count);
Tensor where(Tensor condition, Tensor a, Tensor b);
Tensor minimum(Tensor a, Tensor b);
Tensor maximum(Tensor a, Tensor b);
Tensor clip(Tensor x, Tensor low, Tensor high);
Tensor fma(Tensor a, Tensor b, Tensor c);
Tensor abs(Tensor x);
Tensor sign(Tensor x);
Tensor floor(Tensor x);
Tensor ceil(Tensor x);
Tensor round(Tensor x);  // ties to even
Tensor sqrt(Tensor x);
Tensor rsqrt(Tensor x);
Tensor exp(Tensor x);
Tensor expm1(Tensor x);
Tensor log(Tensor x);
Tensor log1p(Tensor x);
Tensor sin(Tensor x);
Tensor cos(Tensor x);
Tensor tanh(Tensor x);
Tensor erf(Tensor x);
Tensor erfinv(Tensor x);
Tensor isnan(Tensor x);
Tensor isfinite(Tensor x);

// Shapes. The first five give views. Where an axis is left out, the tensor is flattened.
Tensor reshape(Tensor x, const Shape& shape);  // one extent may be the constant -1
Tensor permute(Tensor x, const std::vector<int>& axes);
Tensor transpose(Tensor x);  // reverses the axes
Tensor broadcast_to(Tensor x, const Shape& shape);
Tensor flip(Tensor x, const Axes& axes = {});
Tensor roll(Tensor x, Tensor shift, std::optional<int> axis = {});
Tensor concatenate(const Tensors& parts, int axis = 0);
Tensor stack(const Tensors& parts, int axis = 0);
Tensor take(Tensor x, Tensor indices, std::optional<int> axis = {});
Tensor take_along_axis(Tensor x, Tensor indices, int axis = -1);

namespace detail {
Tensor roll_along(Tensor x, const Tensors& shifts, const Axes& axes);
}  // namespace detail

// roll(x, {1, -2}, {0, 1}) pairs shifts with axes. A single shift or axis goes with all the others.
// It is a template so that a call which fits both forms, like roll(x, 1, 0), takes the first.
template <class = void>
Tensor roll(Tensor x, const Shape& shifts, const Axes& axes = {}) {
  return detail::roll_along(std::move(x), shifts, axes);
}

// Reductions and scans. Floats accumulate in f64, in an order that the shape and the axes fix.
Tensor sum(Tensor x, const Axes& axes = {}, bool keepdims = false);
Tensor mean(Tensor x, const Axes& axes = {}, bool keepdims = false);
Tensor var(Tensor x, const Axes& axes = {}, bool keepdims = false, int ddof = 0);
Tensor stddev(Tensor x, const Axes& axes = {}, bool keepdims = false, int ddof = 0);
Tensor prod(Tensor x, const Axes& axes = {}, bool keepdims = false);
Tensor min(Tensor x, const Axes& axes = {}, bool keepdims = false);
Tensor max(Tensor x, const Axes& axes = {}, bool keepdims = false);
Tensor any(Tensor x, const Axes& axes = {}, bool keepdims = false);
Tensor all(Tensor x, const Axes& axes = {}, bool keepdims = false);
Tensor argmin(Tensor x, std::optional<int> axis = {}, bool keepdims = false);
Tensor argmax(Tensor x, std::optional<int> axis = {}, bool keepdims = false);
Tensor cumsum(Tensor x, std::optional<int> axis = {});
Tensor cumprod(Tensor x, std::optional<int> axis = {});
Tensor cummin(Tensor x, std::optional<int> axis = {});
Tensor cummax(Tensor x, std::optional<int> axis = {});
Tensor diff(Tensor x, int axis = -1);

Tensor matmul(Tensor a, Tensor b);
Tensor softmax(Tensor x, int axis = -1);
Tensor sort(Tensor x, int axis = -1);  // stable, with NaN last
Tensor argsort(Tensor x, int axis = -1);
Tensor quantile(Tensor x, Tensor q, const Axes& axes = {}, bool keepdims = false);

// With std::nullopt, NumPy's axis=None, these flatten their tensors first.
Tensor sort(Tensor x, std::optional<int> axis);
Tensor argsort(Tensor x, std::optional<int> axis);
Tensor concatenate(const Tensors& parts, std::optional<int> axis);
Tensor take_along_axis(Tensor x, Tensor indices, std::optional<int> axis);

// How many elements of a sorted vector come before each value; with `right`, equal ones count too.
Tensor searchsorted(Tensor sorted, Tensor values, bool right = false);

// A shape cannot depend on data, so the length is given, and a value outside it is an error.
Tensor bincount(Tensor x, Tensor length, const std::optional<Tensor>& weights = {});

// The counts and the edges of equal bins over (low, high), by default the range of the data.
// Bins so narrow that two edges round to one number are an error.
std::array<Tensor, 2> histogram(Tensor x, Tensor bins = 10,
                                const std::optional<std::pair<Tensor, Tensor>>& range = {});

// The ciphers, elementwise on u32 words.
std::array<Tensor, 2> threefry2x32(Tensor k0, Tensor k1, Tensor c0, Tensor c1);
std::array<Tensor, 4> philox4x32(Tensor k0, Tensor k1, Tensor c0, Tensor c1, Tensor c2, Tensor c3);

// Python's `assert`: fails the call unless every element of the condition is true.
void check(const Tensor& condition, const std::string& message);

// Control flow over lists of tensors. A body may be traced more than once. It may write in place to
// tensors from outside, but a tensor that it makes leaves it only by being returned.
Tensors loop(const Tensor& count, const std::function<Tensors(const Tensor&, const Tensors&)>& body,
             const Tensors& carried);
Tensors while_loop(const std::function<Tensor(const Tensors&)>& condition,
                   const std::function<Tensors(const Tensors&)>& body, const Tensors& carried);
Tensors branch(const Tensor& condition, const std::function<Tensors()>& if_true,
               const std::function<Tensors()>& if_false);

namespace detail {

// What a function returns, as a list: nothing, a tensor, or a tuple, pair or array of them.
template <class Function, class... Arguments>
Tensors listed(Function& function, Arguments... arguments) {
  using Result = decltype(function(arguments...));
  if constexpr (std::is_void_v<Result>) {
    function(arguments...);
    return {};
  } else if constexpr (std::is_convertible_v<Result, Tensor>) {
    return {Tensor(function(arguments...))};
  } else {
    return std::apply([](const auto&... each) { return Tensors{Tensor(each)...}; },
                      function(arguments...));
  }
}

// Calls the function with the first N tensors of the list.
template <std::size_t N, class Function>
auto spread(const Tensors& list, Function function) {
  return [&]<std::size_t... K>(std::index_sequence<K...>) {
    return function(list.at(K)...);
  }(std::make_index_sequence<N>{});
}

// The list as nothing, a tensor, or a tuple of N.
template <std::size_t N>
auto unlisted([[maybe_unused]] const Tensors& list) {
  if constexpr (N == 1) {
    return list.at(0);
  } else if constexpr (N > 1) {
    return spread<N>(list, [](const auto&... each) { return std::tuple(each...); });
  }
}

template <class T>
concept TensorLike = std::is_convertible_v<T, Tensor>;

}  // namespace detail

// `for step in range(count): carried = body(step, carried...)`. The body and the loop both give a
// tensor, or a tuple of them. A carried value keeps its shape and type, unless it starts weak.
template <class Body, detail::TensorLike... Carried>
auto loop(const Tensor& count, Body body, const Carried&... carried) {
  constexpr std::size_t n = sizeof...(Carried);
  const auto next = [&](const Tensor& step, const Tensors& list) {
    return detail::spread<n>(list,
                             [&](const auto&... x) { return detail::listed(body, step, x...); });
  };
  return detail::unlisted<n>(loop(count, next, Tensors{Tensor(carried)...}));
}

// `while condition(carried...): carried = body(carried...)`, on a scalar condition.
template <class Condition, class Body, detail::TensorLike... Carried>
auto while_loop(Condition condition, Body body, const Carried&... carried) {
  constexpr std::size_t n = sizeof...(Carried);
  const auto test = [&](const Tensors& list) -> Tensor {
    return detail::spread<n>(list, condition);
  };
  const auto next = [&](const Tensors& list) {
    return detail::spread<n>(list, [&](const auto&... x) { return detail::listed(body, x...); });
  };
  return detail::unlisted<n>(while_loop(test, next, Tensors{Tensor(carried)...}));
}

// `if_true() if condition else if_false()`, on a scalar condition. Only the side that is taken
// draws, writes and is checked.
template <class IfTrue, class IfFalse>
  requires(!std::is_same_v<std::invoke_result_t<IfTrue&>, Tensors>)
auto branch(const Tensor& condition, IfTrue if_true, IfFalse if_false) {
  using Result = std::invoke_result_t<IfTrue&>;
  const Tensors list = branch(
      condition, [&] { return detail::listed(if_true); }, [&] { return detail::listed(if_false); });
  if constexpr (detail::TensorLike<Result>) {
    return detail::unlisted<1>(list);
  } else if constexpr (!std::is_void_v<Result>) {
    return detail::unlisted<std::tuple_size_v<Result>>(list);
  }
}

}  // namespace catenc
