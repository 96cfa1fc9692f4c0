// Numbers a mesh's points, wedges and triangles in spatial order, and links the faces round each point.
#include "simplify/mesh.h"

#include "base/buckets.h"
#include "mesh/cells.h"

#include <assert.h>
#include <string.h>

static Float4 to_local(const CollapseMesh *mesh, const float *position) {
    return kiln_float4(kiln_scale(kiln_sub(kiln_vec3_load(position), mesh->centre), mesh->scale));
}

// Lists the first vertex of each point that is used, and marks the vertices that are.
static uint32_t list_points(const SimplifyMesh *source, Triangles triangles, bool *is_used, uint32_t *firsts,
                            Arena *scratch) {
    bool *is_listed = KILN_ZEROED(scratch, bool, source->vertex_count);
    for (size_t i = 0; i < (size_t)triangles.count * 3; i++) {
        is_used[triangles.indices[i]] = true;
    }
    uint32_t count = 0;
    for (uint32_t v = 0; is_listed && v < source->vertex_count; v++) {
        if (is_used[v] && !is_listed[source->point_of[v]]) {
            is_listed[source->point_of[v]] = true;
            firsts[count++] = source->point_of[v];
        }
    }
    return count;
}

// How the source's vertices and triangles become the mesh's.
typedef struct Renumbering {
    CollapseMesh *mesh;
    Triangles triangles;
    bool *is_used;      // for each vertex
    uint32_t *firsts;   // for each point, its first vertex
    uint32_t *point_of; // for each vertex
    uint32_t *wedge_of;
    uint32_t *lowest;      // for each triangle, its lowest point
    const uint32_t *order; // the triangles, sorted by that
} Renumbering;

static void choose_frame(CollapseMesh *mesh, const uint32_t *firsts) {
    Box bounds = KILN_EMPTY_BOX;
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        kiln_box_include(&bounds, kiln_vec3_load(mesh->source->positions + (size_t)firsts[p] * 3));
    }
    const double side = kiln_box_longest_side(&bounds);
    mesh->centre = side > 0 ? kiln_box_centre(&bounds) : (Vec3){0};
    mesh->scale = side > 0 ? ldexp(1, -ilogb(side)) : 1;
}

static void number_wedges(const Renumbering *numbers, Arena *arena) {
    CollapseMesh *mesh = numbers->mesh;
    const SimplifyMesh *source = mesh->source;
    uint32_t *ends = mesh->first_wedges + 1;
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        numbers->point_of[numbers->firsts[p]] = p;
    }
    for (uint32_t v = 0; v < source->vertex_count; v++) {
        if (numbers->is_used[v]) {
            ends[numbers->point_of[v] = numbers->point_of[source->point_of[v]]]++;
        }
    }
    uint32_t count = 0;
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        count += ends[p];
        ends[p] = count - ends[p];
    }
    mesh->wedges = KILN_ALLOC(arena, Wedge, count);
    mesh->values = KILN_ZEROED(arena, Float4, (size_t)count * mesh->attribute_groups);
    mesh->wedge_quadrics = KILN_ALLOC(arena, WedgeQuadric, (size_t)count * mesh->attribute_groups);
    for (uint32_t v = 0; !arena->failed && v < source->vertex_count; v++) {
        if (numbers->is_used[v]) {
            numbers->wedge_of[v] = ends[numbers->point_of[v]]++;
            mesh->wedges[numbers->wedge_of[v]] = (Wedge){v, source->island_of[v], KILN_NONE, KILN_NONE};
        }
    }
}

// Fills a chunk's points, and finds the lowest points of as large a part of the triangles.
static void fill_chunk(void *context, size_t chunk) {
    const Renumbering *numbers = context;
    const CollapseMesh *mesh = numbers->mesh;
    const SimplifyMesh *source = mesh->source;
    for (uint32_t p = chunk_start(mesh, chunk); p < chunk_start(mesh, chunk + 1); p++) {
        mesh->positions[p] = to_local(mesh, source->positions + (size_t)numbers->firsts[p] * 3);
        mesh->points[p] = (Point){.parent = KILN_NONE};
        for (size_t wedge = mesh->first_wedges[p]; wedge < mesh->first_wedges[p + 1]; wedge++) {
            const size_t vertex = mesh->wedges[wedge].vertex;
            mesh->points[p].is_locked |= source->is_locked && source->is_locked[vertex];
            for (uint32_t k = 0; k < source->attribute_count; k++) {
                mesh->values[wedge * mesh->attribute_groups + k / 4][k % 4] =
                    source->attributes[k].values[vertex * source->attributes[k].stride];
            }
        }
    }
    const uint64_t count = numbers->triangles.count;
    for (size_t t = count * chunk / chunk_count(mesh); t < count * (chunk + 1) / chunk_count(mesh); t++) {
        const uint32_t *corners = numbers->triangles.indices + t * 3;
        const uint32_t *point_of = numbers->point_of;
        numbers->lowest[t] = KILN_MIN(point_of[corners[0]], KILN_MIN(point_of[corners[1]], point_of[corners[2]]));
    }
}

