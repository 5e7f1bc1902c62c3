// The decisions from which a random program is made. They are recorded, and 0 is always the
// simplest answer, so a failing program shrinks by being made again from fewer and smaller ones.
#pragma once

#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <random>
#include <vector>

namespace catenc::fuzz {

class Choices {
 public:
  using Record = std::vector<std::uint64_t>;

  // The choices that made one expression or statement.
  struct Part {
    std::size_t begin;
    std::size_t end;
  };

  explicit Choices(std::uint64_t seed) : engine_(seed) {}
  explicit Choices(Record replayed) : replayed_(std::move(replayed)) {}

  std::size_t below(std::size_t count);
  bool one_in(std::size_t count) { return below(count) == count - 1; }
  std::uint64_t word() { return below(~std::size_t{0}); }

  template <class Items>
  auto pick(const Items& items) {
    return std::data(items)[below(std::size(items))];
  }
  template <class T>
  T pick(std::initializer_list<T> items) {
    return std::data(items)[below(items.size())];
  }

  template <class Make>
  auto part(Make make) {
    const std::size_t number = parts_.size();
    parts_.push_back({record_.size(), 0});
    auto result = make();
    parts_[number].end = record_.size();
    return result;
  }

  [[nodiscard]] const Record& record() const { return record_; }
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }  // outer ones first

 private:
  std::optional<std::mt19937_64> engine_;
  Record replayed_;  // followed by zeros
  Record record_;
  std::vector<Part> parts_;
};

// The simplest choices found for which `fails` still holds. It makes a program from its argument.
Choices::Record shrink(Choices failing, const std::function<bool(Choices&)>& fails);

}  // namespace catenc::fuzz
