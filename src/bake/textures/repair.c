// Brings images within an engine's formats and size cap.
#include "bake/passes.h"
#include "bake/textures/plan.h"
#include "bake/textures/record.h"
#include "ktx2/read.h"

typedef struct RepairJob {
    uint32_t image;
    TextureSettings settings;
    TextureUsage usage;
    Fallback fallback;
    SourceImage source;
    EncodedTexture encoded;
} RepairJob;

typedef struct Repair {
    const Work *work;
    RepairJob *jobs;
    uint32_t job_count;
} Repair;

static bool is_converted_later(const TextureSettings *later, const ImageUse *use, Bytes file) {
    return later->format != TEXTURES_AS_THEY_ARE && use->has_role && !use->has_alternative &&
           kiln_image_format(file) != IMAGE_FORMAT_KTX2;
}

// The textures pass may keep an image's format, and spares a palette its default cap.
static bool is_repaired_later(const Limits *limits, const TextureSettings *later, const ImageUse *use, Bytes file) {
    const bool may_keep_format =
        later->format == TEXTURES_KTX2 && !kiln_limits_allow_format(limits, kiln_image_format(file));
    SourceImage source = {0};
    kiln_image_measure(file, &source.width, &source.height, &(Failure){0});
    return is_converted_later(later, use, file) && later->max_size <= limits->max_size && !may_keep_format &&
           !(later->has_default_cap && kiln_needs_every_texel(&source, &use->usage));
}

// A KTX2 image keeps its transfer function.
static void follow_ktx2(RepairJob *job) {
    Ktx2File file;
    if (kiln_ktx2_parse(job->source.file, &file, &(Failure){0})) {
        const TexelKind linear = job->usage.kind == TEXEL_NORMAL ? TEXEL_NORMAL : TEXEL_DATA;
        job->usage.kind = file.descriptor.transfer == KTX2_TRANSFER_SRGB ? TEXEL_COLOR : linear;
    }
}

static bool is_too_large(const Limits *limits, Bytes file) {
    uint32_t width;
    uint32_t height;
    return kiln_image_measure(file, &width, &height, &(Failure){0}) && KILN_MAX(width, height) > limits->max_size;
}

// An image goes straight to the format that was asked for. One that will need an encoding for each of its roles waits
// as a PNG, so that it still loses detail only once.
static RepairJob plan(const Limits *limits, const TextureSettings *later, const ImageUse *use, uint32_t image,
                      Bytes file) {
    const ImageFormat format = kiln_image_format(file);
    RepairJob job = {image, *later, use->usage,
                     kiln_limits_allow_format(limits, format) ? FALLBACK_SOURCE : FALLBACK_PNG,
                     .source = {.file = file}};
    job.settings.has_default_cap &= !is_too_large(limits, file);
    job.settings.max_size = KILN_MIN(job.settings.max_size, limits->max_size);
    const bool fits_blocks = job.settings.max_size >= 4;
    if (is_converted_later(later, use, file)) {
        job.settings.format = use->has_several_roles || !fits_blocks ? TEXTURES_PNG : job.settings.format;
    } else if (!kiln_limits_allow_format(limits, format) || !fits_blocks) {
        job.settings.format = TEXTURES_PNG;
    } else if (format == IMAGE_FORMAT_KTX2) {
        job.settings.format = TEXTURES_KTX2;
        follow_ktx2(&job);
    } else {
        job.settings.format = TEXTURES_AS_THEY_ARE;
    }
    kiln_image_measure(file, &job.source.width, &job.source.height, &(Failure){0});
    return job;
}

static bool repair_image(void *context, size_t index, Arena *results) {
    const Repair *repair = context;
    RepairJob *job = &repair->jobs[index];
    const TextureRequest request = {&job->settings, job->usage, .fallback = job->fallback};
    const bool ok = kiln_source_open(repair->work, job->source.file, &job->source) &&
                    (*job->source.failure.cause ||
                     kiln_texture_encode(repair->work, &request, &job->source, results, &job->encoded));
    kiln_source_close(&job->source);
    return ok;
}

static size_t memory_of(void *context, size_t index) {
    const SourceImage *source = &((const Repair *)context)->jobs[index].source;
    return kiln_texture_memory_needed(source->width, source->height);
}

// Returns whether the image now belongs in another place of its textures.
static bool replace(Report *report, const RepairJob *job, Document *document) {
    const Place place = kiln_place(document, KIND_IMAGE, job->image);
    if (!job->encoded.file.data) {
        return *job->source.failure.cause &&
               kiln_diagnose(report, CODE_TEXTURE_UNDECODED, place, "the image could not be repaired after all: %s",
                             job->source.failure.cause);
    }
    kiln_texture_report(report, &job->settings, place, &job->source, job->usage.kind, &job->encoded);
    Image *image = &document->images.items[job->image];
    image->bytes = job->encoded.file;
    image->mime_type = kiln_image_mime_type(kiln_codec_format(job->encoded.codec));
    image->stays_untyped = false;
    return kiln_image_format(image->bytes) != kiln_image_format(job->source.file);
}

static void reseat(Document *document, const bool *has_moved) {
    for (SourceSlot slot = 0; slot < SOURCE_COUNT; slot++) {
        for (uint32_t t = 0; t < document->textures.count; t++) {
            Texture *texture = &document->textures.items[t];
            const uint32_t image = kiln_source_image(texture, slot);
            if (image != KILN_NONE && has_moved[image]) {
                kiln_source_remove(texture, slot);
                kiln_source_set(document, texture, image, kiln_image_format(document->images.items[image].bytes));
            }
        }
        if (slot != SOURCE_CORE) {
            kiln_source_undeclare_unused(document, slot);
        }
    }
}

bool kiln_repair_images(const Checker *checker, const bool *is_faulty) {
    const Work *work = checker->work;
    const Limits *limits = checker->limits;
    Document *document = checker->document;
    Arena scratch = {0};
    const ImageUse *uses = kiln_image_uses(document, &scratch);
    const TextureSettings later = kiln_texture_settings(checker->options);
    Repair repair = {work, .jobs = KILN_ALLOC(&scratch, RepairJob, document->images.count)};
    bool *has_moved = KILN_ZEROED(&scratch, bool, document->images.count);
    for (uint32_t i = 0; !scratch.failed && i < document->images.count; i++) {
        const Bytes file = document->images.items[i].bytes;
        if (is_faulty[i] && !is_repaired_later(limits, &later, &uses[i], file)) {
            repair.jobs[repair.job_count++] = plan(limits, &later, &uses[i], i, file);
        }
    }
    const bool ok =
        !scratch.failed && kiln_work_run(work, &(Jobs){repair.job_count, repair_image, &repair, .memory = memory_of},
                                         kiln_document_arena(document));
    for (uint32_t j = 0; ok && j < repair.job_count; j++) {
        has_moved[repair.jobs[j].image] = replace(work->report, &repair.jobs[j], document);
    }
    if (ok) {
        reseat(document, has_moved);
    }
    kiln_arena_free(&scratch);
    return ok && !kiln_document_arena(document)->failed;
}
