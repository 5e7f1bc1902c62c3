# The package's extension module, linked from the same libraries as the command. It is built into
# python/catenc beside links to the package's sources, so that the build folder can be imported from.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
  ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/catenc)
file(GLOB modules CONFIGURE_DEPENDS catenc/*.py)
file(MAKE_DIRECTORY ${package})
foreach(module ${modules})
  get_filename_component(name ${module} NAME)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp)
# nanobind's default, -Os, makes a small call about a sixth slower. The stable ABI is for wheels, from
# Python 3.12 on.
nanobind_add_module(catenc_python NOMINSIZE STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN catenc ${sources})
target_link_libraries(catenc_python PRIVATE catenc_cli)
catenc_expose(catenc_python python)
catenc_batch(catenc_python ${sources})

# Only the entry point is exported, so that libraries with an LLVM of their own load beside it.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/core/exports.map)
target_link_options(catenc_python PRIVATE LINKER:--version-script=${exports} LINKER:--gc-sections)
target_link_options(catenc_python PRIVATE LINKER:--wrap=__cxa_atexit)  # see runtime/system/large_stack.cpp
set_target_properties(catenc_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} LINK_DEPENDS ${exports})

install(TARGETS catenc_python LIBRARY DESTINATION catenc COMPONENT python EXCLUDE_FROM_ALL)
