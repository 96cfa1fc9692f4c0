// Decoding a photograph takes far longer than simplifying a small mesh, and would only find detail everywhere. So an
// image is read only if its size promises that this is quick, and any other counts as detailed.
#include "bake/lod/texture_detail.h"

#include "bake/lod/plan.h"
#include "gltf/primitive.h"
#include "gltf/references.h"
#include "image/contrast.h"
#include "query/images.h"
#include "query/sampler.h"

#include <stdio.h>
#include <string.h>

static const float FLAT_FACTOR = 0.1F;
// Ranges of a channel, out of 255: the noise of compression, and what is plain to see.
static const float FLAT_CONTRAST = 4;
static const float STRONG_CONTRAST = 48;
// A collapse also moves the UVs of the triangles beyond a vertex's own.
static const float REACH = 1.5F;

// In rough nanoseconds, which are never measured, so that the choice depends on the input alone.
static const double BUDGET_PER_TRIANGLE = 100;
static const double FREE_COST = 2e6; // 512 by 512 texels that compress well
// An image with this many texels to a byte is mostly flat, as a palette is, and so repays a larger budget.
static const double PALETTE_TEXELS_PER_BYTE = 32;
static const double PALETTE_BUDGET_FACTOR = 10;

enum {
    MIN_DECODED_SIDE = 256 // of a JPEG that is decoded at a reduced size
};

typedef struct MaterialSlots {
    TextureSlot *items;
    uint32_t count;
    bool is_opaque_extended; // it may sample any set in ways that kiln does not know
    bool moves;              // a clip animates the transform of a texture
} MaterialSlots;

typedef struct DetailImage {
    double budget;
    double cost; // 0 until it is asked for
    bool is_wanted;
    const ContrastMap *map; // NULL if it counts as detailed everywhere
} DetailImage;

struct TextureDetail {
    const Document *document;
    MaterialSlots *materials;
    DetailImage *images;
};

// ---- What each material samples ----

typedef struct SlotReader {
    const Document *document;
    MaterialSlots *slots; // which are only counted until they have room
} SlotReader;

static uint32_t note_slot(void *context, const Reference *reference) {
    const SlotReader *reader = context;
    if (reference->kind == KIND_TEXTURE) {
        if (reader->slots->items) {
            reader->slots->items[reader->slots->count] = kiln_texture_slot(reader->document, reference->parent);
        }
        reader->slots->count++;
    }
    return reference->index;
}

static void read_material(const Document *document, uint32_t material, MaterialSlots *slots, Arena *arena) {
    SlotReader reader = {document, slots};
    kiln_visit_object_references(document, KIND_MATERIAL, material, note_slot, &reader);
    slots->items = KILN_ALLOC(arena, TextureSlot, slots->count);
    slots->count = 0;
    kiln_visit_object_references(document, KIND_MATERIAL, material, note_slot, &reader);
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(document->materials.items[material].object.rest, "extensions"), name, value) {
        slots->is_opaque_extended |= kiln_extension_class(name) == EXTENSION_OPAQUE;
    }
}

static void mark_moving(const TextureDetail *textures) {
    const Document *document = textures->document;
    for (uint32_t a = 0; a < document->animations.count; a++) {
        const Animation *animation = &document->animations.items[a];
        for (uint32_t c = 0; c < animation->channel_count; c++) {
            PointerTarget target;
            if (kiln_channel_pointer(&animation->channels[c], &target) && target.kind == KIND_MATERIAL &&
                target.index < document->materials.count && strstr(target.property, "/KHR_texture_transform/")) {
                textures->materials[target.index].moves = true;
            }
        }
    }
}

static const MaterialSlots *slots_of(const TextureDetail *textures, const Primitive *primitive, uint32_t choice) {
    static const MaterialSlots NONE;
    const uint32_t material = kiln_material_choice(primitive, choice);
    return material < textures->document->materials.count ? &textures->materials[material] : &NONE;
}

