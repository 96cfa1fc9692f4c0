// Moves the UV sets that materials sample, and the materials with them. No UVs are lost.
#pragma once

#include "base/buckets.h"
#include "gltf/document.h"

enum {
    KILN_MAX_UV_SETS = 32 // any beyond stay where they are
};

// Materials that meet on a primitive, as variants or levels, must agree on their sets: they form a family, which has
// the number of its first material.
typedef struct UvFamilies {
    Document *document;
    uint32_t max_sets;       // that the engine's materials can sample
    const uint32_t *sampled; // for each material, a bit for each set
    uint32_t *roots;
    Buckets materials;
    Buckets members; // indices into `primitives`
    Primitive **primitives;
} UvFamilies;

typedef struct UvMoves {
    uint32_t moving; // a bit for each set
    uint32_t copied; // those whose new place does not hold the same UVs already
    uint8_t to[KILN_MAX_UV_SETS];
} UvMoves;

// A `max_sets` of 0 is any number. Check the arena before use.
UvFamilies kiln_find_uv_families(Document *document, uint32_t max_sets, Arena *arena);
// KILN_NONE when none of its materials has a texture.
uint32_t kiln_uv_family_of(const UvFamilies *families, const Primitive *primitive);
// A bit for each set.
uint32_t kiln_family_uv_sets(const UvFamilies *families, uint32_t family);

// Finds places below the limit for all that a family samples, and clear of TEXCOORD_1 if `frees_second`. False when
// there are too few. Check the arena afterwards.
bool kiln_plan_uv_moves(const UvFamilies *families, uint32_t family, bool frees_second, Arena *arena, UvMoves *moves);
// TEXCOORD_1 keeps a copy of what moves from it. Check the document's arena after each of these.
void kiln_apply_uv_moves(const UvFamilies *families, uint32_t family, const UvMoves *moves);
// Repeats a set that the primitive has as its first free one, and returns that.
uint32_t kiln_copy_to_free_uv_set(Document *document, Primitive *primitive, uint32_t set);
