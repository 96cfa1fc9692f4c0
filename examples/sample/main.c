// Writes a textured vase as a plain GLB, to have something to bake without downloading a model.
#include "vase.h"

#include <errno.h>
#include <math.h>
#include <spng.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum ViewKind {
    VIEW_VERTICES,
    VIEW_INDICES,
    VIEW_FIRST_MAP,
    VIEW_COUNT = VIEW_FIRST_MAP + MAP_COUNT,
} ViewKind;

typedef struct View {
    void *data;
    size_t size;
} View;

typedef struct Sample {
    VaseMesh shape;
    Glaze glaze;
    View views[VIEW_COUNT];
} Sample;

static const char SCENE_JSON[] =
    "\"asset\":{\"version\":\"2.0\",\"generator\":\"kiln-sample\"},"
    "\"scene\":0,\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"name\":\"Vase\",\"mesh\":0}],"
    "\"meshes\":[{\"name\":\"Vase\",\"primitives\":[{\"material\":0,\"indices\":4,"
    "\"attributes\":{\"POSITION\":0,\"NORMAL\":1,\"TANGENT\":2,\"TEXCOORD_0\":3}}]}],"
    "\"materials\":[{\"name\":\"Porcelain\",\"normalTexture\":{\"index\":1},\"occlusionTexture\":{\"index\":2},"
    "\"pbrMetallicRoughness\":{\"baseColorTexture\":{\"index\":0},\"metallicRoughnessTexture\":{\"index\":2}}}],"
    "\"samplers\":[{\"magFilter\":9729,\"minFilter\":9987,\"wrapS\":10497,\"wrapT\":33071}],"
    "\"textures\":[{\"sampler\":0,\"source\":0},{\"sampler\":0,\"source\":1},{\"sampler\":0,\"source\":2}],"
    "\"images\":[{\"name\":\"color\",\"mimeType\":\"image/png\",\"bufferView\":2},"
    "{\"name\":\"normal\",\"mimeType\":\"image/png\",\"bufferView\":3},"
    "{\"name\":\"orm\",\"mimeType\":\"image/png\",\"bufferView\":4}],";

static size_t padded(size_t size) {
    return (size + 3) / 4 * 4;
}

