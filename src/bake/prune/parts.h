// The steps of pruning. Each allocates from `scratch`, and leaves a failure there or in the document's arena.
#pragma once

#include "base/work.h"
#include "gltf/document.h"
#include "options/settings.h"

typedef struct Pruning {
    Report *report;
    const BakeSettings *settings;
    Document *document;
    Arena scratch;
    uint32_t removed[KIND_COUNT];
    uint32_t removed_lights;
    uint32_t removed_tracks;
    uint32_t removed_extensions;
    uint32_t merged_materials;
    uint32_t first_removed_node; // from this index on, the input's indices mean other nodes or none
} Pruning;

// Points what uses a material at the first that is equal to it.
void kiln_merge_equal_materials(Pruning *pruning);
// Says so if extras may hold an index from `first` up to `end`, which no longer means the node that it did.
void kiln_note_indices_in_extras(Report *report, const Document *document, uint32_t first, uint32_t end);
void kiln_prune_lights(Pruning *pruning);
void kiln_prune_declarations(Pruning *pruning);
