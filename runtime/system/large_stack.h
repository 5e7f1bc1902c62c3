// Runs deep or long work on a thread of our own while its caller waits. So the caller's stack may
// be small, and the caller is free to poll for a reason to stop.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "runtime/system/futex.h"

namespace catenc::runtime {

// Runs `work` in the default floating-point mode, and passes on what it throws. If `poll` throws,
// the work is cancelled, as in aasm/graph/cancellation.h, and that exception passes on once the
// work has ended. So the work may refer to the caller's variables.
void on_large_stack(const std::function<void()>& work, const Poll& poll = {});

// Within such work: has the waiting caller run a function. If that throws, it is as if the poll
// had. This is for the host's callbacks, and for whatever uses the dynamic linker, whose lock the
// caller holds if it is a library's static initialiser.
void on_calling_thread(const std::function<void()>& callback);

// Within such work: runs a step that cannot be cancelled. If the work is, the step is left to
// finish in the background, so it must own all that it uses.
std::string abandon_if_cancelled(std::function<std::string()> step);

// Shares a tree whose destructor recurses, and so needs a large stack too.
template <class T>
std::shared_ptr<T> share_deep(std::unique_ptr<T> tree) {
  return {tree.release(), [](T* root) { on_large_stack([root] { delete root; }); }};
}

}  // namespace catenc::runtime
