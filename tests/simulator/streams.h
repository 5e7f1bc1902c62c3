// The order of work on streams, as vector clocks.
//
// The simulator does all work at once, so a missing wait would never show in a result. Instead it
// notes what is sure to precede each launch and copy, and refuses one that uses an allocation
// which work that may still be running also uses, unless both only read.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

namespace catenc::simulator {

// For each stream, how many of its launches and copies are sure to be done.
using Moment = std::vector<std::uint64_t>;

// One launch or copy.
struct Work {
  std::uint64_t number;  // among all, from 1
  Moment end;
};

// The work that has used one thing.
class History {
 public:
  // Throws if it may overlap earlier work, and either writes.
  void add(const Work& work, bool writes);
  [[nodiscard]] bool precedes(const Moment& moment) const;

 private:
  Moment reads_;
  Moment writes_;
  std::uint64_t last_reader_ = 0;
  std::uint64_t last_writer_ = 0;
};

// The default stream, whose handles are 0 and 1, and others, none of which waits for it.
class Streams {
 public:
  void* create();
  Work add_work(void* stream);
  Moment end_of(void* stream);
  void hold_back(void* stream, const Moment& until);

  // What the host has waited for.
  [[nodiscard]] const Moment& host() const { return host_; }
  void wait_for(const Moment& moment);
  void wait_for_all();
  void once_waited_for(const Work& work, std::function<void()> action);

 private:
  [[nodiscard]] std::size_t number_of(void* stream) const;

  std::deque<Moment> ends_{1};  // a handle is the address of one
  Moment host_;
  std::uint64_t works_ = 0;
  std::vector<std::pair<Moment, std::function<void()>>> pending_;
};

}  // namespace catenc::simulator
