// Decides what each attribute is to become, and lists each distinct request once.
#include "base/hash.h"
#include "gltf/json.h"
#include "gltf/primitive.h"
#include "gltf/references.h"
#include "passes/quantize/plan.h"

#include <string.h>

enum {
    LEAST_UNSAMPLED_BITS = 14, // an eighth of a texel in a lightmap of 4096
    BITS_IN_TEXEL = 8,         // of a lightmap that kiln made
    SAMPLED_SETS = 8,          // the last stands for all further ones
};

// For each UV set, the most that a texture repeats across it; zero when none reads it.
typedef struct Sampling {
    double tiling[SAMPLED_SETS];
} Sampling;

typedef struct Listing {
    QuantizePlan *plan;
    IndexSet distinct;
    Sampling *of_material;
    Sampling of_mesh;
    uint32_t lightmap_bits; // 0 without a lightmap
} Listing;

static uint32_t note_texture(void *context, const Reference *reference) {
    if (reference->kind == KIND_TEXTURE) {
        Sampling *sampling = context;
        const json_t *transform = kiln_extension(reference->parent, "KHR_texture_transform");
        const uint32_t set =
            kiln_json_index_or(transform, "texCoord", kiln_json_index_or(reference->parent, "texCoord", 0));
        double *tiling = &sampling->tiling[KILN_MIN(set, SAMPLED_SETS - 1)];
        for (size_t axis = 0; axis < 2; axis++) {
            const double scale = fabs(json_number_value(json_array_get(json_object_get(transform, "scale"), axis)));
            *tiling = KILN_MAX(KILN_MAX(scale, 1), *tiling);
        }
    }
    return reference->index;
}

static uint32_t note_material(void *context, const Reference *reference) {
    Listing *listing = context;
    for (size_t set = 0; reference->kind == KIND_MATERIAL && set < SAMPLED_SETS; set++) {
        const double tiling = listing->of_material[reference->index].tiling[set];
        listing->of_mesh.tiling[set] = KILN_MAX(tiling, listing->of_mesh.tiling[set]);
    }
    return reference->index;
}

static void request_uvs(const Listing *listing, const Primitive *primitive, const char *name, StreamRequest *request) {
    const uint32_t second = kiln_attribute(primitive->attributes, "TEXCOORD_1");
    if (listing->lightmap_bits && request->accessor == second) {
        request->role = ROLE_LIGHTMAP;
        request->detail = listing->lightmap_bits;
        return;
    }
    const char *digits = name + strlen("TEXCOORD_");
    const uint32_t set = kiln_is_digit(digits[0]) && !digits[1] ? (uint32_t)(digits[0] - '0') : SAMPLED_SETS;
    const double tiling = listing->of_mesh.tiling[KILN_MIN(set, SAMPLED_SETS - 1)];
    uint32_t bits = listing->plan->settings->uv_bits;
    while (bits < MOST_UV_BITS && tiling >= 2U << (bits - listing->plan->settings->uv_bits)) {
        bits++;
    }
    // A second set that no texture reads is for an engine's lightmap.
    const bool is_unsampled = set == 1 && tiling == 0;
    request->role = ROLE_UV;
    request->detail = is_unsampled ? KILN_MAX(bits, LEAST_UNSAMPLED_BITS) : bits;
}

static void request_influences(const Document *document, const Primitive *primitive, Role role,
                               StreamRequest *request) {
    bool has_floats = false;
    for (uint32_t set = 0;; set++) {
        const uint32_t weights = kiln_attribute_of_set(primitive->attributes, "WEIGHTS", set);
        if (weights == KILN_NONE) {
            break;
        }
        if (set == MOST_WEIGHT_SETS || document->accessors.items[weights].format.shape != SHAPE_VEC4) {
            request->role = ROLE_NONE;
            return;
        }
        has_floats |= document->accessors.items[weights].format.component == COMPONENT_F32;
        request->weights[request->set_count++] = weights;
        if (request->accessor ==
            (role == ROLE_WEIGHTS ? weights : kiln_attribute_of_set(primitive->attributes, "JOINTS", set))) {
            request->role = role;
            request->detail = set;
        }
    }
    request->set_count = has_floats ? request->set_count : 0;
    request->role = has_floats || role == ROLE_JOINTS ? request->role : ROLE_NONE;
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
        request.role = is_target ? ROLE_POSITION_DELTA : ROLE_POSITION;
        request.detail = plan->family_of[mesh];
    } else if (is_float && is_vector && (strcmp(name, "NORMAL") == 0 || strcmp(name, "TANGENT") == 0)) {
        request.role = is_target ? ROLE_NORMAL_DELTA : ROLE_NORMAL;
    } else if (is_target) {
        request.role = ROLE_NONE;
    } else if (is_float && format.shape == SHAPE_VEC2 && kiln_text_starts(name, "TEXCOORD_")) {
        request_uvs(listing, primitive, name, &request);
    } else if (is_float && is_vector && strcmp(name, "COLOR_0") == 0) {
        request.role = kiln_own_extra(primitive->rest, "ao") ? ROLE_NONE : ROLE_COLOR;
    } else if (kiln_text_starts(name, "WEIGHTS_")) {
        request_influences(plan->document, primitive, ROLE_WEIGHTS, &request);
    } else if (!is_float && format.shape == SHAPE_VEC4 && kiln_text_starts(name, "JOINTS_")) {
        request_influences(plan->document, primitive, ROLE_JOINTS, &request);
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
            if (request.role != ROLE_NONE) {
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
    while (bits < MOST_UV_BITS && 1U << (bits - BITS_IN_TEXEL) < size) {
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
                       .lightmap_bits = lightmap_bits(document)};
    plan->streams = KILN_ALLOC(&plan->scratch, Stream, room);
    plan->uses = KILN_ALLOC(&plan->scratch, StreamUse, room);
    if (plan->scratch.failed) {
        return false;
    }
    for (uint32_t m = 0; m < document->materials.count; m++) {
        kiln_visit_object_references(document, KIND_MATERIAL, m, note_texture, &listing.of_material[m]);
    }
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        listing.of_mesh = (Sampling){0};
        kiln_visit_object_references(document, KIND_MESH, m, note_material, &listing);
        for (uint32_t p = 0; !plan->is_left[m] && p < document->meshes.items[m].primitive_count; p++) {
            list_primitive(&listing, m, &document->meshes.items[m].primitives[p]);
        }
    }
    return true;
}
