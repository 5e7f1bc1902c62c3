add_executable(catenc-bench main.cpp jobs.cpp)
target_link_libraries(catenc-bench PRIVATE catenc_driver CLI11::CLI11)
catenc_expose(catenc-bench bench)
set_target_properties(catenc-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(jobs.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast")

# Checks every job's result, by catenc and by each peer. It asserts no speed.
add_test(NAME bench COMMAND catenc-bench --size 20000 --rounds 1 --threads 2)
set_tests_properties(bench PROPERTIES ENVIRONMENT CATENC_CACHE=0)
