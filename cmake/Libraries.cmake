# The libraries and the command as they are installed, in build/package. They are linked from the objects that the modules
# and the command already have, and with their final run paths, so they never hold a path of the build.
include(GNUInstallDirs)
set(package_folder "${PROJECT_BINARY_DIR}/package")

# Raised when a program built against an earlier release must be compiled again.
set(abi_version 1)

# kiln_library(TARGET STATIC|SHARED NAME MODULE...) makes libNAME of the modules' objects.
function(kiln_library target type name)
    add_library(${target} ${type})
    foreach(module IN LISTS ARGN)
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:${module}>)
        if(TARGET ${module}_avx2)
            target_sources(${target} PRIVATE $<TARGET_OBJECTS:${module}_avx2>)
        endif()
    endforeach()
    add_dependencies(${target} ${ARGN})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C BUILD_WITH_INSTALL_RPATH ON
        ARCHIVE_OUTPUT_DIRECTORY "${package_folder}" LIBRARY_OUTPUT_DIRECTORY "${package_folder}")
    if(type STREQUAL "SHARED")
        set(exports "${PROJECT_SOURCE_DIR}/cmake/package/exports.map")
        # The file's name starts with the ABI's version too, so that it never replaces the file of an earlier ABI.
        set_target_properties(${target} PROPERTIES SOVERSION ${abi_version}
            VERSION ${abi_version}.${PROJECT_VERSION} LINK_DEPENDS "${exports}")
        target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}"
            LINKER:--exclude-libs,ALL,--no-undefined,--as-needed)
        # For what the modules use in turn. Their own archives add nothing that is not there already.
        target_link_libraries(${target} PRIVATE ${ARGN})
    endif()
endfunction()

get_property(modules GLOBAL PROPERTY KILN_MODULES)
kiln_library(kiln_static STATIC kiln ${modules})
kiln_library(kiln_runtime_static STATIC kiln-runtime kiln_runtime)
kiln_library(kiln_runtime_shared SHARED kiln-runtime kiln_runtime)

# What the passes need of the runtime comes from its archive, and so stays hidden.
list(REMOVE_ITEM modules kiln_runtime)
kiln_library(kiln_shared SHARED kiln ${modules})
set_target_properties(kiln_shared PROPERTIES LINKER_LANGUAGE CXX)

get_target_property(command_libraries kiln LINK_LIBRARIES)
add_executable(kiln_command $<TARGET_OBJECTS:kiln>)
add_dependencies(kiln_command kiln)
target_link_libraries(kiln_command PRIVATE ${command_libraries})
set_target_properties(kiln_command PROPERTIES OUTPUT_NAME kiln RUNTIME_OUTPUT_DIRECTORY "${package_folder}"
    BUILD_WITH_INSTALL_RPATH ON)
