// The dynamically typed values that built-in functions take and give, whichever language calls.
#pragma once

#include <catenc/tensor.h>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace catenc::front {

inline constexpr std::size_t kMaxItems = std::size_t{1} << 18;  // in a tuple, at all its levels
inline constexpr std::size_t kMaxItemDepth = 200;

struct Object;
using Objects = std::vector<Object>;

struct None {};

// An immutable list, whose copies share their items. Python's tuples and lists are both this, and
// differ only as an index: x[(0, 1)] is one element, and x[[0, 1]] is two rows.
class Tuple {
 public:
  explicit Tuple(Objects items, bool is_list = false);  // throws past either limit above

  // Throws if no tuple may have that many items.
  static void require_room(std::size_t count);

  [[nodiscard]] const Objects& items() const { return *items_; }
  [[nodiscard]] std::size_t total() const { return total_; }  // of items, at all levels
  [[nodiscard]] bool is_list() const { return is_list_; }

 private:
  std::shared_ptr<const Objects> items_;
  std::size_t total_ = 0;
  std::size_t depth_ = 1;
  bool is_list_;
};

struct Dict {
  std::vector<std::string> keys;
  Tuple values;
};

// What stands between the brackets of a call.
struct Actuals {
  Objects positional;
  std::vector<std::string> keywords;
  Objects named;  // one for each keyword
};

struct Function {
  std::string_view name;
  std::function<Object(const Actuals&)> call;
};

struct Object
    : std::variant<None, Tensor, DType, std::string, Slice, Ellipsis, Tuple, Dict, Function> {
  using variant::variant;

  template <class T>
  [[nodiscard]] const T* get() const {
    return std::get_if<T>(this);
  }
};

Tuple tuple_of(std::span<const Tensor> tensors);

// The items of a tuple, or the values of a dict.
std::span<const Object> children(const Object& object);

// Appends the object if it is a tensor, or else the tensors in it.
void append_leaves(const Object& object, Tensors& leaves);

// For errors: "a tuple of 2", "a tensor of shape (3,)".
std::string describe(const Object& object);

}  // namespace catenc::front
