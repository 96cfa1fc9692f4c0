# Tests the system's meshoptimizer without a second build. Only a few files depend on the version, so a program's twin is
# its own objects linked with those compiled again, which take the place of their namesakes in the modules.
find_path(system_meshopt_headers meshoptimizer.h REQUIRED)
find_library(system_meshopt_library meshoptimizer REQUIRED)

file(STRINGS "${system_meshopt_headers}/meshoptimizer.h" number REGEX "^#define MESHOPTIMIZER_VERSION")
string(REGEX MATCH "[0-9]+" number "${number}")
math(EXPR major "${number} / 1000")
math(EXPR minor "${number} % 1000 / 10")

add_library(system_meshopt OBJECT "${PROJECT_SOURCE_DIR}/src/mesh/meshopt.c"
    "${PROJECT_SOURCE_DIR}/src/mesh/meshopt_encode.c" "${PROJECT_SOURCE_DIR}/src/api/build_info.c")
target_include_directories(system_meshopt SYSTEM PRIVATE "${system_meshopt_headers}")
target_compile_definitions(system_meshopt PRIVATE KILN_BUILD_INFO="meshoptimizer ${major}.${minor}")
target_link_libraries(system_meshopt PRIVATE kiln_api PUBLIC "${system_meshopt_library}")
set_target_properties(system_meshopt PROPERTIES OWN_MESHOPT ON)

# Makes the executable PROGRAM-system-meshopt, beside PROGRAM.
function(kiln_system_meshopt_twin program)
    get_target_property(libraries ${program} LINK_LIBRARIES)
    add_executable(${program}-system-meshopt $<TARGET_OBJECTS:${program}>)
    target_link_libraries(${program}-system-meshopt PRIVATE system_meshopt ${libraries} kiln_api)
    get_target_property(folder ${program} RUNTIME_OUTPUT_DIRECTORY)
    if(folder)
        set_target_properties(${program}-system-meshopt PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${folder}")
    endif()
    set_target_properties(${program}-system-meshopt PROPERTIES OWN_MESHOPT ON)
endfunction()
