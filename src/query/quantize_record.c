#include "query/quantize_record.h"

#include "base/hash.h"
#include "gltf/json.h"

static uint32_t digest_of(const kiln_bake_options *settings) {
    const double options[] = {settings->position_bits, settings->normal_bits,   settings->uv_bits,
                              settings->color_bits,    settings->weight_bits,   settings->rotation_bits,
                              settings->compress,      settings->quantize_error};
    return (uint32_t)(kiln_hash(options, sizeof options, 0) >> 33);
}

bool kiln_was_quantized(const Document *document, const BakeSettings *settings) {
    uint32_t digest;
    return settings->options.scale == 1 && kiln_json_to_index(kiln_own_extra(document->rest, "quantized"), &digest) &&
           digest == digest_of(&settings->options);
}

void kiln_record_quantized(Document *document, const kiln_bake_options *settings) {
    kiln_own_extra_set(document->storage, &document->rest, "quantized", json_integer(digest_of(settings)));
}
