// Turns a kernel's loads and stores into values, by forwarding each store to the loads that read
// it.
//
//   for i < n: t[i] = x[i] * 2
//   for i < n: y[i] = t[i] + 1        y = x * 2 + 1
//
// A loop that carries no value becomes an axis, so its iterations have no order. An access whose
// result would depend on their order is refused.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "front/caten/array.h"
#include "front/caten/syntax.h"

namespace catenc::front::caten {

// An element, as a statement names it.
struct Access {
  Identifier array;
  aasm::Value offset;  // i64
  aasm::Position position;
};

class Memory {
 public:
  // `bound` is told of each access that has to lie within a size.
  using Bound = std::function<void(const Access& access, aasm::Value size)>;
  explicit Memory(Bound bound) : bound_(std::move(bound)) {}

  void add_argument(const std::string& key, const Array& array);
  [[nodiscard]] bool has(const Identifier& array) const { return buffers_.contains(array.key); }

  aasm::Value load(const Access& access);
  void store(const Access& access, aasm::Value value);

  void enter(const Level& level);
  void leave();
  [[nodiscard]] const Levels& levels() const { return levels_; }

  // Scalar replacement: while a loop carries an element such as sum[0] as a value, its loads and
  // stores go to that value, and no other element of the array may be used. Returns what was held
  // before, if anything, for the caller to put back.
  struct Element {
    Access access;
    aasm::Value value;
  };
  std::optional<Element> hold(const std::string& key, std::optional<Element> element);

  // The arrays that were written, in the order of their first stores. Outside every level.
  [[nodiscard]] std::vector<aasm::Output> outputs() const;

 private:
  // A store whose loops have not all ended.
  struct Pending {
    Element element;
    Levels levels;
    std::size_t loop;  // the innermost around it, by its number in `open_loops_`
  };

  struct Buffer {
    std::optional<Array> array;
    bool is_argument = false;   // and so keeps its size
    std::vector<Access> loads;  // from `array`, since the outermost level began
    std::optional<Pending> pending;
    std::optional<Element> held;
  };

  [[nodiscard]] bool is_current(const Pending& pending, const Access& access) const;
  static void commit(Buffer& buffer);

  Bound bound_;
  std::map<std::string, Buffer> buffers_;
  std::vector<Identifier> written_;
  Levels levels_;
  std::vector<std::size_t> open_loops_{0};  // a number for the kernel, and one for each level
  std::size_t entered_ = 0;
};

}  // namespace catenc::front::caten
