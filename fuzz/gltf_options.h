// Turns the last bytes of an input into valid options, with sizes small enough for a quick run.
#pragma once

#include <kiln/kiln.h>

typedef struct Choices {
    kiln_bake_options bake;
    kiln_render_options render;
    bool renders;
} Choices;

// Zero is a plain bake.
Choices choices_from(uint64_t bits);
