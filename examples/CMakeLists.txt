add_executable(kiln-sample sample/main.c sample/shape.c sample/glaze.c)
target_link_libraries(kiln-sample PRIVATE PkgConfig::spng m)
set_target_properties(kiln-sample PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
