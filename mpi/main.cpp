#include "cli/terminal.h"
#include "mpi/ranks.h"

int main(int argc, char** argv) {
  catenc::cli::set_up_signals();
  const int status = catenc::mpi::run_rank(catenc::mpi::World(), {argv + 1, argv + argc});
  catenc::cli::end_if_interrupted();
  return status;
}
