#include "streams.h"

#include <algorithm>
#include <stdexcept>

namespace catenc::simulator {
namespace {

bool is_no_later(const Moment& a, const Moment& b) {
  for (std::size_t k = 0; k < a.size(); ++k) {
    if (a[k] > (k < b.size() ? b[k] : 0)) return false;
  }
  return true;
}

void advance_to(Moment& moment, const Moment& other) {
  moment.resize(std::max(moment.size(), other.size()));
  for (std::size_t k = 0; k < other.size(); ++k) moment[k] = std::max(moment[k], other[k]);
}

}  // namespace

void History::add(const Work& work, bool writes) {
  std::uint64_t& last = writes ? last_writer_ : last_reader_;
  if (last == work.number) return;
  if (!is_no_later(writes_, work.end) || (writes && !is_no_later(reads_, work.end)))
    throw std::runtime_error("a race between streams");
  last = work.number;
  advance_to(writes ? writes_ : reads_, work.end);
}

bool History::precedes(const Moment& moment) const {
  return is_no_later(reads_, moment) && is_no_later(writes_, moment);
}

void* Streams::create() { return &ends_.emplace_back(); }

Work Streams::add_work(void* stream) {
  const std::size_t number = number_of(stream);
  Moment& end = ends_[number];
  advance_to(end, host_);
  end.resize(ends_.size());
  ++end[number];
  return {++works_, end};
}

Moment Streams::end_of(void* stream) { return ends_[number_of(stream)]; }

void Streams::hold_back(void* stream, const Moment& until) {
  advance_to(ends_[number_of(stream)], until);
}

void Streams::wait_for(const Moment& moment) {
  advance_to(host_, moment);
  std::erase_if(pending_, [&](const auto& pending) {
    const bool is_due = is_no_later(pending.first, host_);
    if (is_due) pending.second();
    return is_due;
  });
}

void Streams::wait_for_all() {
  for (const Moment& end : ends_) wait_for(end);
}

void Streams::once_waited_for(const Work& work, std::function<void()> action) {
  pending_.emplace_back(work.end, std::move(action));
}

std::size_t Streams::number_of(void* stream) const {
  if (reinterpret_cast<std::uintptr_t>(stream) <= 1) return 0;
  for (std::size_t k = 1; k < ends_.size(); ++k) {
    if (&ends_[k] == stream) return k;
  }
  throw std::runtime_error("an unknown stream");
}

}  // namespace catenc::simulator
