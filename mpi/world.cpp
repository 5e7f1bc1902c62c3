#include "mpi/world.h"

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "cli/terminal.h"

namespace catenc::mpi {
namespace {

// MPI counts with an int.
template <class Transfer>
void in_pieces(std::string& bytes, Transfer transfer) {
  constexpr std::size_t kPiece = 1 << 30;
  for (std::size_t at = 0; at < bytes.size(); at += kPiece)
    transfer(bytes.data() + at, static_cast<int>(std::min(kPiece, bytes.size() - at)));
}

int count_neighbours() {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int ranks = 0;
  MPI_Comm_size(machine, &ranks);
  cpu_set_t own{};
  const bool is_known = sched_getaffinity(0, sizeof own, &own) == 0;
  std::vector<cpu_set_t> all(static_cast<std::size_t>(ranks));
  MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, machine);
  MPI_Comm_free(&machine);
  if (!is_known) return ranks;
  return static_cast<int>(std::ranges::count_if(all, [&](cpu_set_t other) {
    CPU_AND(&other, &other, &own);
    return CPU_COUNT(&other) > 0;
  }));
}

}  // namespace

World::World() {
  {
    // MPI's threads inherit this mask, so they never take a signal that the main one holds back.
    const cli::DeferredSignals deferred;
    int granted = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
  }
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  neighbours_ = count_neighbours();
}

World::~World() { MPI_Finalize(); }

std::string World::broadcast(std::string bytes) const {
  std::uint64_t size = bytes.size();
  MPI_Bcast(&size, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  if (rank_ != 0) bytes.resize(size);
  in_pieces(bytes,
            [](char* data, int count) { MPI_Bcast(data, count, MPI_BYTE, 0, MPI_COMM_WORLD); });
  return bytes;
}

std::vector<std::string> World::gather(std::string bytes) const {
  const std::uint64_t own = bytes.size();
  std::vector<std::uint64_t> sizes(static_cast<std::size_t>(size_));
  MPI_Gather(&own, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  if (rank_ != 0) {
    in_pieces(bytes,
              [](char* data, int count) { MPI_Send(data, count, MPI_BYTE, 0, 0, MPI_COMM_WORLD); });
    return {};
  }
  std::vector<std::string> all{std::move(bytes)};
  for (int from = 1; from < size_; ++from) {
    in_pieces(all.emplace_back(sizes[static_cast<std::size_t>(from)], '\0'),
              [&](char* data, int count) {
                MPI_Recv(data, count, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
              });
  }
  return all;
}

void World::abort(int status) {
  MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

}  // namespace catenc::mpi
