// What a forked child inherits of the files that its parent has open.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <array>
#include <csignal>
#include <future>
#include <optional>

#include "runtime/system/files.h"
#include "support/catch.h"
#include "support/child.h"
#include "support/scratch.h"

namespace catenc::runtime {
namespace {

// A child that has started, and does nothing until this is destroyed.
class IdleChild {
 public:
  explicit IdleChild(pid_t (*make)() = fork) {
    std::array<int, 2> started{};
    REQUIRE(pipe(started.data()) == 0);
    id_ = make();
    close(started[1]);
    if (id_ == 0) _exit(static_cast<int>(sleep(60)));
    REQUIRE(id_ > 0);
    char byte = 0;
    CHECK(read(started[0], &byte, 1) == 0);
    close(started[0]);
  }
  IdleChild(const IdleChild&) = delete;
  IdleChild& operator=(const IdleChild&) = delete;
  ~IdleChild() {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

 private:
  pid_t id_;
};

bool is_locked(const std::string& path) {
  const Descriptor file(open((path + ".lock").c_str(), O_RDWR | O_CLOEXEC));
  return flock(file.get(), LOCK_EX | LOCK_NB) != 0;
}

TEST_CASE("a lock ends with its holder, though a child was forked meanwhile") {
  const std::string path = test::scratch_folder() + "/state";
  // _Fork runs no handlers of pthread_atfork.
  for (const auto make : {fork, _Fork}) {
    auto lock =
        std::async(std::launch::async, [&] { return std::make_unique<FileLock>(path); }).get();
    const IdleChild child(make);
    CHECK(is_locked(path));
    lock.reset();
    CHECK_FALSE(is_locked(path));
  }
}

TEST_CASE("a child does not keep the lock of a parent that died holding it") {
  const std::string path = test::scratch_folder() + "/state";
  std::array<int, 2> started{};
  std::array<int, 2> finished{};
  REQUIRE((pipe(started.data()) == 0 && pipe(finished.data()) == 0));
  char byte = 0;
  CHECK(test::holds_in_child([&]() -> bool {
    const FileLock lock(path);
    if (fork() != 0) _exit(0);
    close(started[1]);
    close(finished[1]);
    _exit(static_cast<int>(read(finished[0], &byte, 1)));
  }));
  close(started[1]);
  CHECK(read(started[0], &byte, 1) == 0);
  CHECK_FALSE(is_locked(path));
  for (const int end : {started[0], finished[0], finished[1]}) close(end);
}

TEST_CASE("a child cannot free its parent's lock") {
  const std::string path = test::scratch_folder() + "/state";
  std::optional<FileLock> lock(path);
  CHECK(test::holds_in_child([&] {
    const int reused = open("/dev/null", O_RDONLY | O_CLOEXEC);
    lock.reset();
    return fcntl(reused, F_GETFD) >= 0;
  }));
  CHECK(is_locked(path));
}

TEST_CASE("a child does not keep a pipe open that its parent was saving to") {
  const std::string path = test::scratch_folder() + "/pipe";
  REQUIRE(mkfifo(path.c_str(), 0600) == 0);
  const Descriptor reader(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  std::optional<NewFile> file(path);
  const IdleChild child;
  char byte = 0;
  CHECK(read(reader.get(), &byte, 1) == -1);  // nothing yet
  file.reset();
  CHECK(read(reader.get(), &byte, 1) == 0);  // the end
}

}  // namespace
}  // namespace catenc::runtime
