// Joins a mesh's primitives into one surface, and works out how the vertices at one position differ. That decides which
// edges a level may collapse.
#include "bake/lod/surface.h"

#include "base/hash.h"
#include "base/text.h"
#include "gltf/accessor.h"
#include "mesh/weld.h"
#include "query/skinning/influences.h"

#include <assert.h>
#include <string.h>

// From what must stay apart to what may merge.
typedef enum Trait {
    TRAIT_PLACE,  // skin weights and morphed positions
    TRAIT_ISLAND, // UVs, and all that is not named here
    TRAIT_COLOR,
    TRAIT_SHADING,
    TRAIT_COUNT,
} Trait;

typedef struct Traits {
    uint64_t hashes[TRAIT_COUNT];
} Traits;

typedef struct Comparison {
    const LodSurface *surface;
    const Traits *traits;
    Trait last;
} Comparison;

bool kiln_places_vertices(const char *attribute) {
    return strcmp(attribute, "POSITION") == 0 || kiln_text_starts(attribute, "JOINTS_") ||
           kiln_text_starts(attribute, "WEIGHTS_");
}

static Trait trait_of(const char *attribute) {
    if (kiln_places_vertices(attribute)) {
        return TRAIT_PLACE;
    }
    if (strcmp(attribute, "NORMAL") == 0 || strcmp(attribute, "TANGENT") == 0) {
        return TRAIT_SHADING;
    }
    return kiln_text_starts(attribute, "COLOR_") ? TRAIT_COLOR : TRAIT_ISLAND;
}

