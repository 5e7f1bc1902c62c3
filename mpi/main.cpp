#include "cli/terminal.h"
#include "mpi/ranks.h"

int main(int argc, char** argv) {
  catenc::cli::set_up_signals();
  const catenc::mpi::World world;
  return catenc::mpi::run_rank(world, {argv + 1, argv + argc});
}