static void copy_triangles(void *context, size_t chunk) {
    const Renumbering *numbers = context;
    const CollapseMesh *mesh = numbers->mesh;
    for (size_t t = mesh->first_faces[chunk]; t < mesh->first_faces[chunk + 1]; t++) {
        const uint32_t *corners = numbers->triangles.indices + (size_t)numbers->order[t] * 3;
        for (size_t c = 0; c < 3; c++) {
            mesh->start.indices[t * 3 + c] = numbers->point_of[corners[c]];
            mesh->start_wedges[t * 3 + c] = numbers->wedge_of[corners[c]];
        }
    }
}

static void sort_triangles(Renumbering *numbers, Arena *scratch) {
    const CollapseMesh *mesh = numbers->mesh;
    const Buckets sorted = kiln_buckets_create(scratch, numbers->lowest, numbers->triangles.count, mesh->point_count);
    if (scratch->failed) {
        return;
    }
    numbers->order = sorted.members;
    for (uint32_t chunk = 0; chunk <= chunk_count(mesh); chunk++) {
        mesh->first_faces[chunk] = sorted.starts[chunk_start(mesh, chunk)];
    }
    kiln_pool_for(mesh->pool, chunk_count(mesh), copy_triangles, numbers);
}

bool kiln_collapse_mesh_place(const CollapseMesh *mesh, uint32_t shape, const Float4 *rest, Float4 *placed) {
    Arena scratch = {0};
    uint32_t *vertices = KILN_ALLOC(&scratch, uint32_t, mesh->point_count);
    float *positions = KILN_ALLOC(&scratch, float, (size_t)mesh->point_count * 3);
    if (!scratch.failed) {
        const double unit = 1 / mesh->scale;
        for (size_t p = 0; p < mesh->point_count; p++) {
            vertices[p] = first_vertex(mesh, (uint32_t)p);
            kiln_vec3_store(positions + p * 3,
                            kiln_add(kiln_scale((Vec3){rest[p][0], rest[p][1], rest[p][2]}, unit), mesh->centre));
        }
        scratch.failed =
            !mesh->source->shapes.place(mesh->source->shapes.context, shape, vertices, mesh->point_count, positions);
        // Products of four lengths must stay finite.
        const Float4 far = float4_splat(1e6F);
        for (size_t p = 0; p < mesh->point_count; p++) {
            const Float4 position = to_local(mesh, positions + p * 3);
            placed[p] = kiln_float4_select(float4_abs(position) < far, position, rest[p]);
        }
    }
    return kiln_arena_finish(&scratch);
}

