// The dynamically typed values that built-in functions take and give, whichever language calls.
#pragma once

#include <catenc/tensor.h>

#include <array>
#include <functional>
#include <memory>
#include <optional>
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

// What Python's `is` would compare. A list that is changed gets new items, but keeps this.
using Identity = std::uint64_t;
Identity new_identity();

// That of a list or dict which stands for an item of another, and so cannot be given new items.
inline constexpr Identity kBorrowed = 0;

// An immutable list, whose copies share their items. Python's tuples and lists are both this. They
// differ as an index: x[(0, 1)] is one element, and x[[0, 1]] is two rows.
class Tuple {
 public:
  explicit Tuple(Objects items, bool is_list = false);  // throws past either limit above

  // Throws if no tuple may have that many items.
  static void require_room(std::size_t count);

  [[nodiscard]] const Objects& items() const { return *items_; }
  [[nodiscard]] std::size_t total() const { return total_; }  // of items, at all levels
  [[nodiscard]] bool is_list() const { return is_list_; }
  [[nodiscard]] Identity identity() const { return identity_; }

  // The same list, at another point of the program.
  [[nodiscard]] Tuple with(Objects items) const;
  void set_identity(Identity identity) { identity_ = identity; }

 private:
  std::shared_ptr<const Objects> items_;
  std::size_t total_ = 0;
  std::size_t depth_ = 1;
  bool is_list_;
  Identity identity_ = new_identity();
};

struct Dict {
  Tuple keys;  // strings or numbers
  Tuple values;
  // Unless it is empty, this is no dict but an object of that class, and the keys are attributes.
  std::string class_name = {};
};

// What the rows of a List stand for, if not for themselves.
struct ItemForm {
  bool is_string = false;
  std::vector<DType> fields = {};  // each item is a tuple of numbers of these types
  int depth = 0;           // how many of an item's axes are those of lists, and not of an array
  bool is_shared = false;  // Python would have these very items in another list or array too

  bool operator==(const ItemForm&) const = default;
};

struct ListRow;

// A list of numbers, or of arrays of one shape, that is as long as the run makes it.
struct List {
  Tensor rows;
  Tensor length;                 // how many of the rows are its items
  bool is_length_a_size = true;  // if not, it depends on data
  bool is_growing = false;       // in a loop that appends to it, so there are spare rows
  ItemForm form = {};
  Identity identity = new_identity();
  std::shared_ptr<const ListRow> row = {};  // if it is an item of another List
};

struct ListRow {
  List owner;
  Tensor index;
};

// x[mask]: see front/builtins/masks.h.
struct Masked {
  Tensor values;
  Tensor mask;  // a vector of bools, along this axis of the values
  int axis = 0;
  bool holds_positions = false;  // the values are arange(len(mask))
};

// What `range`, `zip` and their kin give: items that are made when a loop asks for them.
struct Iterable {
  Tensor count;
  std::function<Object(const Tensor& index)> item;
  std::optional<std::array<Tensor, 3>> range = {};  // its start, stop and step, if it is one
  std::optional<Tensor> most = {};  // a size that bounds the count, if that depends on data
  std::size_t wrappers = 0;         // see count_wrappers
};

// A value that only some paths through the program give. On the others it is None, or its variable
// is not set.
struct Maybe {
  enum class Otherwise : std::uint8_t { Unset, None };
  Tuple held;  // one item, or none if no path gives one
  Tensor is_held;
  Otherwise otherwise;
  bool is_guess = false;  // that it would hold a tensor, before any path has given it a value
};

// See front/builtins/composites.h.
struct Composite {
  enum class Kind : std::uint8_t { Complex, String };
  Kind kind;
  Tuple parts;
};

// A module, one of its members, or a generator: see front/builtins/libraries.h.
struct Library {
  std::string path;
  std::shared_ptr<const void> stream = {};  // of a generator that the program has seeded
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
  std::size_t wrappers = 0;  // see count_wrappers
};

struct Object : std::variant<None, Tensor, DType, std::string, Slice, Ellipsis, Tuple, Dict,
                             Function, List, Masked, Iterable, Maybe, Composite, Library> {
  using variant::variant;

  template <class T>
  [[nodiscard]] const T* get() const {
    return std::get_if<T>(this);
  }
};

Tuple tuple_of(std::span<const Tensor> tensors);

// The items of a tuple, the values of a dict, or what a Maybe or a Composite holds.
std::span<const Object> children(const Object& object);

// For an iterator or a function that keeps these sources, as `zip` and `vmap` do: how many such it
// is made of, with itself. Copying, calling and destroying it go through them all, so it throws
// past kMaxItemDepth.
std::size_t count_wrappers(const Object& sources);

// Appends the object if it is a tensor, or else the tensors in it.
void append_leaves(const Object& object, Tensors& leaves);

// `model` with its tensors replaced by the first of `leaves`, which are then dropped.
Object with_leaves(const Object& model, std::span<const Tensor>& leaves);

// The object with other children.
Object with_children(const Object& model, Objects items);

// What a Maybe holds, and any other object itself. The call fails where there is nothing. `name`
// is for that error.
Object certain(Object object, std::string_view name = {});
inline constexpr std::string_view kTheResult = "the result";

// For errors: "a tuple of 2", "a tensor of shape (3,)".
std::string describe(const Object& object);

}  // namespace catenc::front
