# catenc::catenc, the one shared library that programs link, and how it and the command install.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(layers catenc_aasm catenc_front catenc_codegen catenc_runtime catenc_driver)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)

set(exports ${PROJECT_BINARY_DIR}/libcatenc.map)
add_custom_command(OUTPUT ${exports} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DLIBRARIES=${archives}" -DOUTPUT=${exports}
          -P ${CMAKE_CURRENT_LIST_DIR}/ExportList.cmake
  DEPENDS ${layers} ${CMAKE_CURRENT_LIST_DIR}/ExportList.cmake)

add_library(catenc_library SHARED ${objects} ${exports})
add_library(catenc::catenc ALIAS catenc_library)
set_target_properties(catenc_library PROPERTIES
  OUTPUT_NAME catenc EXPORT_NAME catenc LINKER_LANGUAGE CXX LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_libraries(catenc_library PRIVATE catenc_driver)
# nodelete: the pool's threads outlive a dlclose. wrap: see runtime/system/large_stack.cpp.
target_link_options(catenc_library PRIVATE
  LINKER:--version-script=${exports} LINKER:--gc-sections LINKER:-z,nodelete
  LINKER:--wrap=__cxa_atexit)
target_compile_features(catenc_library PUBLIC cxx_std_20)
target_include_directories(catenc_library PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

if(CATENC_INSTALL)
  set(package ${CMAKE_INSTALL_LIBDIR}/cmake/catenc)
  write_basic_package_version_file(catencConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
  install(TARGETS catenc)
  install(TARGETS catenc_library EXPORT catenc)
  install(DIRECTORY include/catenc TYPE INCLUDE)
  install(FILES LICENSE TYPE DOC)
  install(DIRECTORY notices TYPE DOC)
  install(EXPORT catenc NAMESPACE catenc:: FILE catencConfig.cmake DESTINATION ${package})
  install(FILES ${PROJECT_BINARY_DIR}/catencConfigVersion.cmake DESTINATION ${package})
endif()
