// Operations on files, in the current folder.
#pragma once

#include "sweep.h"

// The specimen, `glb` and a profile.
void write_inputs(Bytes glb);
kiln_status bake_file(Trial *trial);
kiln_status check_folder(Trial *trial);
kiln_status describe_file(Trial *trial);
kiln_status render_file(Trial *trial);

void write_recipe(void);
kiln_status build_recipe(Trial *trial);

// Moves the names and contents of what was written into the trial's bytes.
void take_outputs(Trial *trial);
