// Decides what each attribute is to become, and lists each distinct request once.
#include "bake/quantize/plan.h"
#include "base/hash.h"
#include "gltf/json.h"
#include "gltf/primitive.h"
#include "gltf/references.h"
#include "query/materials.h"

#include <string.h>

enum {
    MIN_UNSAMPLED_BITS = 14, // an eighth of a texel in a lightmap of 4096
    BITS_IN_TEXEL = 8,       // of a lightmap that kiln made
    SAMPLED_SETS = 8,        // the last stands for all further ones
    USUAL_TEXELS = 1024,     // across the texture that --uv-bits suits; a larger one takes more bits
    MAX_PALETTE_SIDE = 64,   // a texture this narrow may hold a colour in each texel
    PALETTE_PRECISION = 64,  // times the usual, so that no neighbouring colour is blended in
    GLOSSY_BITS = 2,         // more for the normals of a surface that mirrors
};

// Below this, the lobe of a highlight is under twice as wide as the error of 8-bit normals turns a reflection.
static const float GLOSSY_ROUGHNESS = 0.25F;

// What materials ask of the attributes under them.
typedef struct Sampling {
    double texels[SAMPLED_SETS];   // for each UV set, the most that lie across one unit; zero when no texture reads it
    bool is_nearest[SAMPLED_SETS]; // whether a texture shows the edges of its texels
    bool is_glossy;
} Sampling;

typedef struct Listing {
    QuantizePlan *plan;
    IndexSet distinct;
    Sampling *of_material;
    Sampling of_mesh;
    uint32_t weight_bits;
    uint32_t lightmap_bits; // 0 without a lightmap
} Listing;

static double texels_across(QuantizePlan *plan, uint32_t image) {
    uint32_t width, height;
    Failure failure = {0};
    if (image == KILN_NONE ||
        !kiln_image_measure(plan->document->images.items[image].bytes, &width, &height, &failure)) {
        plan->scratch.failed |= failure.out_of_memory;
        return USUAL_TEXELS;
    }
    const double precision = KILN_MIN(width, height) <= MAX_PALETTE_SIDE ? PALETTE_PRECISION : 1;
    return KILN_MAX(KILN_MAX(width, height) * precision, USUAL_TEXELS);
}

static uint32_t note_texture(void *context, const Reference *reference) {
    const Listing *listing = context;
    if (reference->kind == KIND_TEXTURE) {
        Sampling *sampling = &listing->of_material[reference->holder_index];
        const TextureSlot slot = kiln_texture_slot(listing->plan->document, reference->parent);
        const uint32_t set = KILN_MIN(slot.uv_set, SAMPLED_SETS - 1);
        double tiling = 1;
        for (size_t axis = 0; slot.is_transformed && axis < 2; axis++) {
            tiling = fmax(kiln_length((Vec3){slot.transform[0][axis], slot.transform[1][axis], 0}), tiling);
        }
        sampling->texels[set] = fmax(tiling * texels_across(listing->plan, slot.image), sampling->texels[set]);
        sampling->is_nearest[set] |= slot.sampler.magnifies_nearest;
    }
    return reference->index;
}

static bool is_glossy(const Document *document, uint32_t material) {
    const MaterialView view = kiln_material_view(document, material);
    return !view.is_unlit &&
           (view.roughness < GLOSSY_ROUGHNESS || (view.clearcoat > 0 && view.clearcoat_roughness < GLOSSY_ROUGHNESS));
}

static uint32_t note_material(void *context, const Reference *reference) {
    Listing *listing = context;
    for (size_t set = 0; reference->kind == KIND_MATERIAL && set < SAMPLED_SETS; set++) {
        const Sampling *own = &listing->of_material[reference->index];
        listing->of_mesh.texels[set] = KILN_MAX(own->texels[set], listing->of_mesh.texels[set]);
        listing->of_mesh.is_nearest[set] |= own->is_nearest[set];
    }
    return reference->index;
}

