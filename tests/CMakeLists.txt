pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

if(KILN_TEST_SYSTEM_MESHOPT)
    include(../cmake/SystemMeshopt.cmake)
    kiln_system_meshopt_twin(kiln)
endif()

# kiln_tests(FOLDER TARGET...) makes a test of each FOLDER/test_*.c. The folder's other C files are its helpers.
function(kiln_tests folder)
    file(GLOB tests CONFIGURE_DEPENDS "${folder}/test_*.c")
    file(GLOB helpers CONFIGURE_DEPENDS "${folder}/*.c")
    list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
    if(helpers)
        add_library(${folder}_helpers STATIC ${helpers})
        target_link_libraries(${folder}_helpers PUBLIC test_support ${ARGN})
    endif()
    foreach(source IN LISTS tests)
        get_filename_component(name "${source}" NAME_WE)
        string(REGEX REPLACE "^test_" "${folder}_" name "${name}")
        add_executable(${name} "${source}")
        target_link_libraries(${name} PRIVATE $<TARGET_NAME_IF_EXISTS:${folder}_helpers> test_support ${ARGN})
        add_test(NAME ${name} COMMAND ${name})
        if(KILN_TEST_SYSTEM_MESHOPT AND ARGN MATCHES "kiln::kiln|kiln_(mesh|gltf|passes|api)")
            kiln_system_meshopt_twin(${name})
            add_test(NAME ${name}-system-meshopt COMMAND ${name}-system-meshopt)
        endif()
    endforeach()
endfunction()

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC kiln_base PkgConfig::cmocka)

kiln_tests(base kiln_base)
kiln_tests(image kiln_image)
kiln_tests(ktx2 kiln_ktx2)
kiln_tests(mesh kiln_mesh)
kiln_tests(trace kiln_trace)
kiln_tests(atlas kiln_atlas)
kiln_tests(shapes kiln_author m)
kiln_tests(trim kiln_author m)
kiln_tests(parts kiln::kiln PkgConfig::jansson m)
kiln_tests(api kiln::kiln PkgConfig::spng m)

add_executable(ktx2-texels tools/ktx2_texels.c)
target_link_libraries(ktx2-texels PRIVATE kiln_ktx2)

# Each e2e/*.test.mjs runs the command that KILN names. `scripts/setup.sh test` installs Node and the packages.
function(kiln_e2e_test name script command)
    add_test(NAME ${name} COMMAND node "${script}")
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "KILN=$<TARGET_FILE:${command}>"
        SKIP_REGULAR_EXPRESSION "there is no corpus")
    if(name MATCHES "corpus|browser") # the longest start first
        set_tests_properties(${name} PROPERTIES COST 10)
    endif()
endfunction()

file(GLOB scripts CONFIGURE_DEPENDS e2e/*.test.mjs)
foreach(script IN LISTS scripts)
    get_filename_component(name "${script}" NAME_WE)
    kiln_e2e_test(e2e_${name} "${script}" kiln)
    # The tests of images and of the manual assert nothing that meshoptimizer decides.
    if(KILN_TEST_SYSTEM_MESHOPT AND NOT name MATCHES "^(docs$|ktx2|texture)")
        kiln_e2e_test(e2e_${name}-system-meshopt "${script}" kiln-system-meshopt)
    endif()
endforeach()

# The tests list the diagnostic codes that they meet, and the last one looks for any that none did.
get_directory_property(all_tests TESTS)
set(codes_seen "${CMAKE_CURRENT_BINARY_DIR}/codes-seen.txt")
if(NOT KILN_SANITIZE)
    add_test(NAME codes_cleared COMMAND ${CMAKE_COMMAND} -E rm -f "${codes_seen}")
    add_test(NAME codes_produced COMMAND node "${CMAKE_CURRENT_SOURCE_DIR}/tools/codes_produced.mjs")
    set_tests_properties(${all_tests} PROPERTIES DEPENDS codes_cleared)
    set_tests_properties(codes_produced PROPERTIES DEPENDS "${all_tests}")
    set_property(TEST ${all_tests} codes_produced APPEND PROPERTY ENVIRONMENT "KILN_CODES_SEEN=${codes_seen}")
endif()