// Walks the slots of a primitive, under all its variants, that use one UV set.
typedef struct SlotWalk {
    const TextureDetail *textures;
    const Primitive *primitive;
    uint32_t uv_set;
    uint32_t choice;
    uint32_t next;
    bool is_unknown; // some material so far samples at places that the slots do not tell
} SlotWalk;

static SlotWalk walk_slots(const TextureDetail *textures, const Primitive *primitive, uint32_t uv_set) {
    return (SlotWalk){textures, primitive, .uv_set = uv_set};
}

static const TextureSlot *next_slot(SlotWalk *walk) {
    for (; walk->choice < kiln_material_choices(walk->primitive); walk->choice++, walk->next = 0) {
        const MaterialSlots *slots = slots_of(walk->textures, walk->primitive, walk->choice);
        walk->is_unknown |= slots->is_opaque_extended;
        while (walk->next < slots->count) {
            const TextureSlot *slot = &slots->items[walk->next++];
            if (slot->uv_set == walk->uv_set) {
                walk->is_unknown |= slots->moves || slot->image == KILN_NONE;
                return slot;
            }
        }
    }
    return NULL;
}

// ---- Choosing and reading images ----

// Call it once the budgets are complete.
static bool is_affordable(const TextureDetail *textures, uint32_t index) {
    DetailImage *image = &textures->images[index];
    if (image->cost == 0) {
        const Bytes file = textures->document->images.items[index].bytes;
        const ImageFormat format = kiln_image_format(file);
        const double per_texel = format == IMAGE_FORMAT_JPEG ? 1.5 : format == IMAGE_FORMAT_PNG ? 5 : 10;
        uint32_t width;
        uint32_t height;
        const bool is_readable = kiln_image_measure(file, &width, &height, &(Failure){0});
        const double texels = (double)width * height;
        image->cost = is_readable ? per_texel * texels + 10 * (double)file.size : INFINITY;
        image->budget *= texels >= PALETTE_TEXELS_PER_BYTE * (double)file.size ? PALETTE_BUDGET_FACTOR : 1;
    }
    return image->cost <= KILN_MAX(image->budget, FREE_COST);
}

// The images of a UV set share what its triangles allow.
static void add_budget(const TextureDetail *textures, const Primitive *primitive, uint32_t uv_set) {
    uint32_t count = 0;
    for (SlotWalk walk = walk_slots(textures, primitive, uv_set); next_slot(&walk);) {
        count++;
    }
    SlotWalk walk = walk_slots(textures, primitive, uv_set);
    for (const TextureSlot *slot; (slot = next_slot(&walk)) && !walk.is_unknown;) {
        textures->images[slot->image].budget +=
            BUDGET_PER_TRIANGLE * kiln_triangle_count(textures->document, primitive) / count;
    }
}

// One image that counts as detailed everywhere makes the others of its UV set irrelevant.
static void want_images(const TextureDetail *textures, const Primitive *primitive, uint32_t uv_set) {
    SlotWalk walk = walk_slots(textures, primitive, uv_set);
    for (const TextureSlot *slot; (slot = next_slot(&walk));) {
        if (walk.is_unknown || !is_affordable(textures, slot->image)) {
            return;
        }
    }
    SlotWalk again = walk_slots(textures, primitive, uv_set);
    for (const TextureSlot *slot; !walk.is_unknown && (slot = next_slot(&again));) {
        textures->images[slot->image].is_wanted = true;
    }
}

typedef void UvSetVisitor(const TextureDetail *textures, const Primitive *primitive, uint32_t uv_set);

static void visit_uv_sets(const LodPlan *plan, const TextureDetail *textures, UvSetVisitor *visit) {
    for (const MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        const Mesh *mesh = &plan->document->meshes.items[job->levels.mesh];
        for (const Primitive *primitive = mesh->primitives; primitive < mesh->primitives + mesh->primitive_count;
             primitive++) {
            for (uint32_t set = 0; kiln_attribute_of_set(primitive->attributes, "TEXCOORD", set) != KILN_NONE; set++) {
                visit(textures, primitive, set);
            }
        }
    }
}

