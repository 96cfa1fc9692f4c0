#include "fixture.h"

#include <math.h>
#include <spng.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Owned make_png(void) {
    uint8_t texels[16 * 16 * 3];
    Random random = {1};
    for (size_t i = 0; i < sizeof texels; i++) {
        texels[i] = (uint8_t)random_below(&random, 256);
    }
    spng_ctx *encoder = spng_ctx_new(SPNG_CTX_ENCODER);
    struct spng_ihdr header = {.width = 16, .height = 16, .bit_depth = 8, .color_type = SPNG_COLOR_TYPE_TRUECOLOR};
    int status = spng_set_option(encoder, SPNG_ENCODE_TO_BUFFER, 1) || spng_set_ihdr(encoder, &header) ||
                 spng_encode_image(encoder, texels, sizeof texels, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
    REQUIRE(status == 0);
    Owned png = {0};
    png.bytes = spng_get_png_buffer(encoder, &png.size, &status);
    spng_ctx_free(encoder);
    return png;
}

static void fill_grid(Fixture *fixture) {
    uint32_t *corner = fixture->buffer.indices;
    for (uint32_t v = 0; v < GRID_VERTICES; v++) {
        const uint32_t column = v % (GRID_SIDE + 1);
        const uint32_t row = v / (GRID_SIDE + 1);
        const float uv[] = {(float)column / GRID_SIDE, (float)row / GRID_SIDE};
        const float position[] = {uv[0], 0.05F * sinf(uv[0] * 6), uv[1]};
        memcpy(fixture->buffer.uvs[v], uv, sizeof uv);
        memcpy(fixture->buffer.positions[v], position, sizeof position);
        if (column < GRID_SIDE && row < GRID_SIDE) {
            const uint32_t below = v + GRID_SIDE + 1;
            const uint32_t quad[] = {v, below, v + 1, v + 1, below, below + 1};
            corner = (uint32_t *)memcpy(corner, quad, sizeof quad) + 6;
        }
    }
}

Fixture *fixture_create(void) {
    Fixture *fixture = calloc(1, sizeof *fixture);
    REQUIRE(fixture);
    fill_grid(fixture);
    fixture->png = make_png();
    snprintf(
        fixture->json, sizeof fixture->json,
        "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0]}],'nodes':[{'name':'Grid','mesh':0}],"
        "'meshes':[{'name':'Sheet','primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},'indices':2,"
        "'material':0}]}],'materials':[{'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}}],"
        "'textures':[{'source':0}],'images':[{'uri':'a%%20b.png'}],'buffers':[{'uri':'grid.bin','byteLength':%zu}],"
        "'bufferViews':[{'buffer':0,'byteLength':%zu}],'accessors':["
        "{'bufferView':0,'componentType':5126,'type':'VEC3','count':%d,'min':[0,-1,0],'max':[1,1,1]},"
        "{'bufferView':0,'byteOffset':%d,'componentType':5126,'type':'VEC2','count':%d},"
        "{'bufferView':0,'byteOffset':%d,'componentType':5125,'type':'SCALAR','count':%d}]}",
        sizeof fixture->buffer, sizeof fixture->buffer, GRID_VERTICES, GRID_VERTICES * 12, GRID_VERTICES,
        GRID_VERTICES * 20, GRID_TRIANGLES * 3);
    for (char *quote = fixture->json; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    return fixture;
}

void fixture_destroy(Fixture *fixture) {
    free(fixture->png.bytes);
    free(fixture);
}

static bool give_resource(void *user, const char *uri, const void **bytes, size_t *size) {
    const Fixture *fixture = user;
    const bool is_image = strcmp(uri, "a b.png") == 0;
    *bytes = is_image ? fixture->png.bytes : &fixture->buffer;
    *size = is_image ? fixture->png.size : sizeof fixture->buffer;
    return is_image || strcmp(uri, "grid.bin") == 0;
}

kiln_status fixture_read(kiln_context *context, Fixture *fixture, kiln_document **document, kiln_report *report) {
    kiln_read_options options;
    kiln_read_options_init(&options);
    options.resources = give_resource;
    options.user = fixture;
    return kiln_read_memory(context, fixture->json, strlen(fixture->json), &options, document, report);
}

Owned write_glb(kiln_context *context, const kiln_document *document) {
    Owned glb;
    REQUIRE(kiln_write_memory(context, document, &glb.bytes, &glb.size, NULL) == KILN_OK);
    return glb;
}

bool consume_equal(Owned a, Owned b) {
    const bool equal = a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
    kiln_free(a.bytes);
    kiln_free(b.bytes);
    return equal;
}

const char *last_code(const kiln_report *report) {
    const kiln_diagnostic *last = kiln_report_diagnostic(report, kiln_report_diagnostic_count(report) - 1);
    const char *code = last ? kiln_diagnostic_code(last) : "";
    // For the test that every code is produced.
    const char *path = getenv("KILN_CODES_SEEN");
    FILE *seen = path ? fopen(path, "a") : NULL;
    if (seen) {
        fprintf(seen, "%s\n", code);
        fclose(seen);
    }
    return code;
}
