# The C++ program whose bits Python's are compared with.
add_executable(price_option ${PROJECT_SOURCE_DIR}/examples/embedding/price_option.cpp)
target_link_libraries(price_option PRIVATE catenc_driver)

find_package(Python REQUIRED COMPONENTS Interpreter)

# The other arguments go to pytest. These tests are long, so their cost makes ctest begin with them.
function(catenc_pytest name)
  add_test(NAME ${name} COMMAND Python::Interpreter -B -m pytest ${ARGN}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES COST 1000 ENVIRONMENT CATENC_BUILD=${PROJECT_BINARY_DIR}
    ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python)
endfunction()

catenc_pytest(python --ignore-glob=*/test_pytorch*.py --ignore-glob=*/test_jax*.py)

# Each framework's files run beside the rest. Where it is missing pytest finds no test, and exits with 5.
foreach(framework pytorch jax)
  catenc_pytest(python_${framework} -o python_files=test_${framework}*.py)
  set_tests_properties(python_${framework} PROPERTIES SKIP_RETURN_CODE 5)
endforeach()
