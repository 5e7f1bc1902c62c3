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
# From 13 on it finds more, and takes any reference that a temporary view returns for dangling.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  target_compile_options(catenc_settings INTERFACE
    -Wno-array-bounds -Wno-stringop-overflow -Wno-stringop-overread -Wno-free-nonheap-object
    -Wno-dangling-reference)
endif()
target_compile_definitions(catenc_settings INTERFACE CATENC_VERSION="${PROJECT_VERSION}")

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold CATENC_MOLD)
if(CATENC_MOLD)
  target_link_options(catenc_settings INTERFACE -fuse-ld=mold)
endif()
if(CATENC_STATIC)
  check_linker_flag(CXX -static-libstdc++ CATENC_HAS_STATIC_LIBSTDCXX)
  target_link_options(catenc_settings INTERFACE
    $<$<BOOL:${CATENC_HAS_STATIC_LIBSTDCXX}>:-static-libstdc++>)
  # An old system's libgcc_s lacks some 128-bit arithmetic. It is left only to unwind the stack.
  target_link_libraries(catenc_settings INTERFACE $<$<CXX_COMPILER_ID:GNU>:gcc>)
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

# Compiles the sources of each folder as one batch, or unity build, since most of a file's time goes
# to the standard headers. So the private names in a folder must differ from each other. A folder of
# more than `most` sources is cut into equal batches, since an edit recompiles its whole batch.
function(catenc_batch target)
  set(most 16)
  set(folders "")
  set(sources ${ARGN})
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source ${sources})
    cmake_path(NORMAL_PATH source OUTPUT_VARIABLE folder)
    cmake_path(GET folder PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    list(APPEND folders ${folder})
    list(APPEND sources_in_${folder} ${source})
  endforeach()
  list(REMOVE_DUPLICATES folders)

  foreach(folder ${folders})
    string(REPLACE "/" "-" name ${folder})
    list(LENGTH sources_in_${folder} count)
    math(EXPR batches "(${count} + ${most} - 1) / ${most}")
    set(k 0)
    foreach(source ${sources_in_${folder}})
      math(EXPR batch "${k} * ${batches} / ${count}")
      math(EXPR k "${k} + 1")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name}_${batch})
    endforeach()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CATENC_BATCHES} UNITY_BUILD_MODE GROUP)
endfunction()

# One library for each source folder; the other arguments are what it may use.
function(catenc_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/${folder}/*.cpp ${PROJECT_SOURCE_DIR}/${folder}/*.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(catenc_${folder} STATIC ${sources})
  set_target_properties(catenc_${folder} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(catenc_${folder} PUBLIC catenc_settings ${ARGN})
  # So that a `default:` cannot hide that a switch lacks a new operation.
  target_compile_options(catenc_${folder} PRIVATE -Wswitch-enum)
  catenc_expose(catenc_${folder} ${folder})
  catenc_batch(catenc_${folder} ${sources})
endfunction()
