// Gives each draw a mesh with its lightmap UVs, and records the atlases.
#include "bake/lightmap/atlas.h"
#include "bake/lightmap/plan.h"
#include "gltf/channels.h"
#include "gltf/clone.h"
#include "gltf/json.h"
#include "gltf/primitive.h"

// All instances of a shape share everything but their UVs.
static void add_shared_accessors(Document *document, SplitPrimitive *split, uint32_t stream_count) {
    split->added = KILN_ALLOC(kiln_document_arena(document), uint32_t, stream_count + 1);
    for (uint32_t i = 0; split->added && i <= stream_count; i++) {
        split->added[i] = KILN_ADD(document, accessors, i < stream_count ? split->streams[i] : split->indices);
    }
}

static void fill_primitive(Document *document, Primitive *primitive, SplitPrimitive *split, const float *uvs) {
    Arena *arena = kiln_document_arena(document);
    const uint32_t stream_count = kiln_stream_count(primitive);
    if (!split->added) {
        add_shared_accessors(document, split, stream_count);
    }
    if (arena->failed) {
        return;
    }
    kiln_set_streams(primitive, split->added);
    primitive->indices = split->added[stream_count];
    primitive->mode = MODE_TRIANGLES;
    const Accessor lightmap = kiln_accessor_over(KILN_FLOATS(SHAPE_VEC2), split->split.sources.count, uvs);
    const uint32_t added = KILN_ADD(document, accessors, lightmap);
    if (kiln_attribute(primitive->attributes, "TEXCOORD_0") == KILN_NONE) {
        kiln_attribute_set(&primitive->attributes, "TEXCOORD_0", added, arena);
    }
    kiln_attribute_set(&primitive->attributes, "TEXCOORD_1", added, arena);
    // A morph of the old set would move the new one. It is zeroed, as a target may not be left empty.
    for (uint32_t t = 0; t < primitive->target_count; t++) {
        if (kiln_attribute(primitive->targets[t], "TEXCOORD_1") != KILN_NONE) {
            const Accessor still = kiln_accessor_over(lightmap.format, lightmap.count,
                                                      KILN_ZEROED(arena, float, (size_t)lightmap.count * 2));
            kiln_attribute_set(&primitive->targets[t], "TEXCOORD_1", KILN_ADD(document, accessors, still), arena);
        }
    }
}

// `is_taken` says whether another draw keeps the mesh's index, so that this one needs a copy.
static void commit_draw(const LightmapPlan *plan, const LightmapDraw *draw, const Mesh *original, bool *is_taken) {
    Document *document = plan->document;
    Mesh mesh = kiln_clone_mesh(document->storage, original);
    // The record of an earlier bake describes the UVs that are being replaced.
    kiln_own_extra_remove(mesh.object.rest, "lightmap");
    for (uint32_t p = 0; !kiln_document_arena(document)->failed && p < mesh.primitive_count; p++) {
        SplitPrimitive *split = &plan->shapes[draw->shape].primitives[p];
        if (split->streams) {
            fill_primitive(document, &mesh.primitives[p], split, draw->uvs[p]);
        }
    }
    if (*is_taken) {
        mesh.object.origin = KILN_NONE;
        *draw->slot = KILN_ADD(document, meshes, mesh);
    } else {
        document->meshes.items[draw->mesh] = mesh;
        *is_taken = true;
    }
}

static AtlasFigures figures_of(const LightmapPlan *plan, const AtlasPage *page, const Mesh *originals,
                               AtlasFigures *total) {
    size_t before = 0;
    size_t after = 0;
    for (uint32_t i = 0; i < page->input.instance_count; i++) {
        const StretchedMesh *shape = &plan->shapes[plan->draws[page->draws[i]].shape];
        before += shape->soup.vertex_count;
        for (uint32_t p = 0; p < originals[shape->mesh].primitive_count; p++) {
            after += shape->primitives[p].split.sources.count;
        }
    }
    AtlasFigures figures = {0};
    kiln_figures_add(&figures, &page->atlas, before, after);
    kiln_figures_add(total, &page->atlas, before, after);
    return figures;
}

// An engine that lights each mesh alone needs the atlas's size on a lower level too.
static void record_lower_levels(const LightmapPlan *plan) {
    Document *document = plan->document;
    for (const LightmapDraw *draw = plan->draws; draw < plan->draws + plan->draw_count; draw++) {
        if (draw->role == DRAW_PROJECTED) {
            const Atlas *atlas = &plan->pages[draw->page].atlas;
            kiln_own_extra_set(document->storage, &document->meshes.items[*draw->slot].object.rest, "lightmap",
                               json_pack("{sI}", "size", (json_int_t)atlas->size));
        }
    }
}

static void record(const LightmapPlan *plan, const Mesh *originals) {
    Document *document = plan->document;
    AtlasFigures total = {0};
    for (const AtlasPage *page = plan->pages; page < plan->pages + plan->page_count; page++) {
        const AtlasFigures figures = figures_of(plan, page, originals, &total);
        const LightmapDraw *draw = &plan->draws[page->draws[0]];
        if (plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH) {
            kiln_figures_report_mesh(plan->work->report, kiln_place(document, KIND_MESH, draw->mesh), &figures);
            kiln_own_extra_set(document->storage, &document->meshes.items[*draw->slot].object.rest, "lightmap",
                               kiln_figures_json(&figures));
        }
    }
    if (plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH) {
        record_lower_levels(plan);
    }
    kiln_figures_report(plan->work->report, &total);
    json_t *note = kiln_figures_json(&total);
    // The digest is filled in once the later passes have run.
    kiln_document_arena(document)->failed |=
        json_object_update(note, plan->request) != 0 || json_object_set_new(note, "digest", json_string("")) != 0;
    kiln_own_extra_set(document->storage, &document->rest, "lightmap", note);
}

bool kiln_lightmap_commit(LightmapPlan *plan) {
    Document *document = plan->document;
    const Arena *arena = kiln_document_arena(document);
    const Mesh *originals = KILN_COPY(&plan->scratch, Mesh, document->meshes.items, document->meshes.count);
    bool *is_taken = KILN_ZEROED(&plan->scratch, bool, document->meshes.count);
    uint32_t *copied = kiln_unset_indices(&plan->scratch, (size_t)document->meshes.count + plan->draw_count);
    const uint32_t mesh_count = document->meshes.count;
    if (!originals || !is_taken || !copied) {
        return false;
    }
    for (const LightmapDraw *draw = plan->draws; draw < plan->draws + plan->draw_count; draw++) {
        is_taken[draw->mesh] |= draw->role == DRAW_SKIPPED;
    }
    for (const LightmapDraw *draw = plan->draws; !arena->failed && draw < plan->draws + plan->draw_count; draw++) {
        if (draw->role == DRAW_REPEATED) {
            *draw->slot = *plan->draws[draw->same_as].slot;
        } else if (draw->role != DRAW_SKIPPED) {
            copied[document->meshes.count] = is_taken[draw->mesh] ? draw->mesh : KILN_NONE;
            commit_draw(plan, draw, &originals[draw->mesh], &is_taken[draw->mesh]);
        }
    }
    // An animation pointer to a mesh's weights moved every node that drew it, so each copy gets a channel of its own.
    const Buckets copies = kiln_buckets_create(&plan->scratch, copied, document->meshes.count, mesh_count);
    if (plan->scratch.failed) {
        return false;
    }
    kiln_copy_mesh_channels(document, &copies, mesh_count);
    if (!arena->failed) {
        record(plan, originals);
    }
    return !arena->failed;
}
