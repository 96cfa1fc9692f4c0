// The options that make a file small.
#include "api/options.h"
#include "gltf/extensions.h"

#include <math.h>

static bool check_bits(uint32_t bits, uint32_t least, const char *flag, Report *report) {
    return (bits >= least && bits <= 16) || REFUSE(report, "%s takes %u to 16", flag, least);
}

static bool check_length(double metres, const char *flag, Report *report) {
    return (metres > 0 && isfinite(metres)) || REFUSE(report, "%s takes a positive number of metres", flag);
}

static bool check_engine(const Limits *limits, bool wanted, const char *flag, const char *extension, Report *report) {
    return !wanted || kiln_limits_allow(limits, extension) ||
           REFUSE(report, "%s needs %s, which the profile %s cannot load", flag, extension, limits->engine);
}

bool kiln_resolve_packing(const kiln_bake_options *options, Report *report, BakeSettings *settings) {
    PackingSettings *packing = &settings->packing;
    *packing = (PackingSettings){.quantize = options->quantize,
                                 .compress = options->compress,
                                 .merge = options->merge,
                                 .resample = options->resample,
                                 .prune = options->prune,
                                 .merge_materials = options->merge_materials,
                                 .position_bits = options->position_bits,
                                 .normal_bits = options->normal_bits,
                                 .uv_bits = options->uv_bits,
                                 .color_bits = options->color_bits,
                                 .weight_bits = options->weight_bits,
                                 .rotation_bits = options->rotation_bits,
                                 .quantize_error = options->quantize_error,
                                 .resample_error = options->resample_error};
    return (packing->prune || !packing->merge_materials || REFUSE(report, "--merge-materials needs --prune")) &&
           check_bits(packing->position_bits, 1, "--position-bits", report) &&
           check_bits(packing->normal_bits, 4, "--normal-bits", report) &&
           check_bits(packing->uv_bits, 1, "--uv-bits", report) &&
           check_bits(packing->color_bits, 1, "--color-bits", report) &&
           (packing->weight_bits == 8 || packing->weight_bits == 16 || REFUSE(report, "--weight-bits takes 8 or 16")) &&
           check_bits(packing->rotation_bits, 4, "--rotation-bits", report) &&
           check_length(packing->quantize_error, "--quantize-error", report) &&
           (packing->resample_error == 0 || check_length(packing->resample_error, "--resample-error", report)) &&
           check_engine(&settings->limits, packing->quantize, "--quantize", KILN_QUANTIZATION, report) &&
           check_engine(&settings->limits, packing->compress, "--compress", KILN_MESHOPT, report) &&
           kiln_resolve_strings(options->keep, "--keep", report, &packing->keep);
}