// The passes that need an image report one that cannot be read.
static bool read_image(void *context, size_t index, Arena *results) {
    const TextureDetail *textures = context;
    Arena scratch = {0};
    Failure failure = {0};
    Bitmap bitmap;
    if (textures->images[index].is_wanted && kiln_decode_preview(textures->document->images.items[index].bytes,
                                                                 MIN_DECODED_SIDE, &scratch, &bitmap, &failure)) {
        textures->images[index].map = kiln_contrast_map(&bitmap, results);
    }
    return kiln_arena_finish(&scratch) && !failure.out_of_memory;
}

static size_t weigh(const void *context, size_t index) {
    const DetailImage *image = &((const TextureDetail *)context)->images[index];
    return image->is_wanted ? (size_t)(image->cost / 10) : 0;
}

bool kiln_lod_texture_detail_prepare(LodPlan *plan) {
    const Document *document = plan->document;
    Arena *arena = &plan->scratch;
    const TextureDetail empty = {document, KILN_ZEROED(arena, MaterialSlots, document->materials.count),
                                 KILN_ZEROED(arena, DetailImage, document->images.count)};
    TextureDetail *textures = KILN_COPY(arena, TextureDetail, &empty, 1);
    for (uint32_t m = 0; !arena->failed && m < document->materials.count; m++) {
        read_material(document, m, &textures->materials[m], arena);
    }
    if (arena->failed) {
        return false;
    }
    mark_moving(textures);
    visit_uv_sets(plan, textures, add_budget);
    visit_uv_sets(plan, textures, want_images);
    for (uint32_t i = 0; i < plan->job_count; i++) {
        plan->jobs[i].levels.context.textures = textures;
    }
    return kiln_work_run(
        plan->work, &(Jobs){document->images.count, read_image, textures, .weight = weigh, .stage = "images"}, arena);
}

// ---- The detail at each vertex ----

typedef enum Sampling {
    SAMPLING_NONE,
    SAMPLING_MAPPED, // every image has its map
    SAMPLING_DETAILED,
} Sampling;

static Sampling sampling_of(const Soup *soup, uint32_t patch, const TextureDetail *textures, uint32_t uv_set) {
    const Primitive *primitive = &soup->mesh->primitives[patch];
    if (!soup->patches[patch].sources.count ||
        kiln_attribute_of_set(primitive->attributes, "TEXCOORD", uv_set) == KILN_NONE) {
        return SAMPLING_NONE;
    }
    Sampling sampling = SAMPLING_NONE;
    SlotWalk walk = walk_slots(textures, primitive, uv_set);
    for (const TextureSlot *slot; (slot = next_slot(&walk)); sampling = SAMPLING_MAPPED) {
        if (walk.is_unknown || !textures->images[slot->image].map) {
            return SAMPLING_DETAILED;
        }
    }
    return walk.is_unknown ? SAMPLING_DETAILED : sampling;
}

bool kiln_lod_samples_uv_set(const LodSurface *surface, const TextureDetail *textures, uint32_t uv_set) {
    bool samples = false;
    for (uint32_t p = 0; !samples && p < surface->soup.mesh->primitive_count; p++) {
        samples = sampling_of(&surface->soup, p, textures, uv_set) != SAMPLING_NONE;
    }
    return samples;
}

