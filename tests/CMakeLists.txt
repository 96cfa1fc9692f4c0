pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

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
kiln_tests(api kiln::kiln PkgConfig::spng m)

# Each e2e/*.test.mjs runs the command that KILN names. `scripts/setup.sh test` installs Node and the packages.
file(GLOB scripts CONFIGURE_DEPENDS e2e/*.test.mjs)
foreach(script IN LISTS scripts)
    get_filename_component(name "${script}" NAME_WE)
    add_test(NAME e2e_${name} COMMAND node "${script}")
    set_tests_properties(e2e_${name} PROPERTIES
        ENVIRONMENT "KILN=$<TARGET_FILE:kiln>"
        SKIP_REGULAR_EXPRESSION "there is no corpus")
endforeach()
