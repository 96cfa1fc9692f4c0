// Fits the materials of leaf cards to their bent normals.
#include "gltf/channels.h"
#include "bake/shade/plan.h"
#include "gltf/clone.h"
#include "gltf/json.h"

static bool is_bent_card(const ShadePlan *plan, uint32_t mesh_count, uint32_t mesh, uint32_t primitive) {
    return mesh < mesh_count && plan->targets[mesh][primitive].is_bent_card;
}

// For each material, whether anything but bent cards may be drawn with it.
static bool *find_shared_materials(const ShadePlan *plan, uint32_t mesh_count, Arena *arena) {
    const Document *document = plan->document;
    bool *is_shared = KILN_ZEROED(arena, bool, (size_t)document->materials.count + 1);
    for (uint32_t m = 0; is_shared && m < document->meshes.count; m++) {
        for (uint32_t p = 0; p < document->meshes.items[m].primitive_count; p++) {
            const Primitive *primitive = &document->meshes.items[m].primitives[p];
            const json_t *mappings = kiln_variant_mappings(primitive);
            for (size_t i = 0; i <= json_array_size(mappings); i++) {
                const uint32_t material = i ? kiln_json_index_or(json_array_get(mappings, i - 1), "material", KILN_NONE)
                                            : primitive->material;
                is_shared[KILN_MIN(material, document->materials.count)] |= !is_bent_card(plan, mesh_count, m, p);
            }
        }
    }
    return is_shared;
}

typedef struct Fitting {
    const ShadePlan *plan;
    uint32_t material_count;
    const bool *is_shared;
    bool *is_fitted;   // in place
    Followers *copies; // for each material
} Fitting;

// The cards' backs are triangles of their own. A bent normal stands for many leaves that face many ways, so it takes a
// wider highlight (Toksvig, "Mipmapping Normal Maps", 2005); a sharp one would turn part of a backlit crown white.
static void fit(const ShadePlan *plan, const MaterialView *view, json_t **material) {
    Storage *storage = plan->document->storage;
    const double kept = 1 - plan->settings->options.canopy;
    json_t *glossy = kiln_extension(*material, "KHR_materials_pbrSpecularGlossiness");
    json_t *rough = json_object_get(*material, "pbrMetallicRoughness");
    json_object_del(*material, "doubleSided");
    if (view->is_specular_glossiness && json_is_object(glossy)) {
        kiln_json_set(storage, &glossy, "glossinessFactor", json_real(view->glossiness * kept));
    } else if (view->roughness < 1 && json_is_object(rough)) {
        kiln_json_set(storage, &rough, "roughnessFactor", json_real(1 - (1 - view->roughness) * kept));
    }
}

// The material itself unless something else needs it as it is, and otherwise a copy.
static uint32_t fitted_material(const Fitting *fitting, uint32_t material) {
    if (material >= fitting->material_count || fitting->is_fitted[material]) {
        return material;
    }
    Document *document = fitting->plan->document;
    const MaterialView *view = &fitting->plan->materials.views[material];
    Object *own = &document->materials.items[material].object;
    Followers *copies = &fitting->copies[material];
    if (!fitting->is_shared[material] ||
        (!view->is_double_sided && view->roughness == 1 && !view->is_specular_glossiness)) {
        fit(fitting->plan, view, &own->rest);
        fitting->is_fitted[material] = true;
        return material;
    }
    if (copies->count == 0) {
        Plain copy = {KILN_NEW_OBJECT(own->name)};
        copy.object.rest = kiln_clone_json(document->storage, own->rest);
        fit(fitting->plan, view, &copy.object.rest);
        copies->items[copies->count++] = KILN_ADD(document, materials, copy);
    }
    return copies->items[0];
}

static void fit_primitive(const Fitting *fitting, Primitive *primitive) {
    const json_t *mappings = kiln_variant_mappings(primitive);
    primitive->material = fitted_material(fitting, primitive->material);
    for (size_t i = 0; i < json_array_size(mappings); i++) {
        json_t *mapping = json_array_get(mappings, i);
        const uint32_t own = kiln_json_index_or(mapping, "material", KILN_NONE);
        const uint32_t material = fitted_material(fitting, own);
        if (material != own) {
            kiln_json_set(fitting->plan->document->storage, &mapping, "material", json_integer(material));
        }
    }
}

void kiln_shade_fit_materials(ShadePlan *plan, uint32_t mesh_count) {
    Document *document = plan->document;
    const Arena *arena = kiln_document_arena(document);
    const Fitting fitting = {plan, document->materials.count, find_shared_materials(plan, mesh_count, &plan->scratch),
                             KILN_ZEROED(&plan->scratch, bool, document->materials.count),
                             KILN_ZEROED(&plan->scratch, Followers, document->materials.count)};
    for (uint32_t m = 0; !plan->scratch.failed && m < mesh_count; m++) {
        for (uint32_t p = 0; !arena->failed && p < document->meshes.items[m].primitive_count; p++) {
            if (is_bent_card(plan, mesh_count, m, p)) {
                fit_primitive(&fitting, &document->meshes.items[m].primitives[p]);
            }
        }
    }
    if (document->materials.count > fitting.material_count) {
        kiln_copy_channels(document, KIND_MATERIAL, fitting.copies, fitting.material_count, FOLLOW_ALL);
    }
}
