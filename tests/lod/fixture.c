#include "lod/fixture.h"

#include "gltf/read.h"

#include <stdlib.h>

void add_grid(TestMesh *mesh, uint32_t columns, uint32_t rows, Surface *surface, double scale, Vec3 offset) {
    static const uint32_t CORNERS[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    REQUIRE(mesh->vertex_count + (columns + 1) * (rows + 1) <= MAX_TEST_VERTICES);
    uint32_t numbers[MAX_TEST_VERTICES] = {0};
    for (uint32_t i = 0; i < columns * rows * 6; i++) {
        const uint32_t x = i / 6 % columns + CORNERS[i % 6][0];
        const uint32_t y = i / 6 / columns + CORNERS[i % 6][1];
        uint32_t *number = &numbers[y * (columns + 1) + x];
        if (*number == 0) {
            const Vec3 point = surface((double)x / columns, (double)y / rows);
            kiln_vec3_store(mesh->positions[mesh->vertex_count], kiln_add(kiln_scale(point, scale), offset));
            mesh->uvs[mesh->vertex_count][0] = (float)x / (float)columns;
            mesh->uvs[mesh->vertex_count][1] = (float)y / (float)rows;
            *number = ++mesh->vertex_count;
        }
        mesh->indices[mesh->index_count++] = *number - 1;
    }
}

Vec3 ball(double u, double v) {
    const double pi = acos(-1);
    const double turn = u < 1 ? 2 * pi * u : 0;
    const double radius = v < 1 ? sin(pi * v) : 0;
    return (Vec3){radius * cos(turn), radius * sin(turn), -cos(pi * v)};
}

Fixture *fixture_create(void) {
    static const double HALF = 0.5;
    Fixture *fixture = calloc(1, sizeof *fixture);
    REQUIRE(fixture);
    fixture->document.storage = &fixture->storage;
    fixture->work = (Work){.report = &fixture->report};
    REQUIRE(kiln_resolve_bake_options(NULL, &fixture->report, &fixture->settings));
    fixture->settings.options.lod = (kiln_numbers){&HALF, 1};
    fixture->settings.options.lod_min_triangles = 0;
    return fixture;
}

void fixture_destroy(Fixture *fixture) {
    kiln_arena_free(&fixture->plan.scratch);
    kiln_document_free(&fixture->document);
    kiln_storage_free(&fixture->storage);
    kiln_report_clear(&fixture->report);
    kiln_buffer_free(&fixture->binary);
    kiln_buffer_free(&fixture->views);
    kiln_buffer_free(&fixture->accessors);
    free(fixture);
}

TestMesh *fixture_mesh(Fixture *fixture) {
    TestMesh *mesh = KILN_ZEROED(&fixture->storage.arena, TestMesh, 1);
    REQUIRE(mesh);
    return mesh;
}

KILN_PRINTF(2, 3) static const char *text_of(Fixture *fixture, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = kiln_arena_vformat(&fixture->storage.arena, format, arguments);
    va_end(arguments);
    REQUIRE(text);
    return text;
}

uint32_t fixture_view(Fixture *fixture, Bytes bytes) {
    kiln_buffer_text(&fixture->views, text_of(fixture, "%s{'buffer':0,'byteOffset':%zu,'byteLength':%zu}",
                                              fixture->view_count ? "," : "", fixture->binary.size, bytes.size));
    kiln_buffer_append(&fixture->binary, bytes.data, bytes.size);
    kiln_buffer_fill(&fixture->binary, 0, -bytes.size & 3);
    return fixture->view_count++;
}

uint32_t fixture_accessor(Fixture *fixture, Bytes bytes, uint32_t count, const char *format) {
    kiln_buffer_text(&fixture->accessors,
                     text_of(fixture, "%s{'bufferView':%u,'count':%u,%s}", fixture->accessor_count ? "," : "",
                             fixture_view(fixture, bytes), count, format));
    return fixture->accessor_count++;
}

const char *fixture_primitive(Fixture *fixture, const TestMesh *mesh, const char *attributes, const char *members) {
    const uint32_t count = mesh->vertex_count;
    const uint32_t positions =
        fixture_accessor(fixture, (Bytes){(const uint8_t *)mesh->positions, count * sizeof *mesh->positions}, count,
                         "'type':'VEC3','componentType':5126");
    const uint32_t uvs = fixture_accessor(fixture, (Bytes){(const uint8_t *)mesh->uvs, count * sizeof *mesh->uvs},
                                          count, "'type':'VEC2','componentType':5126");
    const uint32_t indices =
        fixture_accessor(fixture, (Bytes){(const uint8_t *)mesh->indices, mesh->index_count * sizeof *mesh->indices},
                         mesh->index_count, "'type':'SCALAR','componentType':5125");
    return text_of(fixture, "{'attributes':{'POSITION':%u,'TEXCOORD_0':%u%s},'indices':%u%s}", positions, uvs,
                   attributes, indices, members);
}

void fixture_plan(Fixture *fixture, const char *format, ...) {
    Arena *arena = &fixture->storage.arena;
    va_list arguments;
    va_start(arguments, format);
    const char *members = kiln_arena_vformat(arena, format, arguments);
    va_end(arguments);
    const char *json = text_of(
        fixture,
        "{'asset':{'version':'2.0'},'buffers':[{'byteLength':%zu}],'bufferViews':[%.*s],'accessors':[%.*s],%s}   ",
        fixture->binary.size, (int)fixture->views.size, (const char *)fixture->views.data, (int)fixture->accessors.size,
        (const char *)fixture->accessors.data, members);
    const uint32_t json_size = (uint32_t)strlen(json) & ~3U;
    const uint32_t binary_size = (uint32_t)fixture->binary.size;
    const uint32_t header[] = {0x46546C67, 2, 28 + json_size + binary_size, json_size, 0x4E4F534A};
    uint8_t *file = KILN_ALLOC(arena, uint8_t, header[2]);
    REQUIRE(file);
    memcpy(file, header, sizeof header);
    for (size_t i = 0; i < json_size; i++) {
        file[20 + i] = json[i] == '\'' ? '"' : (uint8_t)json[i];
    }
    memcpy(file + 20 + json_size, (const uint32_t[]){binary_size, 0x004E4942}, 8);
    memcpy(file + 28 + json_size, fixture->binary.data, binary_size);
    kiln_read_options reading;
    REQUIRE(kiln_resolve_read_options(NULL, &fixture->report, &reading));
    REQUIRE(kiln_gltf_read_memory(&fixture->work, (Bytes){file, header[2]}, &reading, &fixture->document));
    fixture->plan =
        (LodPlan){&fixture->work, &fixture->settings.options, &fixture->document, .max_count = KILN_MAX_LEVELS};
    REQUIRE(kiln_lod_plan(&fixture->plan, &fixture->settings));
}
