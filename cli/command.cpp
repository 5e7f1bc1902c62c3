#include "cli/command.h"

#include <fmt/format.h>

#include "aasm/proofs/rule_text.h"
#include "cli/actions.h"
#include "cli/terminal.h"
#include "driver/hardware.h"
#include "runtime/jit/cache.h"
#include "runtime/system/bytes_text.h"

namespace catenc::cli {
namespace {

using runtime::Cache;

std::string contents_text(const Cache& cache) {
  const Cache::Usage usage = cache.usage();
  return fmt::format("{} {}, {}", usage.entries, usage.entries == 1 ? "entry" : "entries",
                     runtime::bytes_text(usage.bytes));
}

std::string cache_text() {
  const std::optional<Cache> cache = Cache::of_user();
  if (!cache) return "none: set HOME or CATENC_CACHE_DIR";
  return fmt::format("{} ({} of {}){}", cache->folder(), contents_text(*cache),
                     runtime::bytes_text(cache->limit()),
                     Cache::enabled() ? "" : ", turned off by CATENC_CACHE=0");
}

void info(const Request& request) {
  const driver::PipelineOptions options = driver::pipeline_options(request.options);
  print(fmt::format("catenc   {}\ntarget   {}\nthreads  {}\ngpu      {}\ncache    {}\n",
                    CATENC_VERSION, driver::describe_target(options), options.threads,
                    driver::describe_gpu(options), cache_text()));
}

void clear_cache() {
  const std::optional<Cache> cache = Cache::of_user();
  if (!cache) return;
  const std::string contents = contents_text(*cache);
  cache->clear();
  report(fmt::format("catenc: removed {} from {}", contents, cache->folder()));
}

void perform(const Request& request) {
  switch (request.action) {
    case Action::Print: return print(request.message);
    case Action::Run: return run(request);
    case Action::Emit: return emit(request);
    case Action::Bench: return bench(request);
    case Action::Rules: return print(request.smt ? aasm::rules_as_smt() : aasm::list_rules());
    case Action::Stream: return stream(request);
    case Action::Info: return info(request);
    case Action::ClearCache: return clear_cache();
  }
}

}  // namespace

int run_command(const std::vector<std::string>& arguments) {
  set_up_signals();
  const int status = exit_status_of("catenc", [&] { perform(parse_request(arguments)); });
  end_if_interrupted();
  return status;
}

int exit_status_of(const std::string& command, const std::function<void()>& work) {
  try {
    work();
    return 0;
  } catch (const UsageError& error) {
    report(fmt::format("catenc: error: {}\nTry '{} --help'.", error.what(), command));
    return 2;
  } catch (const Error& error) {
    report(fmt::format("{}{}", error.line() > 0 ? "" : "catenc: error: ", error.what()));
  } catch (const std::bad_alloc&) {
    report("catenc: error: not enough memory");
  } catch (const std::exception& error) {
    report(fmt::format("catenc: error: {}", error.what()));
  }
  return 1;
}

}  // namespace catenc::cli
