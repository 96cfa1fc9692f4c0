// The decoders of meshopt compression, and the encoder of attributes.
#include "fuzz.h"

#include "mesh/meshopt.h"
#include "mesh/meshopt_encode.h"

#include <string.h>

enum {
    LAYOUT_BYTES = 4, // two for the count, one for the stride, and one for the filter and the mode
    FILTER_COUNT = MESHOPT_COLOR + 1,
    MODE_COUNT = MESHOPT_INDICES + 1,
};

static void check_round_trip(MeshoptStream plain, Arena *arena) {
    MeshoptStream packed = plain;
    packed.bytes = kiln_meshopt_encode(&plain, arena);
    const uint8_t *decoded = NULL;
    PROMISE(packed.bytes.data && !kiln_meshopt_decode(&packed, arena, &decoded, NULL));
    PROMISE(decoded && memcmp(decoded, plain.bytes.data, plain.bytes.size) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < LAYOUT_BYTES) {
        return 0;
    }
    const MeshoptStream stream = {{data + LAYOUT_BYTES, size - LAYOUT_BYTES},
                                  .count = KILN_MAX(data[0] | (uint32_t)data[1] << 8, 1),
                                  .stride = data[2] + 1U,
                                  .mode = (MeshoptMode)(data[3] / FILTER_COUNT % MODE_COUNT),
                                  .filter = (MeshoptFilter)(data[3] % FILTER_COUNT)};
    Arena arena = {0};
    const uint8_t *decoded = NULL;
    if (!kiln_meshopt_decode(&stream, &arena, &decoded, NULL) && stream.mode == MESHOPT_ATTRIBUTES) {
        const Bytes elements = {decoded, (size_t)stream.count * stream.stride};
        check_round_trip((MeshoptStream){elements, .count = stream.count, .stride = stream.stride}, &arena);
    }
    kiln_arena_free(&arena);
    return 0;
}
