// Meshes, materials and images.
#include "gltf/references.h"
#include "inspect/info/info.h"
#include "query/image_facts.h"
#include "query/materials.h"
#include "query/scene.h"
#include "query/scene_stats.h"

#include <string.h>

typedef struct MeshUse {
    uint64_t instances;
    uint32_t level; // the finest that shows it; KILN_NONE outside any chain
} MeshUse;

static const MeshUse *find_mesh_uses(const InfoSubject *subject) {
    const Document *document = subject->document;
    MeshUse *uses = KILN_ALLOC(subject->arena, MeshUse, document->meshes.count);
    const ChainLink *links = subject->scene.chains;
    if (!uses) {
        return NULL;
    }
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        uses[m] = (MeshUse){0, KILN_NONE};
    }
    for (uint32_t n = 0; n < document->nodes.count; n++) {
        const Node *node = &document->nodes.items[n];
        if (node->mesh != KILN_NONE) {
            MeshUse *use = &uses[node->mesh];
            use->instances += kiln_instance_count(document, node);
            use->level = links[n].head == KILN_NONE ? use->level : KILN_MIN(use->level, links[n].level);
        }
    }
    return uses;
}

void kiln_describe_meshes(const InfoSubject *subject) {
    static const TableShape GEOMETRY = {
        "geometry",
        false,
        {"mesh", "name", "level", "primitives", "triangles", "vertices", "morphTargets", "placements", "attributes"}};
    const MeshUse *uses = find_mesh_uses(subject);
    for (uint32_t m = 0; uses && m < subject->document->meshes.count; m++) {
        const Mesh *mesh = &subject->document->meshes.items[m];
        const SceneStats stats = kiln_scene_stats_of_mesh(subject->document, mesh);
        Words attributes = {0};
        uint32_t targets = 0;
        for (const Primitive *part = mesh->primitives; part < mesh->primitives + mesh->primitive_count; part++) {
            targets = KILN_MAX(targets, part->target_count);
            for (uint32_t a = 0; a < part->attributes.count; a++) {
                kiln_words_add(&attributes, part->attributes.items[a].name);
            }
        }
        kiln_report_add_row(subject->report, &GEOMETRY,
                            (const Cell[]){KILN_NUMBER(m), KILN_TEXT(mesh->object.name), kiln_index_cell(uses[m].level),
                                           KILN_NUMBER(mesh->primitive_count), KILN_NUMBER(stats.triangles),
                                           KILN_NUMBER(stats.vertices), KILN_NUMBER(targets),
                                           KILN_NUMBER(uses[m].instances),
                                           kiln_words_cell(&attributes, subject->arena)});
    }
}

// "pbrMetallicRoughness/baseColorTexture/index" is "baseColor".
static const char *role_of(const ReferencePath *path, Arena *arena) {
    const char *end = strstr(path->path, "Texture/index");
    const char *start = end;
    while (start && start > path->path && start[-1] != '/') {
        start--;
    }
    return start ? kiln_arena_text(arena, start, (size_t)(end - start)) : NULL;
}

typedef struct SlotWords {
    const InfoSubject *subject;
    Words *words;
    bool by_image; // or else all in the first
} SlotWords;

static uint32_t note_role(void *context, const Reference *reference) {
    const SlotWords *roles = context;
    if (reference->kind != KIND_TEXTURE || !reference->path) {
        return reference->index;
    }
    const Texture *texture = &roles->subject->document->textures.items[reference->index];
    const uint32_t shown = roles->by_image ? kiln_shown_image(texture) : 0;
    if (shown != KILN_NONE) {
        kiln_words_add(&roles->words[shown], role_of(reference->path, roles->subject->arena));
    }
    if (roles->by_image && texture->source != KILN_NONE && texture->source != shown) {
        kiln_words_add(&roles->words[texture->source], "fallback");
    }
    return reference->index;
}

static uint32_t count_material_use(void *context, const Reference *reference) {
    if (reference->kind == KIND_MATERIAL) {
        ((uint32_t *)context)[reference->index]++;
    }
    return reference->index;
}

void kiln_describe_materials(const InfoSubject *subject) {
    static const TableShape MATERIALS = {
        "materials", false, {"material", "name", "alphaMode", "doubleSided", "uses", "textures", "extensions"}};
    static const char *const MODES[] = {[ALPHA_OPAQUE] = "OPAQUE", [ALPHA_MASK] = "MASK", [ALPHA_BLEND] = "BLEND"};
    const Document *document = subject->document;
    uint32_t *uses = KILN_ZEROED(subject->arena, uint32_t, document->materials.count);
    for (uint32_t m = 0; uses && m < document->meshes.count; m++) {
        kiln_visit_object_references(document, KIND_MESH, m, count_material_use, uses);
    }
    for (uint32_t m = 0; uses && m < document->materials.count; m++) {
        const Object *material = &document->materials.items[m].object;
        const MaterialView view = kiln_material_view(document, m);
        Words roles = {0};
        Words extensions = {0};
        kiln_visit_object_references(document, KIND_MATERIAL, m, note_role, &(SlotWords){subject, &roles, false});
        json_t *all = json_object_get(material->rest, "extensions");
        for (void *at = json_object_iter(all); at; at = json_object_iter_next(all, at)) {
            kiln_words_add(&extensions, json_object_iter_key(at));
        }
        kiln_report_add_row(subject->report, &MATERIALS,
                            (const Cell[]){KILN_NUMBER(m), KILN_TEXT(material->name), KILN_TEXT(MODES[view.alpha_mode]),
                                           KILN_NUMBER(view.is_double_sided), KILN_NUMBER(uses[m]),
                                           kiln_words_cell(&roles, subject->arena),
                                           kiln_words_cell(&extensions, subject->arena)});
    }
}

static Cell if_known(uint64_t number) {
    return number ? KILN_NUMBER(number) : KILN_TEXT(NULL);
}

void kiln_describe_images(const InfoSubject *subject) {
    static const TableShape IMAGES = {
        "images", false, {"image", "name", "format", "width", "height", "mipLevels", "bytes", "gpuBytes", "roles"}};
    const Document *document = subject->document;
    SlotWords roles = {subject, KILN_ZEROED(subject->arena, Words, document->images.count), true};
    for (uint32_t m = 0; roles.words && m < document->materials.count; m++) {
        kiln_visit_object_references(document, KIND_MATERIAL, m, note_role, &roles);
    }
    for (uint32_t i = 0; roles.words && i < document->images.count; i++) {
        const Image *image = &document->images.items[i];
        const ImageFacts facts = kiln_image_facts(image->bytes);
        kiln_report_add_row(subject->report, &IMAGES,
                            (const Cell[]){KILN_NUMBER(i), KILN_TEXT(image->object.name), KILN_TEXT(facts.format),
                                           if_known(facts.width), if_known(facts.height), if_known(facts.mip_levels),
                                           KILN_NUMBER(image->bytes.size), if_known(facts.gpu_bytes),
                                           kiln_words_cell(&roles.words[i], subject->arena)});
    }
}
