// Moves the UV sets that materials sample, and the materials with them. No UVs are lost.
#pragma once

#include "base/buckets.h"
#include "gltf/document.h"

enum {
    KILN_MAX_UV_SETS = 32 // any beyond stay where they are
};

// Materials that meet on a primitive, as variants or levels, must agree on their sets: they form a group, which has
// the number of its first material.
typedef struct MaterialGroups {
    Document *document;
    uint32_t max_sets;       // that the engine's materials can sample
    const uint32_t *sampled; // for each material, a bit for each set
    uint32_t *roots;
    Buckets materials;
    Buckets members; // indices into `primitives`
    Primitive **primitives;
} MaterialGroups;

typedef struct UvMoves {
    uint32_t moving; // a bit for each set
    uint32_t copied; // those whose new place does not hold the same UVs already
    uint8_t to[KILN_MAX_UV_SETS];
} UvMoves;

// A `max_sets` of 0 is any number. Check the arena before use.
MaterialGroups kiln_find_uv_groups(Document *document, uint32_t max_sets, Arena *arena);
// KILN_NONE when none of its materials has a texture.
uint32_t kiln_uv_group_of(const MaterialGroups *groups, const Primitive *primitive);
// A bit for each set.
uint32_t kiln_group_uv_sets(const MaterialGroups *groups, uint32_t group);

// Finds places below the limit for all that a group samples, and clear of TEXCOORD_1 if `frees_second`. False when
// there are too few. Check the arena afterwards.
bool kiln_plan_uv_moves(const MaterialGroups *groups, uint32_t group, bool frees_second, Arena *arena, UvMoves *moves);
// TEXCOORD_1 keeps a copy of what moves from it. Check the document's arena after each of these.
void kiln_apply_uv_moves(const MaterialGroups *groups, uint32_t group, const UvMoves *moves);
// Repeats a set that the primitive has as its first free one, and returns that.
uint32_t kiln_copy_to_free_uv_set(Document *document, Primitive *primitive, uint32_t set);
