add_executable(kiln-sample sample/main.c sample/shape.c sample/glaze.c)
target_link_libraries(kiln-sample PRIVATE PkgConfig::spng m)
set_target_properties(kiln-sample PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_executable(kiln-skirmish skirmish/main.c)
target_link_libraries(kiln-skirmish PRIVATE kiln::runtime m)
set_target_properties(kiln-skirmish PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_executable(kiln-levels levels/main.c)
target_link_libraries(kiln-levels PRIVATE kiln::kiln)
set_target_properties(kiln-levels PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
