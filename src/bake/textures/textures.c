// Re-encodes and resizes the images that materials sample.
#include "bake/passes.h"
#include "bake/textures/kept.h"
#include "bake/textures/plan.h"
#include "bake/textures/record.h"
#include "base/buckets.h"
#include "base/memo.h"
#include "gltf/clone.h"
#include "gltf/json.h"
#include "gltf/texture_sources.h"

#include <stdlib.h>

typedef struct Rewrite {
    json_t *texture_info;
    uint32_t texture;
    const ImageJob *job;
    uint32_t variant;
} Rewrite;

typedef struct TexturePass {
    const Work *work;
    const TextureSettings *settings;
    Document *document;
    TexturePlan plan;
    KILN_ARRAY(Rewrite) rewrites;
    uint32_t *new_images;   // for each image and variant
    uint32_t *new_textures; // for each texture and variant
    bool *texture_is_taken;
    bool *texture_fell_back; // to its image as it is
} TexturePass;

static void prepend_uses(SlotUse *uses, SlotUse **list) {
    SlotUse *last = uses;
    while (last->next) {
        last = last->next;
    }
    last->next = *list;
    *list = uses;
}

// Variants that differ only in alpha are one when the image is opaque; and one that keeps alpha as data serves a slot
// that ignores it.
static void merge_variants(ImageJob *job, bool is_opaque) {
    for (uint32_t first = 0; first < VARIANT_COUNT; first += ALPHA_USE_COUNT) {
        Variant *primary = NULL;
        for (uint32_t alpha = ALPHA_USE_COUNT; alpha-- > 0;) {
            Variant *variant = &job->variants[first + alpha];
            if (!variant->wanted || (kiln_is_opacity(alpha) && !is_opaque)) {
                continue;
            }
            if (primary) {
                prepend_uses(variant->uses, &primary->uses);
            }
            primary = primary ? primary : variant;
            variant->encoded_as = primary->encoded_as;
            primary->usage = kiln_usages_merge(primary->usage, variant->usage);
        }
    }
}

static bool is_wanted(const ImageJob *job) {
    bool wanted = false;
    for (uint32_t v = 0; v < VARIANT_COUNT; v++) {
        wanted |= job->variants[v].wanted;
    }
    return wanted;
}

static bool may_change(const TextureSettings *settings, const SourceImage *source) {
    return kiln_texture_may_change(settings, kiln_image_format(source->file), source->width, source->height);
}

static bool encode_variant(const TexturePass *pass, SourceImage *source, Variant *variant, Arena *results) {
    Arena scratch = {0};
    TextureRequest request = {pass->settings, variant->usage, .fallback = FALLBACK_SOURCE};
    bool ok = kiln_sampling_measure(&pass->plan.surfaces, variant->uses, source, &scratch, &request.sampling);
    if (pass->settings->is_shared) {
        // Other files sample other texels in other ways, and all must come to the same encoding.
        request.sampling = (Sampling){.looks_up_colors = request.sampling.looks_up_colors || source->is_flat_art};
    }
    ok = ok && kiln_texture_encode(pass->work, &request, source, results, &variant->encoded);
    kiln_arena_free(&scratch);
    return ok;
}

static bool encode_variants(const TexturePass *pass, ImageJob *job, Arena *results) {
    SourceImage *source = &job->source;
    bool ok = kiln_source_open(pass->work, source->file, source);
    merge_variants(job, source->is_opaque);
    for (uint32_t v = 0; ok && !*source->failure.cause && v < VARIANT_COUNT; v++) {
        Variant *variant = &job->variants[v];
        ok = !variant->wanted || variant->encoded_as != v || encode_variant(pass, source, variant, results);
    }
    kiln_source_close(source);
    return ok;
}

typedef struct Lead {
    const TexturePass *pass;
    ImageJob *job;
    Arena *results;
    bool has_run;
    bool ok;
} Lead;

static bool take_lead(void *context, Arena *arena, Bytes *nothing) {
    (void)arena;
    Lead *lead = context;
    lead->has_run = true;
    lead->ok = encode_variants(lead->pass, lead->job, lead->results);
    *nothing = (Bytes){0};
    return true;
}

// Of the files that share an image, one goes first and the others help. If they took turns at its candidates, each
// would decode and filter the image again.
static bool encode_image(void *context, size_t index, Arena *results) {
    const TexturePass *pass = context;
    ImageJob *job = &pass->plan.jobs[index];
    const SourceImage *source = &job->source;
    if (!is_wanted(job) || (source->width && !may_change(pass->settings, source))) {
        return true;
    }
    Lead lead = {pass, job, .results = results};
    const uint64_t parts[] = {kiln_hash("lead", sizeof "lead", 0), kiln_hash(source->file.data, source->file.size, 0)};
    const MemoRequest request = {kiln_digest(parts, sizeof parts), take_lead, &lead};
    kiln_memo_get(pass->work->memo, pass->work->pool, &request, results, &(Bytes){0});
    return lead.has_run ? lead.ok : encode_variants(pass, job, results);
}

