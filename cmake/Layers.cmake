# Settings shared by every target. Contraction is off because folded constants must have the bits
# that kernels compute.
add_library(catenc_settings INTERFACE)
target_include_directories(catenc_settings INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(catenc_settings INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off
  $<$<BOOL:${CATENC_WERROR}>:-Werror>)
# When it optimises, GCC finds faults of these kinds in its own std::string and std::vector.
target_compile_options(catenc_settings INTERFACE
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>)
target_compile_definitions(catenc_settings INTERFACE CATENC_VERSION="${PROJECT_VERSION}")

find_program(CATENC_MOLD mold)
if(CATENC_MOLD)
  target_link_options(catenc_settings INTERFACE -fuse-ld=mold)
endif()

# Makes `#include "FOLDER/x.h"` work for TARGET and its dependents, and for no one else, so that an
# include against the order of the layers fails to compile.
function(catenc_expose target folder)
  set(root ${PROJECT_BINARY_DIR}/layers/${target})
  get_filename_component(name ${folder} NAME)
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${name} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

# One library for each source folder; the other arguments are what it may use.
function(catenc_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/${folder}/*.cpp ${PROJECT_SOURCE_DIR}/${folder}/*.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(catenc_${folder} STATIC ${sources})
  set_target_properties(catenc_${folder} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(catenc_${folder} PUBLIC catenc_settings ${ARGN})
  catenc_expose(catenc_${folder} ${folder})
endfunction()
