# cmake -DNM=... -DLIBRARIES=... -DOUTPUT=... -P ExportList.cmake
#
# Writes the linker's version script for libcatenc. It exports what the layers define directly in
# the namespace catenc, which is the public API, and hides all else: the layers' own namespaces,
# LLVM, and instances of templates. A pattern cannot say that, so the names are listed.
execute_process(COMMAND ${NM} --defined-only --extern-only ${LIBRARIES}
  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)

# Functions and data that are not inline; type information, so that a host can catch an Error.
string(REGEX MATCHALL " ([BDRT] _ZN[KRO]*|[A-Z] _ZT[IS]N)6catenc[A-Za-z0-9_]+" names "${listing}")
set(internal "4aasm|5front|8samplers|7codegen|7runtime|6driver")
list(FILTER names EXCLUDE REGEX "^ . _Z[A-Z]+6catenc(${internal})")
list(TRANSFORM names REPLACE "^ . " "    ")
list(REMOVE_DUPLICATES names)
list(JOIN names ";\n" exported)
file(WRITE ${OUTPUT} "{\n  global:\n${exported};\n  local: *;\n};\n")
