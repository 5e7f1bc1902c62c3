#include "choices.h"

#include <algorithm>

namespace catenc::fuzz {
namespace {

using Record = Choices::Record;

constexpr int kMaxAttempts = 3000;

Record replaced(const Record& record, Choices::Part part, const Record& replacement) {
  Record result(record.data(), record.data() + part.begin);
  result.insert(result.end(), replacement.begin(), replacement.end());
  result.insert(result.end(), record.data() + part.end, record.data() + record.size());
  return result;
}

// The part left out, made as simple as can be, or replaced by a part of itself.
std::vector<Record> simplifications(const Choices& choices, std::size_t number) {
  const Record& record = choices.record();
  const Choices::Part part = choices.parts()[number];
  std::vector<Record> result{replaced(record, part, {}), replaced(record, part, {0})};
  for (const Choices::Part inner : choices.parts()) {
    if (inner.begin <= part.begin || inner.end > part.end || result.size() > 8) continue;
    result.push_back(
        replaced(record, part, {record.data() + inner.begin, record.data() + inner.end}));
  }
  return result;
}

}  // namespace

std::size_t Choices::below(std::size_t count) {
  const std::size_t next = record_.size();
  const std::uint64_t raw = engine_ ? (*engine_)() : next < replayed_.size() ? replayed_[next] : 0;
  return record_.emplace_back(raw % count);
}

Record shrink(Choices failing, const std::function<bool(Choices&)>& fails) {
  int attempts = 0;
  const auto improves = [&](Record record) {
    if (record == failing.record() || ++attempts > kMaxAttempts) return false;
    Choices candidate(std::move(record));
    if (!fails(candidate)) return false;
    const Record& before = failing.record();
    const Record& after = candidate.record();
    if (after.size() > before.size() || (after.size() == before.size() && after >= before)) {
      return false;
    }
    failing = std::move(candidate);
    return true;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t number = 0; number < failing.parts().size();) {
      if (std::ranges::any_of(simplifications(failing, number), improves)) {
        changed = true;
      } else {
        ++number;
      }
    }
    for (std::size_t k = 0; k < failing.record().size(); ++k) {
      changed |= improves(replaced(failing.record(), {k, k + 1}, {0}));
    }
  }
  return failing.record();
}

}  // namespace catenc::fuzz
