// `catenc run` with each call shared among the ranks of an MPI job.
#pragma once

#include <string>
#include <vector>

#include "mpi/world.h"

namespace catenc::mpi {

// Every rank calls it with the same arguments, and gets its exit status. Rank 0 is the whole of
// `catenc run`: it alone reads the program and the state file, prints and writes. The others run
// their shards when it tells them to.
int run_rank(const World& world, const std::vector<std::string>& arguments);

}  // namespace catenc::mpi
