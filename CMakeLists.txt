cmake_minimum_required(VERSION 3.25)
project(catenc VERSION 0.1.0 LANGUAGES C CXX)

option(CATENC_BUILD_TESTS "Build the tests and the benchmark runner" ${PROJECT_IS_TOP_LEVEL})
option(CATENC_INSTALL "Install the library, its headers and the command" ${PROJECT_IS_TOP_LEVEL})
option(CATENC_PYTHON "Build the Python package, for a Python that has nanobind" OFF)
option(CATENC_BATCHES "Compile each folder's sources together, which makes a full build faster" ON)
option(CATENC_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# The speed is in the kernels, so -O3 would only make the build longer.
if(PROJECT_IS_TOP_LEVEL)
  string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

catenc_layer(aasm fmt::fmt)
catenc_layer(front catenc_aasm)
catenc_layer(codegen catenc_aasm)
catenc_layer(runtime catenc_codegen catenc_llvm catenc_csv Threads::Threads ${CMAKE_DL_LIBS})
catenc_layer(driver catenc_front catenc_runtime)
target_include_directories(catenc_runtime SYSTEM PUBLIC ${CATENC_XXHASH_HEADERS})
catenc_layer(cli catenc_driver)
target_link_libraries(catenc_cli PRIVATE CLI11::CLI11)

add_executable(catenc cli/main.cpp)
target_link_libraries(catenc PRIVATE catenc_cli)

include(cmake/Library.cmake)

# Only this command links MPI.
if(MPI_C_FOUND)
  catenc_layer(mpi catenc_cli MPI::MPI_C)
  target_compile_definitions(catenc_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  add_executable(catenc-mpi mpi/main.cpp)
  target_link_libraries(catenc-mpi PRIVATE catenc_mpi)
  if(CATENC_INSTALL)
    install(TARGETS catenc-mpi)
  endif()
endif()

if(CATENC_PYTHON)
  add_subdirectory(python)
endif()

if(CATENC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
