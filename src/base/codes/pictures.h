// The diagnostics of impostors and pictures.
#pragma once

// clang-format off
#define KILN_PICTURES_CODES(CODE) \
    CODE(NOT_IN_FILE, ERROR, "Choose a clip or level that the file has.") \
    CODE(IMPOSTOR_SKIPPED, WARNING, "Bake the original file, or leave out --impostor.") \
    CODE(NOTHING_TO_DRAW, WARNING, "Check that the scene has nodes with triangle meshes.")
// clang-format on
