#include "specimen.h"

#include "image/image.h"
#include "support/test.h"

#include <math.h>
#include <spng.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIDE = 5,
    VERTICES = SIDE * SIDE,
    CORNERS = (SIDE - 1) * (SIDE - 1) * 6,
    KEYS = 5,
};

typedef struct Data {
    float positions[VERTICES][3];
    float uvs[VERTICES][2];
    uint8_t joints[VERTICES][4];
    float weights[VERTICES][4];
    uint32_t indices[CORNERS];
    float times[KEYS];
    float rotations[KEYS][4];
} Data;

static const char OBJECTS[] =
    "'asset':{'version':'2.0'},'scene':0,'scenes':[{'nodes':[0,1,3,4,5,6,7]}],"
    "'extensionsUsed':['KHR_lights_punctual','KHR_texture_transform'],"
    "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'point'},{'type':'directional'}]}},"
    "'nodes':[{'name':'Body','mesh':0,'skin':0},{'name':'Hip','children':[2]},{'name':'Arm','translation':[0.5,0,0]},"
    "{'name':'Rock','mesh':1,'translation':[2,0,0]},{'name':'Rock','mesh':1,'translation':[2,0.3,0]},"
    "{'name':'Bush','mesh':2,'rotation':[0.6,0,0,0.8],'extras':{'id':123456789012345678901234567890}},"
    "{'name':'socket_lamp','extensions':{'KHR_lights_punctual':{'light':1}}},{}],"
    "'skins':[{'joints':[1,2]}],'animations':[{'name':'Wave','samplers':[{'input':5,'output':6}],"
    "'channels':[{'sampler':0,'target':{'node':2,'path':'rotation'}}]}],"
    "'meshes':[{'name':'Body','primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1,'JOINTS_0':2,'WEIGHTS_0':3},"
    "'indices':4,'material':0,'targets':[{'POSITION':0}]}],'weights':[0.1]},"
    "{'name':'Rock','primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},'indices':4,'material':0}]},"
    "{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},'indices':4,'material':1}]}],"
    "'materials':[{'name':'Paint','normalTexture':{'index':0},'pbrMetallicRoughness':{'baseColorTexture':{'index':0,"
    "'extensions':{'KHR_texture_transform':{'scale':[2,3]}}}}},"
    "{'name':'Leaf','alphaMode':'MASK','doubleSided':true,'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}},"
    "{'name':'Unused'}],'samplers':[{'wrapS':33071}],'textures':[{'source':0,'sampler':0}],"
    "'images':[{'name':'Bark','uri':'bark.png'}]";

static Bytes make_bin(void) {
    static Data data;
    uint32_t *corner = data.indices;
    for (uint32_t v = 0; v < VERTICES; v++) {
        const uint32_t column = v % SIDE, row = v / SIDE;
        const float x = (float)column / (SIDE - 1), z = (float)row / (SIDE - 1);
        memcpy(data.positions[v], (float[]){x, 0.02F * x * x, z}, sizeof *data.positions);
        memcpy(data.uvs[v], (float[]){x, z}, sizeof *data.uvs);
        memcpy(data.weights[v], (float[]){1 - x, x, 0, 0}, sizeof *data.weights);
        data.joints[v][1] = 1;
        if (column < SIDE - 1 && row < SIDE - 1) {
            const uint32_t quad[] = {v, v + SIDE, v + 1, v + 1, v + SIDE, v + SIDE + 1};
            corner = (uint32_t *)memcpy(corner, quad, sizeof quad) + 6;
        }
    }
    for (uint32_t key = 0; key < KEYS; key++) {
        data.times[key] = (float)key;
        data.rotations[key][2] = sinf(0.05F * (float)key);
        data.rotations[key][3] = cosf(0.05F * (float)key);
    }
    return (Bytes){(const uint8_t *)&data, sizeof data};
}

