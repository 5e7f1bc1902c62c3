# The generator of random programs, without the tests that run them.
file(GLOB generator CONFIGURE_DEPENDS ../fuzz/*.cpp)
list(FILTER generator EXCLUDE REGEX "(_test|/comparison)\\.cpp$")
add_executable(write_programs write_programs.cpp ${generator})
target_link_libraries(write_programs PRIVATE catenc_aasm nlohmann_json::nlohmann_json)
target_compile_options(write_programs PRIVATE -O0)
catenc_expose(write_programs tests/fuzz)
catenc_batch(write_programs ${generator})
