// Vertices in fewer bits, by KHR_mesh_quantization.
#include "bake/passes.h"
#include "bake/quantize/plan.h"
#include "gltf/extensions.h"
#include "query/quantize_record.h"

static const TableShape MESHES = {
    "quantized", false, {"mesh", "name", "positions", "bits", "error", "normalError", "uvError", "weightError"}};

static size_t weigh_group(const void *context, size_t index) {
    return ((const QuantizePlan *)context)->groups[index].vertex_count;
}

static size_t weigh_stream(const void *context, size_t index) {
    const QuantizePlan *plan = context;
    return plan->document->accessors.items[plan->streams[index].request.accessor].count;
}

// Core glTF has integer UVs, colours, weights and joints already.
static bool needs_extension(const Stream *stream) {
    const StreamRole role = stream->request.role;
    return stream->result->format.component != COMPONENT_F32 && (role == STREAM_NORMAL || role == STREAM_NORMAL_DELTA);
}

static bool commit(QuantizePlan *plan) {
    Document *document = plan->document;
    bool declares = false;
    for (Stream *stream = plan->streams; stream < plan->streams + plan->stream_count; stream++) {
        if (stream->result) {
            stream->added = KILN_ADD(document, accessors, *stream->result);
            declares |= needs_extension(stream);
        }
    }
    for (const StreamUse *use = plan->uses; use < plan->uses + plan->use_count; use++) {
        if (plan->streams[use->stream].added != KILN_NONE) {
            use->attribute->accessor = plan->streams[use->stream].added;
        }
    }
    if (declares) {
        kiln_declare_extension(document, KILN_QUANTIZATION, true);
    }
    return !kiln_document_arena(document)->failed;
}

static void report_mesh(Report *report, const QuantizePlan *plan, uint32_t mesh, const double *errors) {
    static const double DEGREES_PER_RADIAN = 57.29577951308232;
    const GridGroup *group = &plan->groups[plan->group_of[mesh]];
    const Place place = kiln_place(plan->document, KIND_MESH, mesh);
    const Cell cells[] = {KILN_NUMBER(mesh),
                          KILN_TEXT(place.name),
                          KILN_TEXT(group->step > 0 ? "rounded" : "kept"),
                          KILN_NUMBER(group->step > 0 ? (double)group->bits : NAN),
                          KILN_NUMBER((errors[STREAM_POSITION] + errors[STREAM_POSITION_DELTA]) * group->scale),
                          KILN_NUMBER(asin(KILN_MIN(errors[STREAM_NORMAL], 1)) * DEGREES_PER_RADIAN),
                          KILN_NUMBER(KILN_MAX(errors[STREAM_UV], errors[STREAM_LIGHTMAP])),
                          KILN_NUMBER(errors[STREAM_WEIGHTS])};
    kiln_report_add_row(report, &MESHES, cells);
    if (group->fault) {
        kiln_diagnose(report, CODE_QUANTIZE_KEPT, place, "the positions stay as they are: %s", group->fault);
    }
}

static void note_lock(Report *report, const Document *document, uint32_t index) {
    const Mesh *mesh = &document->meshes.items[index];
    const char *lock = NULL;
    for (uint32_t p = 0; !lock && p < mesh->primitive_count; p++) {
        lock = kiln_geometry_lock(mesh, &mesh->primitives[p]);
    }
    if (lock) {
        kiln_diagnose(report, CODE_MESH_KEPT, kiln_place(document, KIND_MESH, index),
                      "it is not quantised, since %s may count on its values", lock);
    }
}

static void report_meshes(Report *report, const QuantizePlan *plan, bool is_dry_run) {
    const StreamUse *use = plan->uses;
    for (uint32_t mesh = 0; mesh < plan->document->meshes.count; mesh++) {
        double errors[STREAM_COUNT] = {0};
        const char *broken = NULL;
        for (; use < plan->uses + plan->use_count && use->mesh == mesh; use++) {
            const Stream *stream = &plan->streams[use->stream];
            errors[stream->request.role] = KILN_MAX(stream->error, errors[stream->request.role]);
            // Positions that are not finite are reported as the group's fault.
            if (stream->has_non_finite && !stream->result && stream->request.role != STREAM_POSITION) {
                broken = use->attribute->name;
            }
        }
        if (broken) {
            kiln_diagnose(report, CODE_QUANTIZE_KEPT, kiln_place(plan->document, KIND_MESH, mesh),
                          "%s stays floats: it has a value that is not finite, which --fix repairs", broken);
        }
        if (plan->is_skipped[mesh]) {
            note_lock(report, plan->document, mesh);
        } else if (is_dry_run) {
            kiln_list_step(report, "quantize", kiln_place(plan->document, KIND_MESH, mesh),
                           "store its vertices in fewer bits");
        } else {
            report_mesh(report, plan, mesh, errors);
        }
    }
}

static bool study_group(void *context, size_t index, Arena *results) {
    const QuantizePlan *plan = context;
    const uint32_t group = (uint32_t)index;
    Arena scratch = {0};
    if (plan->groups[group].vertex_count) {
        kiln_quantize_find_shapes(plan, group, &scratch, results);
    }
    if (plan->groups[group].is_sound && !scratch.failed && !results->failed) {
        kiln_quantize_choose_grid(plan, group);
        kiln_quantize_choose_samples(plan, group, &scratch, results);
        kiln_quantize_pin_tile_borders(plan, group, &scratch);
    }
    return kiln_arena_finish(&scratch) && !results->failed;
}

static bool quantize(const Work *work, QuantizePlan *plan) {
    const Jobs groups = {plan->document->meshes.count, study_group, plan, .weight = weigh_group};
    const Jobs streams = {plan->stream_count, kiln_quantize_stream, plan, .weight = weigh_stream};
    return kiln_quantize_list_vertices(plan) && kiln_work_run(work, &groups, &plan->scratch) &&
           kiln_quantize_list_instances(plan) && kiln_quantize_separate_layers(plan) &&
           kiln_quantize_close_seams(plan) && kiln_work_run(work, &streams, kiln_document_arena(plan->document)) &&
           commit(plan);
}

bool kiln_pass_quantize(const Work *work, const BakeSettings *settings, Document *document) {
    QuantizePlan plan = {.document = document, .settings = &settings->options};
    const bool ok = kiln_quantize_find_groups(&plan, settings->options.skip, kiln_was_quantized(document, settings)) &&
                    kiln_quantize_list_streams(&plan) &&
                    (settings->options.dry_run || !plan.stream_count || quantize(work, &plan));
    if (ok) {
        report_meshes(work->report, &plan, settings->options.dry_run);
    }
    kiln_arena_free(&plan.scratch);
    return ok;
}