static size_t memory_needed(void *context, size_t index) {
    const ImageJob *job = &((const TexturePass *)context)->plan.jobs[index];
    return kiln_texture_memory_needed(job->source.width, job->source.height);
}

// All are listed before any is made, since what a slot asks for can depend on another slot's texture.
static uint32_t list_rewrite(void *context, const Reference *reference) {
    TexturePass *pass = context;
    uint32_t variant;
    const ImageJob *job = kiln_texture_job_for(&pass->plan, reference, &variant);
    if (job && !job->variants[job->variants[variant].encoded_as].encoded.file.data) {
        // This role keeps the texture as it is, so any that changes it needs a copy.
        pass->texture_is_taken[reference->index] = true;
        pass->texture_fell_back[reference->index] |=
            kiln_fell_back(&job->variants[job->variants[variant].encoded_as].encoded);
    } else if (job && !KILN_PUSH(pass->rewrites, (Rewrite){reference->parent, reference->index, job,
                                                           job->variants[variant].encoded_as})) {
        kiln_document_arena(pass->document)->failed = true;
    }
    return reference->index;
}

static uint32_t image_for(TexturePass *pass, const Rewrite *rewrite) {
    Document *document = pass->document;
    const uint32_t source = pass->plan.image_of_texture[rewrite->texture];
    uint32_t *added = &pass->new_images[(size_t)source * VARIANT_COUNT + rewrite->variant];
    if (*added == KILN_NONE) {
        const Variant *variant = &rewrite->job->variants[rewrite->variant];
        Image image = document->images.items[source];
        kiln_texture_report(pass->work->report, pass->settings, kiln_place(document, KIND_IMAGE, source),
                            &rewrite->job->source, variant->usage.kind, &variant->encoded);
        image.object.pinned = image.stays_untyped = false;
        image.bytes = variant->encoded.file;
        image.mime_type = kiln_image_mime_type(kiln_codec_format(variant->encoded.codec));
        *added = KILN_ADD(document, images, image);
    }
    return *added;
}

// A texture's first role changes it in place; each further role gets a copy.
static uint32_t texture_for(TexturePass *pass, const Rewrite *rewrite) {
    Document *document = pass->document;
    uint32_t *known = &pass->new_textures[(size_t)rewrite->texture * VARIANT_COUNT + rewrite->variant];
    if (*known != KILN_NONE) {
        return *known;
    }
    Texture texture = document->textures.items[rewrite->texture];
    texture.object.rest = kiln_clone_json(document->storage, texture.object.rest);
    if (!pass->texture_is_taken[rewrite->texture] && texture.source != KILN_NONE &&
        texture.source != pass->plan.image_of_texture[rewrite->texture]) {
        kiln_diagnose(pass->work->report, CODE_FALLBACK_DROPPED, kiln_place(document, KIND_TEXTURE, rewrite->texture),
                      "the new image is made from the %s, and replaces the fallback (image %u) too",
                      kiln_image_format_name(kiln_image_format(rewrite->job->source.file)), texture.source);
    }
    const EncodedTexture *encoded = &rewrite->job->variants[rewrite->variant].encoded;
    kiln_texture_unmark(&texture);
    kiln_source_remove(&texture, SOURCE_WEBP);
    kiln_source_remove(&texture, SOURCE_KTX2);
    kiln_source_set(document, &texture, image_for(pass, rewrite), kiln_codec_format(encoded->codec));
    if (kiln_fell_back(encoded) && !kiln_document_arena(document)->failed) {
        kiln_texture_mark_kept(document, &texture, pass->settings);
    }
    if (pass->texture_is_taken[rewrite->texture]) {
        texture.object.origin = KILN_NONE;
        return *known = KILN_ADD(document, textures, texture);
    }
    pass->texture_is_taken[rewrite->texture] = true;
    document->textures.items[rewrite->texture] = texture;
    return *known = rewrite->texture;
}

static void explain_unchanged_variants(const TexturePass *pass, uint32_t image) {
    const uint32_t job = pass->plan.job_of_image[image];
    for (uint32_t v = 0; job != KILN_NONE && v < VARIANT_COUNT; v++) {
        const Variant *variant = &pass->plan.jobs[job].variants[v];
        if (!variant->encoded.file.data) {
            kiln_texture_report(pass->work->report, pass->settings, kiln_place(pass->document, KIND_IMAGE, image),
                                &pass->plan.jobs[job].source, variant->usage.kind, &variant->encoded);
        }
    }
}

static const char *reason_for_keeping(const TexturePass *pass, uint32_t index) {
    const Texture *texture = &pass->document->textures.items[index];
    if (pass->plan.image_of_texture[index] != KILN_NONE) {
        return "no material slot that kiln knows gives it a role";
    }
    if (kiln_texture_image(texture) == KILN_NONE) {
        return "it has no PNG, JPEG, WebP or KTX2 source";
    }
    return kiln_texture_was_kept(pass->document, texture, pass->settings)
               ? "an earlier bake with these options found no better encoding"
               : "it is KTX2 already";
}

