# A project of its own, which uses an installed catenc:
#   cmake -S examples/embedding -B /tmp/embedding -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.25)
project(embedding LANGUAGES CXX)

if(NOT TARGET catenc::catenc)
  find_package(catenc 0.2 REQUIRED)
endif()

foreach(name price_option fill_matrix)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE catenc::catenc)
endforeach()
