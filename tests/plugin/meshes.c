#include "tests/plugin/meshes.h"

#include "tests/plugin/buffers.h"

#include <stdlib.h>
#include <string.h>

vec3 mesh_position(const svx_mesh *mesh, size_t vertex)
{
    return vector_at(mesh->positions, vertex);
}

vec3 mesh_normal(const svx_mesh *mesh, size_t vertex)
{
    return vector_at(mesh->normals, vertex);
}

const uint8_t *mesh_color(const svx_mesh *mesh, size_t vertex)
{
    return (const uint8_t *)mesh->colors.data + 3 * vertex;
}

/* ---- Topology ---- */

enum { MAX_FAN = 40 }; /* a vertex lies in four cells, each of ten triangles at most */

/* The triangles round a vertex v: each is (v, from[i], to[i]). */
typedef struct fan {
    uint32_t count;
    uint32_t from[MAX_FAN], to[MAX_FAN];
} fan;

/* The triangle that begins at `vertex`; the fan's count if there is none. */
static uint32_t fan_find(const fan *around, uint32_t vertex)
{
    uint32_t i = 0;
    while (i < around->count && around->from[i] != vertex) {
        i++;
    }
    return i;
}

static fan *collect_fans(const svx_mesh *mesh)
{
    fan *fans = g_new0(fan, mesh->positions.count);
    for (size_t i = 0; i < 3 * mesh->triangles.count; i++) {
        const uint32_t *corners = (const uint32_t *)mesh->triangles.data + i / 3 * 3;
        assert_true(corners[i % 3] < mesh->positions.count);
        fan *around = &fans[corners[i % 3]];
        uint32_t from = corners[(i + 1) % 3];
        if (around->count == MAX_FAN || fan_find(around, from) < around->count) {
            fail_msg("the edge from vertex %u to %u is run along twice", corners[i % 3], from);
        }
        around->from[around->count] = from;
        around->to[around->count++] = corners[(i + 2) % 3];
    }
    return fans;
}

/* Gives the number of open edges that arrive at the vertex. */
static size_t check_fan(const fan *around)
{
    assert_true(around->count > 0);
    size_t open_edges = 0;
    for (uint32_t i = 0; i < around->count; i++) {
        open_edges += fan_find(around, around->to[i]) == around->count;
    }
    uint32_t steps = 0;
    uint32_t at = 0;
    do {
        at = fan_find(around, around->to[at]);
        steps++;
    } while (at != 0 && at < around->count && steps < around->count);
    if (at == 0 && steps != around->count) {
        fail_msg("two sheets touch at a vertex");
    }
    return open_edges;
}

static int compare_positions(const void *a, const void *b)
{
    return memcmp(a, b, format_size(SVX_FORMAT_F32X3));
}

static void check_welded(const svx_mesh *mesh)
{
    g_autofree float *sorted = array_read(mesh->positions);
    qsort(sorted, mesh->positions.count, 3 * sizeof(float), compare_positions);
    for (size_t i = 1; i < mesh->positions.count; i++) {
        assert_true(compare_positions(sorted + 3 * (i - 1), sorted + 3 * i) != 0);
    }
}

static void add_triangle(const svx_mesh *mesh, const uint32_t *corners, mesh_shape *shape)
{
    vec3 a = mesh_position(mesh, corners[0]);
    vec3 ab = vec3_sub(mesh_position(mesh, corners[1]), a);
    vec3 ac = vec3_sub(mesh_position(mesh, corners[2]), a);
    vec3 area = vec3_scale(vec3_cross(ab, ac), 0.5);
    assert_true(vec3_length(area) > 0);
    shape->area += vec3_length(area);
    shape->volume += vec3_dot(a, area) / 3;
    shape->facing = vec3_add(shape->facing, area);
}