static void explain_kept_textures(const TexturePass *pass) {
    const Document *document = pass->document;
    const TexturePlan *plan = &pass->plan;
    for (uint32_t t = 0; t < document->textures.count; t++) {
        if (!plan->texture_has_role[t]) {
            kiln_diagnose(pass->work->report, CODE_TEXTURE_KEPT, kiln_place(document, KIND_TEXTURE, t),
                          "the texture is left as it is: %s", reason_for_keeping(pass, t));
        }
    }
}

static void explain_what_stays(const TexturePass *pass) {
    const Document *document = pass->document;
    const TexturePlan *plan = &pass->plan;
    for (uint32_t i = 0; i < document->images.count; i++) {
        explain_unchanged_variants(pass, i);
        if (plan->job_of_image[i] != KILN_NONE && *plan->jobs[plan->job_of_image[i]].source.failure.cause) {
            kiln_diagnose(pass->work->report, CODE_TEXTURE_UNDECODED, kiln_place(document, KIND_IMAGE, i),
                          "the image cannot be read, and is left as it is: %s",
                          plan->jobs[plan->job_of_image[i]].source.failure.cause);
        }
    }
    explain_kept_textures(pass);
}

static bool commit(TexturePass *pass, Arena *scratch) {
    Document *document = pass->document;
    Arena *arena = kiln_document_arena(document);
    pass->new_images = kiln_unset_indices(scratch, (size_t)document->images.count * VARIANT_COUNT);
    pass->new_textures = kiln_unset_indices(scratch, (size_t)document->textures.count * VARIANT_COUNT);
    pass->texture_is_taken = KILN_ZEROED(scratch, bool, document->textures.count);
    pass->texture_fell_back = KILN_ZEROED(scratch, bool, document->textures.count);
    const uint32_t texture_count = document->textures.count;
    explain_what_stays(pass);
    for (uint32_t m = 0; !scratch->failed && m < document->materials.count; m++) {
        kiln_visit_object_references(document, KIND_MATERIAL, m, list_rewrite, pass);
    }
    for (uint32_t i = 0; !scratch->failed && !arena->failed && i < pass->rewrites.count; i++) {
        Rewrite *rewrite = &pass->rewrites.items[i];
        kiln_json_set(document->storage, &rewrite->texture_info, "index", json_integer(texture_for(pass, rewrite)));
    }
    for (uint32_t t = 0; !scratch->failed && t < texture_count; t++) {
        if (pass->texture_fell_back[t]) {
            kiln_texture_mark_kept(document, &document->textures.items[t], pass->settings);
        }
    }
    if (pass->rewrites.count) {
        kiln_source_undeclare_unused(document, SOURCE_KTX2);
        kiln_source_undeclare_unused(document, SOURCE_WEBP);
    }
    return !scratch->failed && !arena->failed;
}

static void list_steps(const TexturePass *pass, uint32_t image, const ImageJob *job) {
    static const char *const KINDS[] = {[TEXEL_COLOR] = "colour", [TEXEL_NORMAL] = "normals", [TEXEL_DATA] = "data"};
    static const char *const FORMATS[] = {[TEXTURES_AS_THEY_ARE] = "its own format", [TEXTURES_PNG] = "PNG",
                                          [TEXTURES_JPEG] = "JPEG if it is opaque",  [TEXTURES_WEBP] = "WebP",
                                          [TEXTURES_AUTO] = "JPEG or PNG",           [TEXTURES_KTX2] = "KTX2"};
    const SourceImage *source = &job->source;
    for (const Variant *variant = job->variants; variant < job->variants + VARIANT_COUNT; variant++) {
        if (variant->wanted && may_change(pass->settings, source)) {
            const bool shrinks =
                !variant->usage.is_impostor && KILN_MAX(source->width, source->height) > pass->settings->max_size;
            kiln_list_step(pass->work->report, "textures", kiln_place(pass->document, KIND_IMAGE, image),
                           "%sencode %ux%u texels of %s in %s", shrinks ? "shrink and " : "", source->width,
                           source->height, KINDS[variant->usage.kind], FORMATS[pass->settings->format]);
        }
    }
}

static bool list_all_steps(TexturePass *pass) {
    for (uint32_t i = 0; i < pass->document->images.count; i++) {
        if (pass->plan.job_of_image[i] != KILN_NONE) {
            list_steps(pass, i, &pass->plan.jobs[pass->plan.job_of_image[i]]);
        }
    }
    explain_kept_textures(pass);
    return true;
}

static bool encode_all(TexturePass *pass, Arena *scratch) {
    const Jobs jobs = {pass->plan.job_count, encode_image, pass, .memory = memory_needed};
    return kiln_work_run(pass->work, &jobs, kiln_document_arena(pass->document)) && commit(pass, scratch);
}

bool kiln_pass_textures(const Work *work, const BakeSettings *settings, Document *document) {
    const TextureSettings own = kiln_texture_settings(&settings->options);
    Arena scratch = {0};
    TexturePass pass = {.work = work, .settings = &own, .document = document};
    const bool ok = kiln_texture_plan(document, &own, &scratch, &pass.plan) &&
                    (settings->options.dry_run ? list_all_steps(&pass) : encode_all(&pass, &scratch));
    kiln_heap_free(pass.rewrites.items);
    kiln_arena_free(&scratch);
    return ok;
}
