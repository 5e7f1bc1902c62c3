// catenc-bench: times catenc beside its peers, in turns, and reports the ratios.
#include <catenc/catenc.h>
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

#include "bench/jobs.h"

namespace catenc::bench {
namespace {

struct Settings {
  std::vector<std::string> jobs;
  std::int64_t size = 786'432;
  int threads = 1;
  int rounds = 15;
  std::string cpu;
};

Peer ours(const Job& job, int threads, const std::string& cpu) {
  const Program program = compile(job.program, {.threads = threads, .cpu = cpu});
  const auto run = [program, generator = std::make_shared<Generator>(0), fills = job.fills](
                       std::span<float> out, std::int64_t n) {
    program.into(Array::view(out.data(), fills ? Array::Extents{n} : Array::Extents{}), *generator,
                 n);
  };
  return {fmt::format("catenc, {} thread{}", threads, threads == 1 ? "" : "s"), run};
}

void check(const Job& job, const Peer& peer, std::span<float> out, std::int64_t n) {
  std::ranges::fill(out, NAN);
  peer.run(out, n);
  const double mean =
      std::accumulate(out.begin(), out.end(), 0.0) / static_cast<double>(out.size());
  if (!(std::fabs(mean - job.mean) <= 6 * job.deviation / std::sqrt(static_cast<double>(n)))) {
    throw Error(fmt::format("{} by {} has mean {}, not {}", job.name, peer.name, mean, job.mean));
  }
}

// The seconds of one call, from a batch that is long enough to time.
double time_call(const Peer& peer, std::span<float> out, std::int64_t n) {
  constexpr std::chrono::milliseconds kBatch{10};
  const auto start = std::chrono::steady_clock::now();
  for (std::int64_t calls = 0, batch = 1;; batch *= 2) {
    for (std::int64_t k = 0; k < batch; ++k) peer.run(out, n);
    calls += batch;
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (taken >= kBatch) return taken.count() / static_cast<double>(calls);
  }
}

void run_job(const Job& job, const Settings& settings) {
  std::vector<Peer> peers{ours(job, 1, settings.cpu)};
  if (settings.threads > 1) peers.push_back(ours(job, settings.threads, settings.cpu));
  peers.insert(peers.end(), job.peers.begin(), job.peers.end());
  const Array memory = Array::empty({job.fills ? settings.size : 1});
  const std::span out(memory.data<float>(), static_cast<std::size_t>(memory.size()));
  for (const Peer& peer : peers) check(job, peer, out, settings.size);

  std::vector<std::vector<double>> seconds(peers.size());
  for (int round = 0; round < settings.rounds; ++round) {
    for (std::size_t k = 0; k < peers.size(); ++k)
      seconds[k].push_back(time_call(peers[k], out, settings.size));
  }
  for (std::vector<double>& times : seconds) std::ranges::sort(times);
  const auto median = [&](std::size_t k) { return seconds[k][seconds[k].size() / 2]; };
  for (std::size_t k = 0; k < peers.size(); ++k) {
    fmt::print("{:14}{:28}{:10.1f}{:10.2f}\n", k == 0 ? job.name : "", peers[k].name,
               static_cast<double>(settings.size) / median(k) / 1e6, median(k) / median(0));
  }
}

// What a call costs when there is next to nothing to compute.
void run_small(const Settings& settings) {
  const Program program = compile("rand(3, 3)", {.cpu = settings.cpu});
  Generator generator(0);
  std::array<float, 9> values{};
  const Array matrix = Array::view(values.data(), {3, 3});
  const Peer peer{"catenc",
                  [&](std::span<float>, std::int64_t) { program.into(matrix, generator); }};
  check(all_jobs().front(), peer, values, values.size());

  std::vector<double> seconds(settings.rounds);
  for (double& taken : seconds) taken = time_call(peer, values, values.size());
  std::ranges::sort(seconds);
  fmt::print("a warm rand(3, 3) into the caller's array: {:.1f} ns\n",
             seconds[seconds.size() / 2] * 1e9);
}

int run(int argc, char** argv) {
  const std::vector<Job> jobs = all_jobs();
  std::vector<std::string> names{"small"};
  for (const Job& job : jobs) names.push_back(job.name);
  Settings settings;
  CLI::App app("Times catenc beside its peers.", "catenc-bench");
  app.add_option("jobs", settings.jobs, "The jobs to run; all by default")
      ->check(CLI::IsMember(names));
  app.add_option("--size", settings.size, "Values in a call")->check(CLI::PositiveNumber);
  app.add_option("--threads", settings.threads, "Also time catenc on this many")
      ->check(CLI::PositiveNumber);
  app.add_option("--rounds", settings.rounds, "Turns for each; the median counts")
      ->check(CLI::PositiveNumber);
  app.add_option("--cpu", settings.cpu, "The processor that catenc compiles for");
  CLI11_PARSE(app, argc, argv);

  if (settings.jobs.empty()) settings.jobs = names;
  if (std::erase(settings.jobs, "small") > 0) run_small(settings);
  if (!settings.jobs.empty()) {
    fmt::print("{:42}{:>10}{:>10}\n", fmt::format("{} values a call", settings.size), "million/s",
               "time");
  }
  for (const Job& job : jobs) {
    if (std::ranges::count(settings.jobs, job.name) > 0) run_job(job, settings);
  }
  return 0;
}

}  // namespace
}  // namespace catenc::bench

int main(int argc, char** argv) {
  try {
    return catenc::bench::run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "catenc-bench: error: {}\n", error.what());
    return 1;
  }
}
