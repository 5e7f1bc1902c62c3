#define CATCH_CONFIG_RUNNER
#include <cstdlib>

#include "support/catch.h"

int main(int argc, char** argv) {
  setenv("CATENC_VERIFY", "1",
         1);  // the graph after each pass, here and in the commands that tests run
  return Catch::Session().run(argc, argv);
}