static uint32_t normal_bits(const Listing *listing, const Primitive *primitive, const char *name) {
    const bool mirrors = primitive->material != KILN_NONE && listing->of_material[primitive->material].is_glossy &&
                         strcmp(name, "NORMAL") == 0;
    const uint32_t bits = listing->plan->settings->normal_bits + (mirrors ? GLOSSY_BITS : 0);
    return KILN_MIN(bits, 16);
}

static void request_uvs(const Listing *listing, const Primitive *primitive, const char *name, StreamRequest *request) {
    const uint32_t second = kiln_attribute(primitive->attributes, "TEXCOORD_1");
    if (listing->lightmap_bits && request->accessor == second) {
        request->role = STREAM_LIGHTMAP;
        request->detail = listing->lightmap_bits;
        return;
    }
    const char *digits = name + strlen("TEXCOORD_");
    const uint32_t set = kiln_is_digit(digits[0]) && !digits[1] ? (uint32_t)(digits[0] - '0') : SAMPLED_SETS;
    const double texels = listing->of_mesh.texels[KILN_MIN(set, SAMPLED_SETS - 1)];
    uint32_t bits = listing->plan->settings->uv_bits;
    while (bits < MAX_UV_BITS && texels / USUAL_TEXELS >= 2U << (bits - listing->plan->settings->uv_bits)) {
        bits++;
    }
    // A second set that no texture reads is for an engine's lightmap.
    const bool is_unsampled = set == 1 && texels == 0;
    request->role = listing->of_mesh.is_nearest[KILN_MIN(set, SAMPLED_SETS - 1)] ? STREAM_EXACT_UV : STREAM_UV;
    request->detail = is_unsampled ? KILN_MAX(bits, MIN_UNSAMPLED_BITS) : bits;
}

static void request_influences(const Listing *listing, uint32_t mesh, const Primitive *primitive, StreamRole role,
                               StreamRequest *request) {
    const Document *document = listing->plan->document;
    bool has_floats = false;
    request->weight_bits = listing->weight_bits;
    request->skin = listing->plan->skin_of[mesh];
    for (uint32_t set = 0;; set++) {
        const uint32_t weights = kiln_attribute_of_set(primitive->attributes, "WEIGHTS", set);
        if (weights == KILN_NONE) {
            break;
        }
        if (set == MAX_WEIGHT_SETS || document->accessors.items[weights].format.shape != SHAPE_VEC4) {
            request->role = STREAM_NONE;
            return;
        }
        has_floats |= document->accessors.items[weights].format.component == COMPONENT_F32;
        request->joints[set] = kiln_attribute_of_set(primitive->attributes, "JOINTS", set);
        request->weights[request->set_count++] = weights;
        if (request->accessor == (role == STREAM_WEIGHTS ? weights : request->joints[set])) {
            request->role = role;
            request->detail = set;
        }
    }
    request->set_count = has_floats ? request->set_count : 0;
    request->role = has_floats || role == STREAM_JOINTS ? request->role : STREAM_NONE;
}

static StreamRequest request_for(const Listing *listing, uint32_t mesh, const Primitive *primitive,
                                 const Attribute *attribute, bool is_target) {
    const QuantizePlan *plan = listing->plan;
    const Format format = plan->document->accessors.items[attribute->accessor].format;
    const char *name = attribute->name;
    const bool is_float = format.component == COMPONENT_F32;
    const bool is_vector = format.shape == SHAPE_VEC3 || format.shape == SHAPE_VEC4;
    StreamRequest request = {.accessor = attribute->accessor};
    if (strcmp(name, "POSITION") == 0 && format.shape == SHAPE_VEC3) {
        request.detail = kiln_quantize_positions_of(plan->document, primitive);
        request.role = request.detail == KILN_NONE ? STREAM_NONE : is_target ? STREAM_POSITION_DELTA : STREAM_POSITION;
        request.group = plan->group_of[mesh];
    } else if (is_float && is_vector && (strcmp(name, "NORMAL") == 0 || strcmp(name, "TANGENT") == 0)) {
        request.role = is_target ? STREAM_NORMAL_DELTA : STREAM_NORMAL;
        request.detail = normal_bits(listing, primitive, name);
    } else if (is_target) {
        request.role = STREAM_NONE;
    } else if (is_float && format.shape == SHAPE_VEC2 && kiln_text_starts(name, "TEXCOORD_")) {
        request_uvs(listing, primitive, name, &request);
    } else if (is_float && is_vector && strcmp(name, "COLOR_0") == 0) {
        request.role = kiln_own_extra(primitive->rest, "ao") ? STREAM_NONE : STREAM_COLOR;
    } else if (kiln_text_starts(name, "WEIGHTS_")) {
        request_influences(listing, mesh, primitive, STREAM_WEIGHTS, &request);
    } else if (!is_float && format.shape == SHAPE_VEC4 && kiln_text_starts(name, "JOINTS_")) {
        request_influences(listing, mesh, primitive, STREAM_JOINTS, &request);
    }
    return request;
}