static void place_guide_shapes(CollapseMesh *mesh, Arena *arena) {
    Arena scratch = {0};
    const size_t count = mesh->point_count;
    mesh->shape_positions = KILN_ALLOC(arena, Lanes, count * SHAPE_GROUPS);
    mesh->shape_quadrics = KILN_ALLOC(arena, ShapeQuadric, count * SHAPE_GROUPS);
    Float4 *placed = KILN_ALLOC(&scratch, Float4, count * 4);
    for (uint32_t group = 0; !arena->failed && !scratch.failed && group < SHAPE_GROUPS; group++) {
        for (uint32_t lane = 0; lane < 4; lane++) {
            if (group + lane == 0) {
                memcpy(placed, mesh->positions, count * sizeof *placed);
            } else if (!kiln_collapse_mesh_place(mesh, group * 4 + lane - 1, mesh->positions, placed + lane * count)) {
                scratch.failed = true;
            }
        }
        for (size_t p = 0; !scratch.failed && p < count; p++) {
            mesh->shape_positions[p * SHAPE_GROUPS + group] =
                lanes_of(placed[p], placed[count + p], placed[2 * count + p], placed[3 * count + p]);
        }
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}

// A large chunk has less border, and still fits a core's cache. A small mesh needs several all the same, for the
// threads.
static uint32_t chunk_bits_for(uint32_t point_count) {
    uint32_t bits = 10;
    while (bits < 12 && point_count >> bits > 8) {
        bits++;
    }
    return bits;
}

static void allocate(CollapseMesh *mesh, uint32_t triangle_count, Arena *arena) {
    mesh->positions = KILN_ALLOC(arena, Float4, mesh->point_count);
    mesh->points = KILN_ALLOC(arena, Point, mesh->point_count);
    mesh->first_wedges = KILN_ZEROED(arena, uint32_t, (size_t)mesh->point_count + 1);
    mesh->quadrics = KILN_ALLOC(arena, Quadric, mesh->point_count);
    mesh->keys = KILN_ALLOC(arena, uint16_t, mesh->point_count);
    mesh->rings = KILN_ZEROED(arena, RingLog, chunk_count(mesh));
    mesh->start = (Triangles){KILN_ALLOC(arena, uint32_t, (size_t)triangle_count * 3), triangle_count};
    mesh->start_wedges = KILN_ALLOC(arena, uint32_t, (size_t)triangle_count * 3);
    mesh->first_faces = KILN_ALLOC(arena, uint32_t, (size_t)chunk_count(mesh) + 1);
    mesh->faces = KILN_ALLOC(arena, Face, triangle_count);
}

CollapseMesh kiln_collapse_mesh_build(Pool *pool, const SimplifyMesh *source, Triangles triangles, Arena *arena) {
    assert(source->attribute_count <= KILN_MAX_SIMPLIFY_ATTRIBUTES && triangles.count < KILN_NONE / 4);
    Arena scratch = {0};
    CollapseMesh mesh = {pool, source, .attribute_groups = (source->attribute_count + 3) / 4};
    Renumbering numbers = {&mesh,
                           triangles,
                           KILN_ZEROED(&scratch, bool, source->vertex_count),
                           KILN_ALLOC(&scratch, uint32_t, source->vertex_count),
                           KILN_ALLOC(&scratch, uint32_t, source->vertex_count),
                           KILN_ALLOC(&scratch, uint32_t, source->vertex_count),
                           .lowest = KILN_ALLOC(&scratch, uint32_t, triangles.count)};
    mesh.point_count = scratch.failed ? 0 : list_points(source, triangles, numbers.is_used, numbers.firsts, &scratch);
    mesh.chunk_bits = chunk_bits_for(mesh.point_count);
    choose_frame(&mesh, numbers.firsts);
    kiln_morton_sort(source->positions, numbers.firsts, mesh.point_count, &scratch);
    allocate(&mesh, triangles.count, arena);
    if (!arena->failed && !scratch.failed) {
        number_wedges(&numbers, arena);
    }
    if (!arena->failed && !scratch.failed) {
        kiln_pool_for(pool, chunk_count(&mesh), fill_chunk, &numbers);
        sort_triangles(&numbers, &scratch);
    }
    arena->failed |= !kiln_arena_finish(&scratch);
    arena->failed = arena->failed || !kiln_collapse_mesh_link(&mesh);
    if (!arena->failed && source->shapes.place) {
        place_guide_shapes(&mesh, arena);
    }
    return mesh;
}

typedef struct ChunkLinks {
    uint32_t triangles;
    uint32_t foreign; // the first corner whose point is in another chunk; their `next` make a list
    double area;
} ChunkLinks;

typedef struct Linking {
    const CollapseMesh *mesh;
    ChunkLinks *chunks;
} Linking;

static void link_corner(const CollapseMesh *mesh, uint32_t corner) {
    Face *face = &mesh->faces[corner / 4];
    Point *point = &mesh->points[face->points[corner % 4]];
    face->next[corner % 4] = point->first_corner;
    point->first_corner = corner;
    point->valence++;
}

static void link_chunk(void *context, size_t chunk) {
    const Linking *linking = context;
    const CollapseMesh *mesh = linking->mesh;
    for (size_t p = chunk_start(mesh, chunk); p < chunk_start(mesh, chunk + 1); p++) {
        mesh->points[p].first_corner = KILN_NONE;
        mesh->points[p].valence = 0;
    }
    ChunkLinks links = {.foreign = KILN_NONE};
    for (uint32_t t = mesh->first_faces[chunk]; t < mesh->first_faces[chunk + 1]; t++) {
        Face *face = &mesh->faces[t];
        const uint32_t *corners = mesh->start.indices + (size_t)t * 3;
        const uint32_t points[] = {root_point(mesh, corners[0]), root_point(mesh, corners[1]),
                                   root_point(mesh, corners[2])};
        if (points[0] == points[1] || points[1] == points[2] || points[2] == points[0]) {
            face->points[0] = KILN_NONE;
            continue;
        }
        for (uint32_t c = 0; c < 3; c++) {
            const uint32_t wedge = mesh->start_wedges[(size_t)t * 3 + c];
            face->points[c] = points[c];
            face->wedges[c] = points[c] == corners[c] ? wedge : root_wedge(mesh, wedge);
            if (chunk_of(mesh, points[c]) == chunk) {
                link_corner(mesh, t * 4 + c);
            } else {
                face->next[c] = links.foreign;
                links.foreign = t * 4 + c;
            }
        }
        const Float4 normal = float4_cross(mesh->positions[points[1]] - mesh->positions[points[0]],
                                           mesh->positions[points[2]] - mesh->positions[points[0]]);
        links.area += sqrtf(kiln_float4_dot(normal, normal)) / 2;
        links.triangles++;
    }
    linking->chunks[chunk] = links;
}

bool kiln_collapse_mesh_link(CollapseMesh *mesh) {
    Arena scratch = {0};
    Linking linking = {mesh, KILN_ALLOC(&scratch, ChunkLinks, chunk_count(mesh))};
    if (linking.chunks) {
        kiln_pool_for(mesh->pool, chunk_count(mesh), link_chunk, &linking);
        mesh->triangle_count = 0;
        mesh->area = 0;
        for (const ChunkLinks *links = linking.chunks; links < linking.chunks + chunk_count(mesh); links++) {
            mesh->triangle_count += links->triangles;
            mesh->area += links->area;
            for (uint32_t corner = links->foreign; corner != KILN_NONE;) {
                const uint32_t next = mesh->faces[corner / 4].next[corner % 4];
                link_corner(mesh, corner);
                corner = next;
            }
        }
    }
    return kiln_arena_finish(&scratch);
}
