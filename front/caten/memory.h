// Turns a kernel's loads and stores into values, by forwarding each store to the loads that read
// it.
//
//   for i < n: t[i] = x[i] * 2
//   for i < n: y[i] = t[i] + 1        y = x * 2 + 1
//
// The iterations of the levels that are open have no order, as far as memory goes. An access whose
// result could depend on their order throws a Dependence. The loop then has to be *ordered*: each
// of its steps takes the arrays whole from the last.
#pragma once

#include <exception>
#include <map>
#include <set>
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

struct Dependence : std::exception {};

class Memory {
 public:
  // Scalar replacement: while a loop carries an element such as sum[0] as a value, its loads and
  // stores go to that value, and no other element of the array may be used.
  struct Held {
    aasm::Value offset;
    aasm::Value value;
    std::size_t depth;  // how many levels are open in that loop
  };

  // A store whose levels have not all ended. Its offset is over their indices.
  struct Pending {
    Store store;
    Levels levels;
    std::size_t loop;  // the innermost around it, by its number in `open_loops_`
  };

  struct Buffer {
    std::optional<Array> array;
    bool keeps_size = false;  // as an argument does, and what an ordered loop carries
    aasm::Values loads;       // the offsets in `array`, since the outermost level began
    std::optional<Pending> pending;
    std::optional<Held> held;
    std::optional<aasm::Values> filled_shape;  // of the ordered loops that made it, row by row
  };

  // What is needed to trace a loop again, given the arrays that it uses.
  struct Saved {
    std::map<std::string, Buffer> buffers;
    Levels levels;
    std::vector<std::size_t> open_loops;
  };
  [[nodiscard]] Saved save(const std::set<std::string>& keys);
  void restore(const Saved& saved);

  Buffer& operator[](const std::string& key) { return buffers_[key]; }

  // Neither checks that the offset is in range.
  aasm::Value load(const Access& access);
  void store(const Access& access, aasm::Value value, aasm::Value mask);

  // An array that the kernel makes is as long as its stores reach. This lengthens one that exists.
  void make_room(const Access& access);

  void enter(const Level& level);
  void leave();
  [[nodiscard]] const Levels& levels() const { return levels_; }

  // The ordered loops that are open. They are outside all the levels.
  Levels ordered;
  [[nodiscard]] Levels all_loops() const;

 private:
  [[nodiscard]] bool is_current(const Pending& pending, aasm::Value offset) const;
  [[nodiscard]] aasm::Value here(aasm::Value pending) const;
  void create(const Access& access, DType type);
  void commit(Buffer& buffer) const;

  std::map<std::string, Buffer> buffers_;
  std::set<std::string> touched_;  // since the outermost level began
  Levels levels_;
  std::vector<std::size_t> open_loops_{0};  // a number for the kernel, and one for each level
  std::size_t entered_ = 0;
};

}  // namespace catenc::front::caten
