// Which encodings each image needs, going by the material slots that sample it.
#pragma once

#include "bake/textures/encode.h"
#include "bake/textures/sampling.h"
#include "gltf/references.h"
#include "gltf/texture_sources.h"

enum {
    VARIANT_COUNT = 3 * ALPHA_USE_COUNT // for each TexelKind
};

typedef struct Variant {
    bool wanted;
    TextureUsage usage;
    SlotUse *uses;
    uint32_t encoded_as; // the variant whose encoding it uses, which may be itself
    EncodedTexture encoded;
} Variant;

// Images with equal bytes share a job.
typedef struct ImageJob {
    SourceImage source; // until the job runs, only its file and the size that the header states
    Variant variants[VARIANT_COUNT];
} ImageJob;

typedef struct TexturePlan {
    const Document *document;
    const TextureSettings *settings;
    TexturedSurfaces surfaces;
    const Cutoffs *cutoffs;     // for each material
    uint32_t *image_of_texture; // KILN_NONE when it is not to be converted
    bool *texture_has_role;
    uint32_t *job_of_image;
    ImageJob *jobs;
    uint32_t job_count;
} TexturePlan;

bool kiln_texture_plan(const Document *document, const TextureSettings *settings, Arena *arena, TexturePlan *plan);

// The job and variant that a reference asks for; NULL unless it is a material's slot with a texture to convert.
ImageJob *kiln_texture_job_for(const TexturePlan *plan, const Reference *reference, uint32_t *variant);
