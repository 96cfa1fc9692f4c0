file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(kiln ${sources} "${PROJECT_SOURCE_DIR}/src/os/console.c")
target_include_directories(kiln PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(kiln PRIVATE kiln::kiln kiln_utf8proc m)
set_target_properties(kiln PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_executable(kiln::cli ALIAS kiln)

# Writes the man page, the completions, the schema and the manual's tables.
file(GLOB manual_sources CONFIGURE_DEPENDS manual/*.c)
add_executable(kiln-manual ${manual_sources} "$<FILTER:$<TARGET_OBJECTS:kiln>,EXCLUDE,/main\\.c\\.o$>")
add_dependencies(kiln-manual kiln)
target_link_libraries(kiln-manual PRIVATE kiln::kiln kiln_utf8proc PkgConfig::jansson m)
set_target_properties(kiln-manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