mesh_shape check_mesh(const svx_mesh *mesh)
{
    size_t vertices = mesh->positions.count;
    size_t triangles = mesh->triangles.count;
    assert_true(triangles > 0);
    assert_int_equal(mesh->normals.count, vertices);
    check_welded(mesh);

    mesh_shape shape = {0};
    g_autofree fan *fans = collect_fans(mesh);
    for (size_t i = 0; i < vertices; i++) {
        shape.open_edges += check_fan(&fans[i]);
        assert_near(vec3_length(mesh_normal(mesh, i)), 1, 1e-5);
    }
    for (size_t i = 0; i < triangles; i++) {
        add_triangle(mesh, (const uint32_t *)mesh->triangles.data + 3 * i, &shape);
    }
    size_t edges = (3 * triangles + shape.open_edges) / 2;
    shape.euler = (long)(vertices + triangles) - (long)edges;
    shape.facing = vec3_scale(shape.facing, 1 / shape.area);
    return shape;
}

/* ---- Against the truth ---- */

mesh_error measure_error(const svx_mesh *mesh, const scene *truth)
{
    assert_true(mesh->positions.count > 0);
    mesh_error error = {0};
    for (size_t i = 0; i < mesh->positions.count; i++) {
        double distance = scene_distance(truth, mesh_position(mesh, i));
        error.bias += distance / (double)mesh->positions.count;
        error.mean += fabs(distance) / (double)mesh->positions.count;
        error.worst = fmax(error.worst, fabs(distance));
    }
    return error;
}

/* Vertices chained by the cube of side `radius` that they lie in. Cubes may share a chain. */
typedef struct vertex_grid {
    const svx_mesh *mesh;
    double radius;
    size_t *first, *next; /* one more than a vertex's index; zero ends a chain */
} vertex_grid;

enum { GRID_CHAINS = 1 << 20 };

static size_t *chain_at(const vertex_grid *grid, vec3 point, int dx, int dy, int dz)
{
    long x = lround(point.x / grid->radius) + dx;
    long y = lround(point.y / grid->radius) + dy;
    long z = lround(point.z / grid->radius) + dz;
    return &grid->first[(size_t)(x + 1009 * y + 700001 * z) % GRID_CHAINS];
}

static bool is_covered(const vertex_grid *grid, vec3 point)
{
    for (int cube = 0; cube < 27; cube++) {
        size_t link = *chain_at(grid, point, cube % 3 - 1, cube / 3 % 3 - 1, cube / 9 - 1);
        for (; link; link = grid->next[link - 1]) {
            if (vec3_length(vec3_sub(mesh_position(grid->mesh, link - 1), point)) <= grid->radius) {
                return true;
            }
        }
    }
    return false;
}

double measure_coverage(const svx_mesh *mesh, const GPtrArray *views, double radius)
{
    enum { PIXEL_STEP = 61 }; /* a prime, so that samples do not line up in columns */
    g_autofree size_t *first = g_new0(size_t, GRID_CHAINS);
    g_autofree size_t *next = g_new0(size_t, mesh->positions.count + 1);
    const vertex_grid grid = {mesh, radius, first, next};
    for (size_t i = 0; i < mesh->positions.count; i++) {
        size_t *chain = chain_at(&grid, mesh_position(mesh, i), 0, 0, 0);
        next[i] = *chain;
        *chain = i + 1;
    }
    double samples = 0;
    double covered = 0;
    for (uint32_t frame = 0; frame < views->len; frame++) {
        const view *seen = views->pdata[frame];
        for (uint32_t i = 0; i < seen->pixels; i += PIXEL_STEP) {
            uint32_t u = i % seen->camera.width;
            uint32_t v = i / seen->camera.width;
            if (seen->depth[i] > 0) {
                vec3 point = scene_camera_unproject(&seen->camera, u, v, seen->depth[i]);
                covered += is_covered(&grid, point);
                samples++;
            }
        }
    }
    return covered / samples;
}

void assert_one_color(const svx_mesh *mesh, const uint8_t rgb[3])
{
    assert_true(mesh->colors.count > 0);
    assert_int_equal(mesh->colors.count, mesh->positions.count);
    for (size_t i = 0; i < mesh->colors.count; i++) {
        assert_memory_equal(mesh_color(mesh, i), rgb, 3);
    }
}

void assert_meshes_equal(const svx_mesh *a, const svx_mesh *b)
{
    assert_arrays_equal(a->positions, b->positions);
    assert_arrays_equal(a->normals, b->normals);
    assert_arrays_equal(a->colors, b->colors);
    assert_arrays_equal(a->triangles, b->triangles);
}
