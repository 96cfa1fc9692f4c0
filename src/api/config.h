// What a kiln_config holds.
#pragma once

#include "options/project.h"

struct kiln_config {
    CommandBit command;
    Arena arena;
    Project project;
    Layer flags; // what was set by name
};
