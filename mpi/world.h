// The ranks of an MPI job. Its source is the only one that calls MPI, and any failure there ends
// the job.
#pragma once

#include <string>
#include <vector>

namespace catenc::mpi {

class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  // How many ranks may run on some CPU that this one may, itself included.
  [[nodiscard]] int neighbours() const { return neighbours_; }

  // Every rank calls these together. All get rank 0's bytes; rank 0 alone gets those of all.
  [[nodiscard]] std::string broadcast(std::string bytes) const;
  [[nodiscard]] std::vector<std::string> gather(std::string bytes) const;

  // Ends every rank at once.
  [[noreturn]] static void abort(int status);

 private:
  int rank_ = 0;
  int size_ = 1;
  int neighbours_ = 1;
};

}  // namespace catenc::mpi
