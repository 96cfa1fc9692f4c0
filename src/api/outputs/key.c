#include "api/outputs/key.h"

#include "api/outputs/fields.h"
#include "base/path.h"
#include "ray/tracer.h"

// The URIs of shared textures depend on the links along both paths.
static void put_route(ByteBuffer *key, const char *output, const char *shared_textures) {
    if (shared_textures) {
        Arena arena = {0};
        const char *folder = kiln_path_folder(&arena, output);
        const char *route = folder ? kiln_path_between(&arena, folder, shared_textures) : NULL;
        put_text(key, route);
        key->failed |= !route;
        kiln_arena_free(&arena);
    }
}

static bool finish(ByteBuffer *fields, Digest *key) {
    const bool ok = !fields->failed;
    *key = ok ? kiln_digest(fields->data, fields->size) : (Digest){0};
    kiln_buffer_free(fields);
    return ok;
}

bool kiln_model_key(Digest model, const char *output, const kiln_read_options *reading, const BakeSettings *settings,
                    Digest *key) {
    const kiln_bake_options *options = &settings->options;
    ByteBuffer fields = {0};
    put_text(&fields, "model 1");
    PUT_VALUE(&fields, model);
    // Files beside the output are named after it. Its folder matters only when some are written elsewhere.
    put_text(&fields, options->shared_textures || options->lightmap_preview ? output : kiln_path_name(output));
    put_route(&fields, output, options->shared_textures);
    kiln_options_append_key(OPTION_STRUCT(read), reading, &fields);
    // A profile's file counts by its content, not by its path.
    kiln_bake_options keyed = *options;
    keyed.profile = keyed.profile && kiln_profile_is_file(keyed.profile) ? "" : keyed.profile;
    kiln_options_append_key(OPTION_STRUCT(bake), &keyed, &fields);
    PUT_VALUE(&fields, settings->limits.profile_digest);
    const Digest tracer = options->vertex_ao || options->lightmap_uv ? kiln_tracer_identity() : (Digest){0};
    PUT_VALUE(&fields, tracer);
    return finish(&fields, key);
}

bool kiln_key_with_resources(Digest model_key, const DependencyLog *log, Digest *key) {
    ByteBuffer fields = {.failed = log->arena.failed};
    put_text(&fields, "resources 1");
    PUT_VALUE(&fields, model_key);
    for (uint32_t i = 0; i < log->reads.count; i++) {
        PUT_VALUE(&fields, log->reads.items[i].spelling);
        PUT_VALUE(&fields, log->reads.items[i].digest);
    }
    return finish(&fields, key);
}