// `vertices` are in the surface, and `sources` are the same in the primitive. Hashes are summed, and zeros add nothing,
// so that primitives agree whichever streams they have, in whatever order.
static void hash_stream(const Accessor *accessor, uint64_t seed, Trait trait, const uint32_t *vertices, Indices sources,
                        Traits *traits, Arena *arena) {
    Arena scratch = {0};
    const size_t width = kiln_shape_width(accessor->format.shape);
    const float *values = kiln_accessor_pick(accessor, sources, &scratch);
    for (size_t i = 0; values && i < sources.count; i++) {
        float element[16];
        bool is_zero = true;
        for (size_t c = 0; c < width; c++) {
            element[c] = values[i * width + c] + 0.0F;
            is_zero &= element[c] == 0;
        }
        traits[vertices[i]].hashes[trait] += is_zero ? 0 : kiln_hash(element, width * sizeof(float), seed);
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}

static void hash_influences(const Soup *soup, const Primitive *primitive, const uint32_t *vertices, Indices sources,
                            Traits *traits, Arena *scratch) {
    const Influences influences = kiln_influences_read(soup->document, primitive, sources, KILN_NONE, scratch);
    for (size_t i = 0; !scratch->failed && i < (size_t)sources.count * influences.width; i++) {
        const Influence *slot = &influences.items[i];
        traits[vertices[i / influences.width]].hashes[TRAIT_PLACE] +=
            slot->weight > 0 ? kiln_hash(slot, sizeof *slot, 0) : 0;
    }
}

static void hash_patch(const LodSurface *surface, uint32_t index, const bool *is_shared, Traits *traits,
                       Arena *scratch) {
    const SoupPatch *patch = &surface->soup.patches[index];
    const Primitive *primitive = &surface->soup.mesh->primitives[index];
    uint32_t *vertices = KILN_ALLOC(scratch, uint32_t, patch->sources.count);
    Indices sources = {.items = KILN_ALLOC(scratch, uint32_t, patch->sources.count)};
    for (uint32_t i = 0; !scratch->failed && i < patch->sources.count; i++) {
        if (is_shared[patch->first_vertex + i]) {
            vertices[sources.count] = patch->first_vertex + i;
            sources.items[sources.count++] = patch->sources.items[i];
        }
    }
    for (uint32_t set = 0; sources.count && set <= primitive->target_count; set++) {
        const Attributes attributes = set ? primitive->targets[set - 1] : primitive->attributes;
        for (const Attribute *attribute = attributes.items; attribute < attributes.items + attributes.count;
             attribute++) {
            const Trait trait = trait_of(attribute->name);
            if (set || trait != TRAIT_PLACE) {
                hash_stream(&surface->soup.document->accessors.items[attribute->accessor],
                            kiln_hash(attribute->name, strlen(attribute->name), set), trait, vertices, sources, traits,
                            scratch);
            }
        }
    }
    hash_influences(&surface->soup, primitive, vertices, sources, traits, scratch);
}

// Points are common to all patches, and everything else is a patch's own.
static uint64_t group_of(const Comparison *comparison, uint32_t vertex) {
    const LodSurface *surface = comparison->surface;
    return (uint64_t)(comparison->last == TRAIT_PLACE ? 0 : surface->patch_of[vertex]) << 32 |
           surface->point_of[vertex];
}

// Vertices at one position are taken to be alike when their 64-bit hashes are.
static bool are_alike(const void *context, uint32_t a, uint32_t b) {
    const Comparison *comparison = context;
    return group_of(comparison, a) == group_of(comparison, b) &&
           memcmp(&comparison->traits[a], &comparison->traits[b], (comparison->last + 1) * sizeof(uint64_t)) == 0;
}

// `coarser` is the same for the trait before. Most vertices are still like that one, and need no search.
static void find_first_alike(const Comparison *comparison, const uint32_t *coarser, uint32_t *first, Arena *scratch) {
    const uint32_t count = comparison->surface->vertex_count;
    uint32_t unlike = 0;
    for (uint32_t v = 0; v < count; v++) {
        first[v] = coarser[v] == v || are_alike(comparison, v, coarser[v]) ? coarser[v] : KILN_NONE;
        unlike += first[v] == KILN_NONE;
    }
    IndexSet seen = kiln_index_set_create(scratch, unlike);
    for (uint32_t v = 0; unlike && !scratch->failed && v < count; v++) {
        if (first[v] == KILN_NONE) {
            const uint64_t hash =
                kiln_hash(&comparison->traits[v], (comparison->last + 1) * sizeof(uint64_t), group_of(comparison, v));
            first[v] = kiln_index_set_intern(&seen, v, hash, are_alike, comparison);
        }
    }
}

static void find_points(LodSurface *surface, bool *is_shared, Arena *scratch) {
    const VertexStream positions = kiln_byte_stream(surface->positions, 3 * sizeof(float));
    kiln_weld_into(&positions, 1, surface->vertex_count, surface->point_of, scratch);
    for (uint32_t v = 0; !scratch->failed && v < surface->vertex_count; v++) {
        if (surface->point_of[v] != v) {
            is_shared[v] = is_shared[surface->point_of[v]] = true;
        }
    }
}

static void rebuild_triangles(LodSurface *surface, const uint32_t *first_variant, const uint32_t *first_equal) {
    for (uint32_t v = 0; v < surface->vertex_count; v++) {
        const bool joins_ring = first_equal[v] == v && first_variant[v] != v;
        surface->next_variant[v] = joins_ring ? surface->next_variant[first_variant[v]] : v;
        surface->next_variant[first_variant[v]] = joins_ring ? v : surface->next_variant[first_variant[v]];
    }
    uint32_t *indices = surface->triangles.indices;
    size_t kept = 0;
    for (size_t t = 0; t < surface->triangles.count; t++) {
        const uint32_t *first = surface->ignores_normals || surface->is_faceted[surface->patch_of[indices[t * 3]]]
                                    ? first_variant
                                    : first_equal;
        const uint32_t welded[] = {first[indices[t * 3]], first[indices[t * 3 + 1]], first[indices[t * 3 + 2]]};
        const uint32_t *point = surface->point_of;
        if (point[welded[0]] != point[welded[1]] && point[welded[1]] != point[welded[2]] &&
            point[welded[2]] != point[welded[0]]) {
            memcpy(indices + kept++ * 3, welded, sizeof welded);
        }
    }
    surface->triangles.count = (uint32_t)kept;
}

// Of the streams that place a primitive's vertices, with their formats.
static uint64_t layout_of(const Document *document, const Primitive *primitive) {
    uint64_t sum = 0;
    for (uint32_t set = 0; set <= primitive->target_count; set++) {
        const Attributes attributes = set ? primitive->targets[set - 1] : primitive->attributes;
        for (const Attribute *attribute = attributes.items; attribute < attributes.items + attributes.count;
             attribute++) {
            const Format format = document->accessors.items[attribute->accessor].format;
            const uint32_t facts[] = {set, format.component, format.shape, format.normalized};
            const uint64_t seed = kiln_hash(facts, sizeof facts, 0);
            sum +=
                kiln_places_vertices(attribute->name) ? kiln_hash(attribute->name, strlen(attribute->name), seed) : 0;
        }
    }
    return sum;
}

// Points that meet only at rest are collapsed apart, and would open a crack there. And a vertex cannot take the place
// of one whose streams are stored differently. So both kinds are locked.
static void separate_points(LodSurface *surface, const uint32_t *first_placed, Arena *scratch, Arena *arena) {
    const Soup *soup = &surface->soup;
    uint64_t *layouts = KILN_ALLOC(scratch, uint64_t, soup->mesh->primitive_count);
    for (uint32_t p = 0; layouts && p < soup->mesh->primitive_count; p++) {
        layouts[p] = layout_of(soup->document, &soup->mesh->primitives[p]);
    }
    for (uint32_t v = 0; layouts && !arena->failed && v < surface->vertex_count; v++) {
        const uint32_t first = surface->point_of[v];
        if (first_placed[v] == first && layouts[surface->patch_of[v]] == layouts[surface->patch_of[first]]) {
            continue;
        }
        surface->is_locked = surface->is_locked ? surface->is_locked : KILN_ZEROED(arena, bool, surface->vertex_count);
        if (surface->is_locked) {
            surface->is_locked[first] = true;
        }
    }
    for (uint32_t v = 0; surface->is_locked && v < surface->vertex_count; v++) {
        surface->is_locked[v] = surface->is_locked[surface->point_of[v]];
        surface->point_of[v] = first_placed[v];
    }
}

// Finds the vertices that are equal, or differ only in some attributes, and drops degenerate triangles.
static void weld_surface(LodSurface *surface, Arena *arena) {
    Arena scratch = {0};
    bool *is_shared = KILN_ZEROED(&scratch, bool, surface->vertex_count);
    Traits *traits = KILN_ZEROED(&scratch, Traits, surface->vertex_count);
    uint32_t *firsts[TRAIT_COUNT] = {KILN_ALLOC(&scratch, uint32_t, surface->vertex_count), surface->island_of,
                                     KILN_ALLOC(&scratch, uint32_t, surface->vertex_count),
                                     KILN_ALLOC(&scratch, uint32_t, surface->vertex_count)};
    find_points(surface, is_shared, &scratch);
    for (uint32_t p = 0; !scratch.failed && p < surface->soup.mesh->primitive_count; p++) {
        hash_patch(surface, p, is_shared, traits, &scratch);
    }
    for (Trait last = 0; !scratch.failed && last < TRAIT_COUNT; last++) {
        find_first_alike(&(Comparison){surface, traits, last}, last ? firsts[last - 1] : surface->point_of,
                         firsts[last], &scratch);
    }
    if (!scratch.failed) {
        separate_points(surface, firsts[TRAIT_PLACE], &scratch, arena);
        rebuild_triangles(surface, firsts[TRAIT_COLOR], firsts[TRAIT_SHADING]);
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}

// 1 or -1 by how the triangle winds in UV space; 0 when it has next to no area there.
static int8_t uv_winding(const float *uvs, const uint32_t *indices) {
    const float *a = uvs + (size_t)indices[0] * 2;
    const float *b = uvs + (size_t)indices[1] * 2;
    const float *c = uvs + (size_t)indices[2] * 2;
    const double first[] = {(double)b[0] - a[0], (double)b[1] - a[1]};
    const double second[] = {(double)c[0] - a[0], (double)c[1] - a[1]};
    const double area = first[0] * second[1] - first[1] * second[0];
    const double least =
        1e-3 * (first[0] * first[0] + first[1] * first[1] + second[0] * second[0] + second[1] * second[1]);
    return (int8_t)((area > least) - (area < -least));
}

enum {
    FORWARD = 1,
    MIRRORED = 2
};

// Gives a vertex of a fold a twin; the twins of one island form another.
static uint32_t twin_of(LodSurface *surface, uint32_t vertex, uint32_t *twins, uint32_t *twin_islands) {
    assert(vertex < surface->soup.vertex_count);
    if (twins[vertex] == 0) {
        const uint32_t twin = twins[vertex] = surface->vertex_count++;
        uint32_t *island = &twin_islands[surface->island_of[vertex]];
        *island = *island ? *island : twin;
        surface->island_of[twin] = *island;
        surface->original_of[twin] = vertex;
        surface->patch_of[twin] = surface->patch_of[vertex];
        surface->point_of[twin] = surface->point_of[vertex];
        memcpy(surface->positions + (size_t)twin * 3, surface->positions + (size_t)vertex * 3, 3 * sizeof(float));
    }
    return twins[vertex];
}

static bool has_uvs(const Mesh *mesh) {
    bool found = false;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        found |= kiln_attribute(mesh->primitives[p].attributes, "TEXCOORD_0") != KILN_NONE;
    }
    return found;
}

// Where an island is mirrored, both sides have the same UVs along the fold, so nothing else marks it as a seam.
static void split_folds(LodSurface *surface, Arena *arena) {
    Arena scratch = {0};
    const Triangles triangles = surface->triangles;
    float *uvs = KILN_ZEROED(&scratch, float, (size_t)surface->vertex_count * 2);
    uint8_t *sides = KILN_ZEROED(&scratch, uint8_t, surface->vertex_count);
    int8_t *windings = KILN_ALLOC(&scratch, int8_t, triangles.count);
    uint32_t *twins = KILN_ZEROED(&scratch, uint32_t, surface->vertex_count);
    uint32_t *twin_islands = KILN_ZEROED(&scratch, uint32_t, surface->vertex_count);
    for (uint32_t p = 0; !scratch.failed && p < surface->soup.mesh->primitive_count; p++) {
        kiln_patch_gather(&surface->soup, p, kiln_attribute(surface->soup.mesh->primitives[p].attributes, "TEXCOORD_0"),
                          uvs, 2, 2, &scratch);
    }
    for (size_t t = 0; !scratch.failed && t < triangles.count; t++) {
        windings[t] = uv_winding(uvs, triangles.indices + t * 3);
        for (size_t c = 0; windings[t] && c < 3; c++) {
            sides[surface->island_of[triangles.indices[t * 3 + c]]] |= windings[t] > 0 ? FORWARD : MIRRORED;
        }
    }
    for (size_t i = 0; !scratch.failed && i < (size_t)triangles.count * 3; i++) {
        if (windings[i / 3] < 0 && sides[surface->island_of[triangles.indices[i]]] == (FORWARD | MIRRORED)) {
            triangles.indices[i] = twin_of(surface, triangles.indices[i], twins, twin_islands);
        }
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}

static void read_vertices(LodSurface *surface, Arena *arena) {
    // Each vertex may get a twin.
    const size_t room = (size_t)surface->vertex_count * 2;
    surface->patch_of = KILN_ALLOC(arena, uint32_t, room);
    surface->point_of = KILN_ALLOC(arena, uint32_t, room);
    surface->island_of = KILN_ALLOC(arena, uint32_t, room);
    surface->original_of = KILN_ALLOC(arena, uint32_t, room);
    surface->next_variant = KILN_ALLOC(arena, uint32_t, surface->vertex_count);
    surface->positions = KILN_ALLOC(arena, float, room * 3);
    surface->normals = KILN_ZEROED(arena, float, (size_t)surface->vertex_count * 3);
    for (uint32_t p = 0; !arena->failed && p < surface->soup.mesh->primitive_count; p++) {
        const Attributes attributes = surface->soup.mesh->primitives[p].attributes;
        kiln_patch_gather(&surface->soup, p, kiln_attribute(attributes, "POSITION"), surface->positions, 3, 3, arena);
        kiln_patch_gather(&surface->soup, p, kiln_attribute(attributes, "NORMAL"), surface->normals, 3, 3, arena);
        for (uint32_t i = 0, v = surface->soup.patches[p].first_vertex; i < surface->soup.patches[p].sources.count;
             i++, v++) {
            surface->patch_of[v] = p;
            surface->original_of[v] = v;
        }
    }
    for (size_t v = 0; !arena->failed && v < surface->vertex_count; v++) {
        kiln_box_include(&surface->bounds, kiln_vec3_load(surface->positions + v * 3));
    }
}

static bool is_flat(const LodSurface *surface, const uint32_t *indices) {
    const Vec3 normal = kiln_normalize(kiln_vec3_load(surface->normals + (size_t)indices[0] * 3));
    for (size_t c = 1; c < 3; c++) {
        if (kiln_dot(normal, kiln_normalize(kiln_vec3_load(surface->normals + (size_t)indices[c] * 3))) < 0.99999) {
            return false;
        }
    }
    // A quad that is not quite planar gives both its triangles one normal.
    return kiln_dot(normal, kiln_normalize(kiln_triangle_normal(surface->positions, indices))) > 0.9;
}

// A patch is faceted when nine tenths of its triangles are shaded flat.
static void find_faceted(const LodSurface *surface) {
    for (uint32_t p = 0; p < surface->soup.mesh->primitive_count; p++) {
        const size_t count = surface->soup.patches[p].triangle_count;
        size_t curved = 0;
        for (size_t t = 0; t < count && curved <= count / 10; t++) {
            curved += !is_flat(surface, surface->triangles.indices + (surface->soup.patches[p].first_triangle + t) * 3);
        }
        surface->is_faceted[p] = count && curved <= count / 10;
    }
}

// On a dense scan the normals only repeat what the positions say.
static bool normals_are_redundant(const LodSurface *surface) {
    enum {
        DENSE = 100000,
        SAMPLES = 4096,
    };
    const double cosine_of_30_degrees = 0.866;
    if (surface->triangles.count < DENSE) {
        return false;
    }
    uint32_t astray = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        const uint32_t *indices = surface->triangles.indices + i * surface->triangles.count / SAMPLES * 3;
        const Vec3 normal = kiln_vec3_load(surface->normals + (size_t)indices[i % 3] * 3);
        astray += kiln_dot(kiln_normalize(normal), kiln_normalize(kiln_triangle_normal(surface->positions, indices))) <
                  cosine_of_30_degrees;
    }
    return astray < SAMPLES / 20;
}

bool kiln_surface_build(const Document *document, const Mesh *mesh, VertexUse use, Arena *arena, LodSurface *surface) {
    const Soup soup = kiln_soup_build(document, mesh, arena);
    *surface = (LodSurface){.soup = soup,
                            .is_faceted = KILN_ZEROED(arena, bool, mesh->primitive_count),
                            .vertex_count = soup.vertex_count,
                            .triangles = soup.triangles,
                            .bounds = KILN_EMPTY_BOX};
    read_vertices(surface, arena);
    if (!arena->failed) {
        find_faceted(surface);
        surface->ignores_normals = use == VERTICES_SHARED && normals_are_redundant(surface);
        weld_surface(surface, arena);
    }
    if (!arena->failed && has_uvs(mesh)) {
        split_folds(surface, arena);
    }
    return !arena->failed;
}
