# The C++ program whose bits Python's are compared with.
add_executable(price_option ${PROJECT_SOURCE_DIR}/examples/embedding/price_option.cpp)
target_link_libraries(price_option PRIVATE catenc_driver)

find_package(Python REQUIRED COMPONENTS Interpreter)
add_test(NAME python COMMAND Python::Interpreter -B -m pytest WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(python PROPERTIES
  ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;CATENC_BUILD=${PROJECT_BINARY_DIR}")
