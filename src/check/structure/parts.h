// The parts of kiln_examine_structure. Running out of memory shows in `scratch` or in the document's arena.
#pragma once

#include "check/check.h"

void kiln_examine_properties(const Exam *exam, Arena *scratch);
void kiln_examine_channels(const Exam *exam, Arena *scratch);
void kiln_examine_empty_objects(const Exam *exam, Arena *scratch);
void kiln_examine_shared_accessors(const Exam *exam, Arena *scratch);
void kiln_examine_scenes(const Exam *exam, Arena *scratch);
void kiln_examine_skeletons(const Exam *exam, Arena *scratch);
void kiln_examine_lod_chains(const Exam *exam, Arena *scratch);
void kiln_examine_images(const Exam *exam, Arena *scratch);