// For each vertex, the most that its triangles span along either axis of the UVs.
static const float *measure_spans(const LodSurface *surface, const float *uvs, Arena *scratch) {
    const uint32_t count = surface->soup.vertex_count;
    float *spans = KILN_ZEROED(scratch, float, count);
    for (size_t t = 0; !scratch->failed && t < surface->triangles.count; t++) {
        size_t vertices[3];
        for (size_t c = 0; c < 3; c++) {
            const uint32_t vertex = surface->triangles.indices[t * 3 + c];
            vertices[c] = vertex < count ? vertex : surface->point_of[vertex];
        }
        float span = 0;
        for (size_t axis = 0; axis < 2; axis++) {
            const float a = uvs[vertices[0] * 2 + axis];
            const float b = uvs[vertices[1] * 2 + axis];
            const float c = uvs[vertices[2] * 2 + axis];
            span = KILN_MAX(KILN_MAX(a, KILN_MAX(b, c)) - KILN_MIN(a, KILN_MIN(b, c)), span);
        }
        for (size_t c = 0; c < 3; c++) {
            spans[vertices[c]] = KILN_MAX(span, spans[vertices[c]]);
        }
    }
    return spans;
}

static void raise_factors(const SoupPatch *patch, const TextureSlot *slot, const ContrastMap *map, const float *uvs,
                          const float *spans, float *factors) {
    const float(*rows)[3] = slot->transform;
    const float stretch = slot->is_transformed
                              ? KILN_MAX(fabsf(rows[0][0]) + fabsf(rows[0][1]), fabsf(rows[1][0]) + fabsf(rows[1][1]))
                              : 1;
    for (size_t v = patch->first_vertex; v < patch->first_vertex + patch->sources.count; v++) {
        if (factors[v] < 1) {
            float uv[] = {uvs[v * 2], uvs[v * 2 + 1]};
            if (slot->is_transformed) {
                kiln_slot_transform(slot, uvs + v * 2, uv);
            }
            const float contrast =
                kiln_contrast_at(map, uv, spans[v] * stretch * REACH, slot->sampler.wrap_s, slot->sampler.wrap_t);
            const float strength = (contrast - FLAT_CONTRAST) / (STRONG_CONTRAST - FLAT_CONTRAST);
            factors[v] = strength >= 1 ? 1 : KILN_MAX(FLAT_FACTOR + (1 - FLAT_FACTOR) * strength, factors[v]);
        }
    }
}

const float *kiln_lod_texture_detail(const LodSurface *surface, const TextureDetail *textures, uint32_t uv_set,
                                     Arena *arena) {
    const Soup *soup = &surface->soup;
    char attribute[24];
    snprintf(attribute, sizeof attribute, "TEXCOORD_%u", uv_set);
    Arena scratch = {0};
    float *factors = KILN_ALLOC(&scratch, float, soup->vertex_count);
    const float *uvs = NULL;
    const float *spans = NULL;
    bool is_all_detailed = true;
    for (uint32_t p = 0; !scratch.failed && p < soup->mesh->primitive_count; p++) {
        const SoupPatch *patch = &soup->patches[p];
        const Sampling sampling = sampling_of(soup, p, textures, uv_set);
        float *own = factors + patch->first_vertex;
        for (uint32_t i = 0; i < patch->sources.count; i++) {
            own[i] = sampling == SAMPLING_DETAILED ? 1 : FLAT_FACTOR;
        }
        if (sampling == SAMPLING_MAPPED && !uvs) {
            uvs = kiln_soup_gather(soup, attribute, 2, &scratch);
            spans = measure_spans(surface, uvs, &scratch);
        }
        SlotWalk walk = walk_slots(textures, &soup->mesh->primitives[p], uv_set);
        for (const TextureSlot *slot; sampling == SAMPLING_MAPPED && !scratch.failed && (slot = next_slot(&walk));) {
            raise_factors(patch, slot, textures->images[slot->image].map, uvs, spans, factors);
        }
        for (uint32_t i = 0; is_all_detailed && i < patch->sources.count; i++) {
            is_all_detailed = own[i] == 1;
        }
    }
    const float *result =
        is_all_detailed || scratch.failed ? NULL : KILN_COPY(arena, float, factors, soup->vertex_count);
    arena->failed |= !kiln_arena_finish(&scratch);
    return result;
}
