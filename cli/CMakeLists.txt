file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(kiln ${sources})
target_link_libraries(kiln PRIVATE kiln::kiln m)
set_target_properties(kiln PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
