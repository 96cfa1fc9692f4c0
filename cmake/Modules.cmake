# kiln_module(NAME USES TARGET...) builds src/NAME as the static library kiln_NAME.
#
# A file named *.simd.c is compiled once for each instruction set, with KILN_SIMD_TARGET naming it.
function(kiln_module name)
    cmake_parse_arguments(PARSE_ARGV 1 module "" "" USES)
    set(folder "${PROJECT_SOURCE_DIR}/src/${name}")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.c" "${folder}/*.cpp")
    if(NOT sources)
        return()
    endif()
    add_library(kiln_${name} STATIC ${sources})
    target_include_directories(kiln_${name} PUBLIC "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/include")
    target_link_libraries(kiln_${name} PUBLIC ${module_USES})
    set_target_properties(kiln_${name} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/modules")

    list(FILTER sources INCLUDE REGEX "\\.simd\\.c$")
    if(sources AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        add_library(kiln_${name}_avx2 OBJECT ${sources})
        target_include_directories(kiln_${name}_avx2 PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/include")
        target_compile_definitions(kiln_${name}_avx2 PRIVATE KILN_SIMD_TARGET=avx2)
        target_compile_options(kiln_${name}_avx2 PRIVATE -mavx2 -mbmi -mbmi2 -mpopcnt)
        target_sources(kiln_${name} PRIVATE $<TARGET_OBJECTS:kiln_${name}_avx2>)
    endif()
endfunction()