static bool same_request(const void *context, uint32_t a, uint32_t b) {
    const Stream *streams = context;
    return memcmp(&streams[a].request, &streams[b].request, sizeof(StreamRequest)) == 0;
}

static void list_primitive(Listing *listing, uint32_t mesh, const Primitive *primitive) {
    QuantizePlan *plan = listing->plan;
    for (uint32_t set = 0; set <= primitive->target_count; set++) {
        const Attributes attributes = set ? primitive->targets[set - 1] : primitive->attributes;
        for (Attribute *attribute = attributes.items; attribute < attributes.items + attributes.count; attribute++) {
            const StreamRequest request = request_for(listing, mesh, primitive, attribute, set > 0);
            if (request.role != STREAM_NONE) {
                plan->streams[plan->stream_count] = (Stream){request, primitive, .added = KILN_NONE};
                const uint32_t stream =
                    kiln_index_set_intern(&listing->distinct, plan->stream_count,
                                          kiln_hash(&request, sizeof request, 0), same_request, plan->streams);
                plan->stream_count += stream == plan->stream_count;
                plan->uses[plan->use_count++] = (StreamUse){mesh, stream, attribute};
            }
        }
    }
}

static uint32_t lightmap_bits(const Document *document) {
    const uint32_t size = kiln_json_index_or(kiln_own_extra(document->rest, "lightmap"), "size", 0);
    uint32_t bits = BITS_IN_TEXEL;
    while (bits < MAX_UV_BITS && 1U << (bits - BITS_IN_TEXEL) < size) {
        bits++;
    }
    return size ? bits : 0;
}

bool kiln_quantize_list_streams(QuantizePlan *plan) {
    const Document *document = plan->document;
    uint32_t room = 0;
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        for (uint32_t p = 0; p < document->meshes.items[m].primitive_count; p++) {
            room += kiln_stream_count(&document->meshes.items[m].primitives[p]);
        }
    }
    Listing listing = {plan, kiln_index_set_create(&plan->scratch, room),
                       KILN_ZEROED(&plan->scratch, Sampling, document->materials.count),
                       .weight_bits = kiln_quantize_weight_bits(plan), .lightmap_bits = lightmap_bits(document)};
    plan->streams = KILN_ALLOC(&plan->scratch, Stream, room);
    plan->uses = KILN_ALLOC(&plan->scratch, StreamUse, room);
    if (plan->scratch.failed) {
        return false;
    }
    for (uint32_t m = 0; m < document->materials.count; m++) {
        kiln_visit_object_references(document, KIND_MATERIAL, m, note_texture, &listing);
        listing.of_material[m].is_glossy = is_glossy(document, m);
    }
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        if (plan->is_skipped[m]) {
            continue;
        }
        listing.of_mesh = (Sampling){0};
        kiln_visit_object_references(document, KIND_MESH, m, note_material, &listing);
        for (uint32_t p = 0; p < document->meshes.items[m].primitive_count; p++) {
            list_primitive(&listing, m, &document->meshes.items[m].primitives[p]);
        }
    }
    return !plan->scratch.failed;
}
