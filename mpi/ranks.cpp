#include "mpi/ranks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "cli/actions.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "driver/estimator.h"
#include "driver/shards/sharded_call.h"
#include "runtime/cpu/pool.h"
#include "runtime/generator/state_file.h"

namespace catenc::mpi {
namespace {

constexpr const char* kCommand = "catenc-mpi";
constexpr const char* kHelp =
    "Runs a program as `catenc run` does, with its paths shared among the ranks of an MPI job:\n"
    "  mpirun -n 4 catenc-mpi asian.ctn paths=1e9";

// What rank 0 broadcasts, as the first byte of a message. Each but Stop is answered.
enum class Order : char {
  Generator,  // with its state, in the format of a state file
  Prepare,    // with the program's syntax and text; the answer is an error, or empty
  Run,        // the answer is the shard's partial result, or empty if an estimate was interrupted
  Stop,
};

cli::Request parse(const World& world, const std::vector<std::string>& arguments) {
  cli::Request request = cli::parse_run_request(kCommand, kHelp, arguments);
  const char* setting = std::getenv("CATENC_THREADS");
  if (request.options.threads == 0 && (setting == nullptr || *setting == '\0'))
    request.options.threads = std::max(runtime::default_threads() / world.neighbours(), 1);
  return request;
}

// A rank that fails in the middle of a call ends the job, since the others may have hours to go.
std::string run_shard(const World& world, driver::ShardedCall& call) try {
  return cli::is_interrupted() ? "" : call.run(world.rank());
} catch (const driver::Stopped&) {
  return "";
} catch (const std::exception& error) {
  cli::report(fmt::format("catenc: error: on rank {}: {}", world.rank(), error.what()));
  World::abort(1);
}

class Leader final : public cli::Caller {
 public:
  Leader(const World& world, const cli::Request& request) : world_(world), request_(request) {}
  Leader(const Leader&) = delete;
  Leader& operator=(const Leader&) = delete;
  ~Leader() override {
    if (has_left_call_) std::ignore = world_.gather("");
  }

  // Every rank compiles at once, and any that cannot says so before the work begins.
  const driver::ResultTypes& prepare(const cli::LoadedProgram& loaded,
                                     Generator& generator) override {
    call_ = std::make_unique<driver::ShardedCall>(*loaded.program, generator, loaded.arguments,
                                                  world_.size());
    share(generator);
    give(Order::Prepare, static_cast<char>(request_.syntax) + request_.text.value_or(""));
    std::exception_ptr failure;
    try {
      call_->compile();
    } catch (...) {
      failure = std::current_exception();
    }
    const std::vector<std::string> errors = world_.gather("");
    if (failure) std::rethrow_exception(failure);
    for (std::size_t rank = 0; rank < errors.size(); ++rank) {
      if (!errors[rank].empty()) throw Error(fmt::format("on rank {}: {}", rank, errors[rank]));
    }
    return call_->results();
  }

  Results call(const cli::LoadedProgram& /*loaded*/, Generator& generator) override {
    give(Order::Run);
    std::string own = run_shard(world_, *call_);
    // The estimate is delivered before waiting for ranks that may not have been interrupted.
    has_left_call_ = own.empty();
    if (has_left_call_) throw driver::Stopped();
    const std::vector<std::string> partials = world_.gather(std::move(own));
    if (std::ranges::count(partials, "") > 0) throw driver::Stopped();
    Results results = call_->combine(partials);
    // The answers also show that no rank has died since it finished, before anything is saved.
    share(generator);
    return results;
  }

 private:
  void give(Order order, const std::string& detail = "") const {
    std::ignore = world_.broadcast(static_cast<char>(order) + detail);
  }

  void share(const Generator& generator) const {
    give(Order::Generator, runtime::state_text(generator));
    std::ignore = world_.gather("");
  }

  const World& world_;
  const cli::Request& request_;
  std::unique_ptr<driver::ShardedCall> call_;
  bool has_left_call_ = false;
};

class Follower {
 public:
  Follower(const World& world, const std::vector<std::string>& arguments)
      : world_(world), arguments_(arguments) {}

  void serve() {
    while (true) {
      const std::string message = world_.broadcast("");
      const std::string detail = message.substr(1);
      std::string answer;
      switch (static_cast<Order>(message[0])) {
        case Order::Generator: generator_ = runtime::parse_state(detail, "rank 0's state"); break;
        case Order::Prepare: answer = prepare(detail); break;
        case Order::Run: answer = run_shard(world_, *call_); break;
        case Order::Stop: return;
      }
      std::ignore = world_.gather(std::move(answer));
    }
  }

 private:
  std::string prepare(const std::string& program) try {
    cli::Request request = parse(world_, arguments_);
    if (request.estimates) {
      request.options.progress = [](double /*done*/) {
        if (cli::is_interrupted()) throw driver::Stopped();
      };
    }
    loaded_.program = driver::read_text(request.file, program.substr(1),
                                        static_cast<Syntax>(program[0]), request.options);
    loaded_.arguments = cli::read_arguments(request, *loaded_.program);
    call_ = std::make_unique<driver::ShardedCall>(*loaded_.program, generator_, loaded_.arguments,
                                                  world_.size());
    call_->compile();
    if (request.estimates) cli::note_interrupts();
    return "";
  } catch (const std::exception& error) {
    return error.what();
  }

  const World& world_;
  const std::vector<std::string>& arguments_;
  Generator generator_{0};
  cli::LoadedProgram loaded_;
  std::unique_ptr<driver::ShardedCall> call_;
};

}  // namespace

int run_rank(const World& world, const std::vector<std::string>& arguments) {
  if (world.rank() != 0) {
    unsetenv("JIT_DEBUG");
    const int status = cli::exit_status_of(kCommand, [&] { Follower(world, arguments).serve(); });
    if (status != 0) World::abort(status);
    return 0;
  }
  const int status = cli::exit_status_of(kCommand, [&] {
    const cli::Request given = parse(world, arguments);
    if (given.action == cli::Action::Print) return cli::print(given.message);
    const cli::Request request = cli::with_text(given);
    cli::run(request, Leader(world, request));
  });
  std::ignore = world.broadcast({static_cast<char>(Order::Stop)});
  return status;
}

}  // namespace catenc::mpi
