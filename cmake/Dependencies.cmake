find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

if(CATENC_STATIC)
  set(catenc_fmt fmt::fmt-header-only)
  find_library(CATENC_ZLIB NAMES libz.a z REQUIRED)
  find_library(CATENC_ZSTD NAMES libzstd.a zstd REQUIRED)
else()
  set(catenc_fmt fmt::fmt)
  find_library(CATENC_ZLIB z REQUIRED)
  find_library(CATENC_ZSTD zstd REQUIRED)
endif()

# Debian installs mpicc without the headers, and FindMPI then stops with an error.
if(PROJECT_IS_TOP_LEVEL)
  find_program(MPI_C_COMPILER mpicc)
  execute_process(COMMAND ${MPI_C_COMPILER} -E -include mpi.h -x c /dev/null
    RESULT_VARIABLE mpi_failure OUTPUT_QUIET ERROR_QUIET)
  if(mpi_failure EQUAL 0)
    find_package(MPI QUIET COMPONENTS C)
  endif()
endif()

# LLVM is used through its C API and linked statically: a process starts sooner than with libLLVM.
# The first folder that has one which is new enough wins, so a conda environment's beats the system's.
function(catenc_llvm_will_do result program)
  execute_process(COMMAND ${program} --version OUTPUT_VARIABLE version ERROR_QUIET)
  if(NOT version VERSION_GREATER_EQUAL 19)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(CATENC_LLVM_CONFIG NAMES_PER_DIR VALIDATOR catenc_llvm_will_do
  NAMES llvm-config-19 llvm-config-20 llvm-config-21 llvm-config-22 llvm-config)
catenc_llvm_will_do(has_llvm ${CATENC_LLVM_CONFIG})
if(has_llvm STREQUAL FALSE)
  message(FATAL_ERROR "catenc needs the llvm-config of LLVM 19 or newer, with its static libraries. "
    "docs/install.md says how to get it, and -DCATENC_LLVM_CONFIG=PATH names one.")
endif()

function(catenc_ask_llvm variable)
  execute_process(COMMAND ${CATENC_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()

catenc_ask_llvm(llvm_headers --includedir)
catenc_ask_llvm(llvm_libraries --link-static --libfiles orcjit irreader x86 aarch64 nvptx)

add_library(catenc_llvm INTERFACE)
target_include_directories(catenc_llvm SYSTEM INTERFACE ${llvm_headers})
target_link_libraries(catenc_llvm INTERFACE ${llvm_libraries} ${CATENC_ZLIB} ${CATENC_ZSTD})

# xxHash is compiled in from its header.
find_path(CATENC_XXHASH_HEADERS xxhash.h REQUIRED)

# So is Boost.Random's table of direction numbers for Sobol points.
find_path(CATENC_BOOST_HEADERS boost/random/detail/sobol_table.hpp REQUIRED)
