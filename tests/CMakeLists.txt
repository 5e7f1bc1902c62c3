find_package(Catch2 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(catenc_test_main STATIC main.cpp support/paths.cpp)
target_link_libraries(catenc_test_main PUBLIC catenc_settings Catch2::Catch2)
catenc_expose(catenc_test_main tests/support)
# Tests spend their time in the library, and compile three times as fast unoptimised.
target_compile_options(catenc_test_main PUBLIC -O0)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "CATENC_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";CATENC_BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")

# An object library, so that every test program has it whether or not it names it.
add_library(catenc_test_scratch OBJECT support/scratch.cpp)
target_link_libraries(catenc_test_scratch PRIVATE catenc_test_main)

# Counts the operations of a program: see support/work.h.
add_library(catenc_test_work STATIC support/counted_c.cpp support/work.cpp)
target_link_libraries(catenc_test_work PUBLIC catenc_test_main catenc_driver)
add_dependencies(catenc_test_work catenc)

# A program that links this finds it when it asks for the CUDA driver.
file(GLOB simulator_sources CONFIGURE_DEPENDS simulator/*.cpp)
add_library(catenc_simulator SHARED ${simulator_sources})
target_link_libraries(catenc_simulator PRIVATE catenc_settings)
target_link_options(catenc_simulator INTERFACE LINKER:--no-as-needed)
target_include_directories(catenc_simulator PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(catenc_simulator PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY simulator UNITY_BUILD ${CATENC_BATCHES})

# One test program for each folder; the other arguments are what it links.
function(catenc_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  string(REPLACE "/" "_" name ${folder})
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE catenc_test_main catenc_test_scratch ${ARGN})
  catenc_batch(test_${name} ${sources})
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

catenc_tests(aasm catenc_aasm)
catenc_tests(front catenc_driver)
catenc_tests(proofs catenc_aasm)
catenc_tests(caten catenc_front)
catenc_tests(codegen catenc_driver catenc_simulator)
add_dependencies(test_codegen catenc)
catenc_tests(runtime catenc_runtime)
catenc_tests(samplers catenc_driver catenc_simulator nlohmann_json::nlohmann_json)
set_source_files_properties(samplers/fit.cpp PROPERTIES
  COMPILE_OPTIONS -O2 SKIP_UNITY_BUILD_INCLUSION ON)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_source_files_properties(samplers/reference_ars.cpp PROPERTIES
    COMPILE_OPTIONS -maes SKIP_UNITY_BUILD_INCLUSION ON)
endif()
catenc_tests(driver catenc_driver)
catenc_tests(stablehlo catenc_driver)
add_dependencies(test_stablehlo catenc)
catenc_tests(cli)
add_dependencies(test_cli catenc)
if(CATENC_INSTALL)
  catenc_tests(install)
  add_dependencies(test_install catenc catenc_library)
endif()
catenc_tests(language catenc_driver)
catenc_tests(examples catenc_driver catenc_simulator)
catenc_tests(fuzz catenc_driver catenc_simulator catenc_test_work)
catenc_tests(cuda catenc_driver catenc_simulator)
add_dependencies(test_cuda catenc)
catenc_tests(aarch64 catenc_driver)
add_subdirectory(release)

catenc_tests(shards catenc_driver)
if(TARGET catenc-mpi AND MPIEXEC_EXECUTABLE)
  catenc_tests(mpi)
  add_dependencies(test_mpi catenc catenc-mpi)
  # Open MPI leaks, in plug-ins that it has unloaded before a sanitizer can name them.
  set_tests_properties(mpi PROPERTIES ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
  target_compile_definitions(test_mpi PRIVATE CATENC_MPIEXEC="${MPIEXEC_EXECUTABLE}")
else()
  add_test(NAME mpi COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED: this needs MPI")
  set_tests_properties(mpi PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
endif()

# Too slow for ctest; scripts/accuracy runs it.
add_executable(accuracy accuracy/main.cpp)
target_link_libraries(accuracy PRIVATE catenc_driver)
catenc_expose(accuracy tests/support)

# scripts/fuzz builds and runs it. It needs Clang, and code that is instrumented for libFuzzer.
add_executable(fuzz_readers EXCLUDE_FROM_ALL readers/fuzz_target.cpp readers/mutator.cpp)
target_link_libraries(fuzz_readers PRIVATE catenc_front catenc_runtime -fsanitize=fuzzer)

if(CATENC_PYTHON)
  add_subdirectory(python)
endif()