static Bytes make_gltf(const char *objects) {
    static char text[4096];
    const int size = snprintf(
        text, sizeof text,
        "{%s,'buffers':[{'uri':'data.bin','byteLength':%zu}],'bufferViews':[{'buffer':0,'byteLength':%zu}],"
        "'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':%d,'min':[0,0,0],'max':[1,1,1]},"
        "{'bufferView':0,'byteOffset':%zu,'componentType':5126,'type':'VEC2','count':%d},"
        "{'bufferView':0,'byteOffset':%zu,'componentType':5121,'type':'VEC4','count':%d},"
        "{'bufferView':0,'byteOffset':%zu,'componentType':5126,'type':'VEC4','count':%d},"
        "{'bufferView':0,'byteOffset':%zu,'componentType':5125,'type':'SCALAR','count':%d},"
        "{'bufferView':0,'byteOffset':%zu,'componentType':5126,'type':'SCALAR','count':%d,'min':[0],'max':[4]},"
        "{'bufferView':0,'byteOffset':%zu,'componentType':5126,'type':'VEC4','count':%d}]}",
        objects, sizeof(Data), sizeof(Data), VERTICES, offsetof(Data, uvs), VERTICES, offsetof(Data, joints), VERTICES,
        offsetof(Data, weights), VERTICES, offsetof(Data, indices), CORNERS, offsetof(Data, times), KEYS,
        offsetof(Data, rotations), KEYS);
    for (char *quote = text; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    return (Bytes){(const uint8_t *)text, (size_t)size};
}

Bytes specimen_png(void) {
    static uint8_t file[1024];
    static size_t size;
    if (!size) {
        uint8_t texels[8 * 8 * 4];
        Random random = {1};
        for (size_t i = 0; i < sizeof texels; i++) {
            texels[i] = (uint8_t)(100 + random_below(&random, 156));
        }
        spng_ctx *encoder = spng_ctx_new(SPNG_CTX_ENCODER);
        struct spng_ihdr header = {8, 8, .bit_depth = 8, .color_type = SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
        int status = spng_set_option(encoder, SPNG_ENCODE_TO_BUFFER, 1) || spng_set_ihdr(encoder, &header) ||
                     spng_encode_image(encoder, texels, sizeof texels, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
        void *encoded = spng_get_png_buffer(encoder, &size, &status);
        REQUIRE(encoded && size <= sizeof file);
        memcpy(file, encoded, size);
        free(encoded);
        spng_ctx_free(encoder);
    }
    return (Bytes){file, size};
}

Specimen specimen(void) {
    return (Specimen){make_gltf(OBJECTS), make_bin(), specimen_png()};
}

Specimen specimen_with_level(void) {
    static const char CHAIN[] =
        "'asset':{'version':'2.0'},'scenes':[{'nodes':[0,3]}],"
        "'nodes':[{'name':'Floor_LOD0','children':[1,2]},{'mesh':0},{'mesh':0,'translation':[1,0,0]},"
        "{'name':'Floor_LOD1','mesh':0,'scale':[1.6,1,1],'extras':{'kiln':{'lod':{'triangles':32,'ratio':0.5}}}}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1,'JOINTS_0':2,'WEIGHTS_0':3},'indices':4}]}"
        "]";
    return (Specimen){make_gltf(CHAIN), .bin = make_bin()};
}

Specimen specimen_with_seams(void) {
    enum {
        QUADS = 6
    };
    static Data data;
    memcpy(&data, make_bin().data, sizeof data);
    memset(data.indices, 0, sizeof data.indices);
    for (uint32_t v = 0; v < QUADS * 4; v++) {
        const uint32_t column = v / 4 % 3 + v % 2, row = v / 12 + v / 2 % 2;
        const float x = (float)column / 6, z = (float)row / 6;
        // It is turned, as the sides of a tile would stay put.
        memcpy(data.positions[v], (float[]){x + z, 0.1F * x * z, 0.5F + z - x}, sizeof *data.positions);
        memcpy(data.weights[v], (float[]){1 - x, x, 0, 0}, sizeof *data.weights);
    }
    for (size_t quad = 0; quad < QUADS; quad++) {
        const uint32_t v = (uint32_t)quad * 4;
        memcpy(data.indices + quad * 6, (uint32_t[]){v, v + 2, v + 1, v + 1, v + 2, v + 3}, 6 * sizeof v);
    }
    return (Specimen){make_gltf(OBJECTS), {(const uint8_t *)&data, sizeof data}, specimen_png()};
}

Specimen specimen_with(Bytes image, size_t size) {
    const ImageFormat format = kiln_image_format(image);
    const char *extension = format == IMAGE_FORMAT_KTX2   ? "KHR_texture_basisu"
                            : format == IMAGE_FORMAT_WEBP ? "EXT_texture_webp"
                                                          : NULL;
    char textures[256] = "'textures':[{'source':0}]";
    if (extension) {
        snprintf(textures, sizeof textures,
                 "'extensionsUsed':['%s'],'extensionsRequired':['%s'],'textures':[{'extensions':{'%s':{'source':0}}}]",
                 extension, extension, extension);
    }
    char objects[1024];
    snprintf(objects, sizeof objects,
             "'asset':{'version':'2.0'},'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0}],%s,'images':[{'uri':'bark'}],"
             "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},'indices':4,'material':0}]}],"
             "'materials':[{'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}}]",
             textures);
    return (Specimen){make_gltf(objects), make_bin(), {image.data, size}};
}

static bool give_resource(void *user, const char *uri, const void **bytes, size_t *size) {
    const Specimen *files = user;
    const Bytes resource = strcmp(uri, "data.bin") == 0 ? files->bin : files->image;
    *bytes = resource.data;
    *size = resource.size;
    return true;
}

kiln_status specimen_read(kiln_context *context, Specimen files, kiln_document **document, kiln_report *report) {
    kiln_read_options options;
    kiln_read_options_init(&options);
    options.resources = give_resource;
    options.user = &files;
    return kiln_read_memory(context, files.model.data, files.model.size, &options, document, report);
}
