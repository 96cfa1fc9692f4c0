# Turns profiles/*.json into rows of a C table, which src/options/profile.c includes.
file(GLOB profiles CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/profiles/*.json")
set(profile_rows "")
foreach(profile IN LISTS profiles)
    cmake_path(GET profile STEM stem)
    kiln_embed(kiln_options profile_${stem} "${profile}")
    string(APPEND profile_rows "{\"${stem}\", (const uint8_t[]){\n#include \"embedded/profile_${stem}.inc\"\n}},\n")
endforeach()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/profiles.inc" CONTENT "${profile_rows}")
