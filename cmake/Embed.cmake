# kiln_embed(TARGET NAME FILE) lets TARGET's sources hold a file's bytes, followed by a zero:
#
#     static const unsigned char TEXT[] = {
#     #include "embedded/NAME.inc"
#     };
#
# The list is written when CMake configures, so that clang-tidy finds it before anything is built. A change to FILE
# makes the next build configure again.
function(kiln_embed target name file)
    get_filename_component(file "${file}" ABSOLUTE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    file(READ "${file}" digits HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/embedded/${name}.inc" CONTENT "${bytes}0\n")
    target_include_directories(${target} PRIVATE "${PROJECT_BINARY_DIR}/generated")
endfunction()
