// The parts of kiln_examine_structure. Running out of memory shows in `scratch` or in the document's arena.
#pragma once

#include "check/check.h"

void kiln_examine_properties(const Checker *checker, Arena *scratch);
void kiln_examine_channels(const Checker *checker, Arena *scratch);
void kiln_examine_empty_objects(const Checker *checker, Arena *scratch);
void kiln_examine_shared_accessors(const Checker *checker, Arena *scratch);
void kiln_examine_scenes(const Checker *checker, Arena *scratch);
void kiln_examine_skeletons(const Checker *checker, Arena *scratch);
void kiln_examine_lod_chains(const Checker *checker, Arena *scratch);
void kiln_examine_images(const Checker *checker, Arena *scratch);