static bool encode_png(const Glaze *glaze, MapKind map, View *view) {
    struct spng_ihdr header = {
        .width = TEXTURE_SIDE, .height = TEXTURE_SIDE, .bit_depth = 8, .color_type = SPNG_COLOR_TYPE_TRUECOLOR};
    spng_ctx *png = spng_ctx_new(SPNG_CTX_ENCODER);
    int status = !png || spng_set_option(png, SPNG_ENCODE_TO_BUFFER, 1) || spng_set_ihdr(png, &header) ||
                 spng_encode_image(png, glaze->maps[map], sizeof glaze->maps[map], SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
    view->data = status ? NULL : spng_get_png_buffer(png, &view->size, &status);
    spng_ctx_free(png);
    return view->data;
}

static void print_attribute(FILE *json, const char *type, size_t offset) {
    fprintf(json, "{\"bufferView\":%d,\"byteOffset\":%zu,\"componentType\":5126,\"count\":%d,\"type\":\"%s\"",
            VIEW_VERTICES, offset, VERTEX_COUNT, type);
}

// `extreme` is fminf or fmaxf.
static void print_bound(FILE *json, const char *name, const VaseMesh *shape, float (*extreme)(float, float)) {
    float bound[3] = {NAN, NAN, NAN};
    for (int i = 0; i < VERTEX_COUNT * 3; i++) {
        bound[i % 3] = extreme(bound[i % 3], shape->vertices[i / 3].position[i % 3]);
    }
    fprintf(json, ",\"%s\":[%.9g,%.9g,%.9g]", name, bound[0], bound[1], bound[2]);
}

static void print_accessors(FILE *json, const VaseMesh *shape) {
    fputs("\"accessors\":[", json);
    print_attribute(json, "VEC3", offsetof(Vertex, position));
    print_bound(json, "min", shape, fminf);
    print_bound(json, "max", shape, fmaxf);
    fputs("},", json);
    print_attribute(json, "VEC3", offsetof(Vertex, normal));
    fputs("},", json);
    print_attribute(json, "VEC4", offsetof(Vertex, tangent));
    fputs("},", json);
    print_attribute(json, "VEC2", offsetof(Vertex, uv));
    fprintf(json, "},{\"bufferView\":%d,\"componentType\":5123,\"count\":%d,\"type\":\"SCALAR\"}],", VIEW_INDICES,
            INDEX_COUNT);
}

// Returns the size of the buffer.
static size_t print_views(FILE *json, const View *views) {
    size_t offset = 0;
    fputs("\"bufferViews\":[", json);
    for (int i = 0; i < VIEW_COUNT; i++) {
        fprintf(json, "%s{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu", i ? "," : "", offset, views[i].size);
        if (i == VIEW_VERTICES) {
            fprintf(json, ",\"byteStride\":%zu,\"target\":34962", sizeof(Vertex));
        }
        fputs(i == VIEW_INDICES ? ",\"target\":34963}" : "}", json);
        offset += padded(views[i].size);
    }
    fprintf(json, "],\"buffers\":[{\"byteLength\":%zu}]", offset);
    return offset;
}

static void write_word(FILE *file, size_t value) {
    for (int shift = 0; shift < 32; shift += 8) {
        fputc((int)(value >> shift & 255), file);
    }
}

// The headers state sizes, so they are written last, into the room left for them.
static bool write_glb(FILE *file, const Sample *sample) {
    const long json_start = 20;
    if (fseek(file, json_start, SEEK_SET)) {
        return false;
    }
    fprintf(file, "{%s", SCENE_JSON);
    print_accessors(file, &sample->shape);
    const size_t buffer_size = print_views(file, sample->views);
    fprintf(file, "%-*s", (int)(4 - ftell(file) % 4), "}");
    const size_t json_size = (size_t)(ftell(file) - json_start);

    write_word(file, buffer_size);
    fwrite("BIN", 1, 4, file);
    for (const View *view = sample->views; view < sample->views + VIEW_COUNT; view++) {
        fwrite(view->data, 1, view->size, file);
        fwrite("\0\0", 1, padded(view->size) - view->size, file);
    }
    const size_t file_size = (size_t)ftell(file);
    if (fseek(file, 0, SEEK_SET)) {
        return false;
    }
    fputs("glTF", file);
    write_word(file, 2);
    write_word(file, file_size);
    write_word(file, json_size);
    fputs("JSON", file);
    return !ferror(file);
}

static bool save(const char *path, const Sample *sample) {
    FILE *file = fopen(path, "wb");
    if (!file) {
        return false;
    }
    const bool written = write_glb(file, sample);
    return fclose(file) == 0 && written;
}

static bool generate(Sample *sample) {
    vase_turn(&sample->shape);
    vase_paint(&sample->glaze);
    sample->views[VIEW_VERTICES] = (View){sample->shape.vertices, sizeof sample->shape.vertices};
    sample->views[VIEW_INDICES] = (View){sample->shape.indices, sizeof sample->shape.indices};
    for (MapKind map = 0; map < MAP_COUNT; map++) {
        if (!encode_png(&sample->glaze, map, &sample->views[VIEW_FIRST_MAP + map])) {
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv) {
    if (argc != 2 || argv[1][0] == '-') {
        fputs("usage: kiln-sample OUT.glb\n", stderr);
        return 2;
    }
    static Sample sample;
    const bool ok = generate(&sample) && save(argv[1], &sample);
    if (ok) {
        printf("%s: a vase of %d triangles with %d textures\n", argv[1], INDEX_COUNT / 3, MAP_COUNT);
    } else {
        fprintf(stderr, "kiln-sample: cannot write %s: %s\n", argv[1], strerror(errno));
    }
    for (int i = VIEW_FIRST_MAP; i < VIEW_COUNT; i++) {
        free(sample.views[i].data);
    }
    return ok ? 0 : 1;
}
