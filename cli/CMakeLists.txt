file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
# Apart from main, so that the fuzzer of kiln.json can link it.
add_library(cli_parts STATIC ${sources})
target_link_libraries(cli_parts PUBLIC kiln::kiln PkgConfig::jansson m)

add_executable(kiln main.c)
target_link_libraries(kiln PRIVATE cli_parts)
set_target_properties(kiln PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_executable(kiln::cli ALIAS kiln)
