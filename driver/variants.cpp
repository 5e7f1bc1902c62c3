#include "driver/variants.h"

#include <atomic>
#include <forward_list>
#include <mutex>

#include "runtime/system/futex.h"

namespace catenc::driver {
namespace {

class SizeVariants {
 public:
  SizeVariants(CompileForSizes compile, std::function<void()> poll)
      : compile_(std::move(compile)), poll_(std::move(poll)) {}

  const Executable& add(SizedExecutable executable) {
    newest_ = &variants_.emplace_front(Variant{std::move(executable), newest_});
    return variants_.front().executable.run;
  }

  const Executable& suiting(std::span<const aasm::Argument> arguments) {
    if (const Executable* known = find(arguments)) return *known;
    const std::unique_lock lock = compiling_.hold(poll_);
    if (const Executable* known = find(arguments)) return *known;
    return add(compile_(arguments));
  }

 private:
  struct Variant {
    SizedExecutable executable;
    const Variant* next;
  };

  [[nodiscard]] const Executable* find(std::span<const aasm::Argument> arguments) const {
    for (const Variant* variant = newest_; variant != nullptr; variant = variant->next) {
      if (variant->executable.assumptions.hold_for(arguments)) return &variant->executable.run;
    }
    return nullptr;
  }

  CompileForSizes compile_;
  std::function<void()> poll_;
  runtime::Lock compiling_;
  std::forward_list<Variant> variants_;
  std::atomic<const Variant*> newest_ = nullptr;  // a list that only grows, read without a lock
};

}  // namespace

Executable by_sizes(std::optional<SizedExecutable> first, CompileForSizes compile,
                    std::function<void()> poll) {
  if (first && first->assumptions.always_hold()) return std::move(first->run);
  auto variants = std::make_shared<SizeVariants>(std::move(compile), std::move(poll));
  if (first) variants->add(std::move(*first));
  return [variants](const aasm::Call& call) { return variants->suiting(call.arguments)(call); };
}

}  // namespace catenc::driver
