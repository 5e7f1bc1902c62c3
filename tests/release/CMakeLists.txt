# The generator of random programs, without the tests that run them.
file(GLOB generator CONFIGURE_DEPENDS ../fuzz/*.cpp)
list(FILTER generator EXCLUDE REGEX "(_test|/comparison)\\.cpp$")
add_executable(write_programs write_programs.cpp ${generator})
target_link_libraries(write_programs PRIVATE catenc_aasm nlohmann_json::nlohmann_json)
target_compile_options(write_programs PRIVATE -O0)
catenc_expose(write_programs tests/fuzz)
catenc_batch(write_programs ${generator})

# Users' programs see only the public headers and the shared library. test_release.py runs them.
file(GLOB clients CONFIGURE_DEPENDS clients/*.cpp)
foreach(client ${clients})
  get_filename_component(name ${client} NAME_WE)
  add_executable(client_${name} ${client})
  target_link_libraries(client_${name} PRIVATE catenc::catenc)
  target_compile_options(client_${name} PRIVATE -O0)
endforeach()
