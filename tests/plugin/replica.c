#include "tests/plugin/replica.h"

#include "tests/plugin/buffers.h"

#include <string.h>

enum { PIECE_ARRAYS = 6 };

static svx_array *array_number(svx_pieces *pieces, int number)
{
    svx_array *arrays[PIECE_ARRAYS] = {&pieces->removed, &pieces->pieces, &pieces->positions,
                                       &pieces->normals, &pieces->colors, &pieces->triangles};
    return arrays[number];
}

static svx_pieces *host_copy_of(const svx_pieces *pieces)
{
    svx_pieces *copy = g_memdup2(pieces, sizeof *pieces);
    for (int i = 0; i < PIECE_ARRAYS; i++) {
        svx_array *array = array_number(copy, i);
        *array = host_array(array_read(*array), array->format, array->count);
    }
    return copy;
}

static void free_host_copy(void *copy)
{
    for (int i = 0; i < PIECE_ARRAYS; i++) {
        g_free(array_number(copy, i)->data);
    }
    g_free(copy);
}

coord id_of(const svx_pieces *pieces, size_t index)
{
    const int32_t *id = ((const svx_piece *)pieces->pieces.data)[index].key;
    return (coord){id[0], id[1], id[2]};
}

void assert_pieces_equal(const svx_pieces *a, const svx_pieces *b)
{
    svx_pieces first = *a;
    svx_pieces second = *b;
    assert_int_equal(a->reset, b->reset);
    for (int i = 0; i < PIECE_ARRAYS; i++) {
        assert_arrays_equal(*array_number(&first, i), *array_number(&second, i));
    }
}

/* ---- Triangles that hold their own corners ---- */

typedef struct corner {
    float position[3], normal[3];
    uint8_t rgb[4];
} corner;

enum { TRIANGLE_BYTES = 3 * sizeof(corner) };

static GArray *triangles_of(const svx_mesh *mesh, svx_piece piece)
{
    assert_true((uint64_t)piece.first_vertex + piece.vertex_count <= mesh->positions.count);
    assert_true((uint64_t)piece.first_triangle + piece.triangle_count <= mesh->triangles.count);
    const uint32_t *indices = (const uint32_t *)mesh->triangles.data;
    GArray *triangles = g_array_new(FALSE, TRUE, TRIANGLE_BYTES);
    corner *corners = (corner *)g_array_set_size(triangles, piece.triangle_count)->data;
    for (size_t i = 0; i < 3 * (size_t)piece.triangle_count; i++) {
        uint32_t index = indices[3 * (size_t)piece.first_triangle + i];
        assert_true(index < piece.vertex_count);
        size_t at = 3 * ((size_t)piece.first_vertex + index);
        memcpy(corners[i].position, (const float *)mesh->positions.data + at, sizeof(float[3]));
        memcpy(corners[i].normal, (const float *)mesh->normals.data + at, sizeof(float[3]));
        if (mesh->colors.count > 0) {
            memcpy(corners[i].rgb, (const uint8_t *)mesh->colors.data + at, 3);
        }
    }
    return triangles;
}

static int compare_triangles(const void *a, const void *b)
{
    return memcmp(a, b, TRIANGLE_BYTES);
}

static gboolean collect_triangles(void *id G_GNUC_UNUSED, void *piece, void *all)
{
    const GArray *triangles = piece;
    g_array_append_vals(all, triangles->data, triangles->len);
    return FALSE;
}

size_t assert_replica_matches(const replica *self, svx_map *map)
{
    AUTO_MESH mesh = mesh_with(map, self->min_weight, SVX_MEMORY_HOST);
    const svx_piece whole = {.vertex_count = (uint32_t)mesh->positions.count,
                             .triangle_count = (uint32_t)mesh->triangles.count};
    g_autoptr(GArray) expected = triangles_of(mesh, whole);
    g_autoptr(GArray) held = g_array_new(FALSE, FALSE, TRIANGLE_BYTES);
    g_tree_foreach(self->pieces, collect_triangles, held);
    assert_int_equal(held->len, expected->len);
    g_array_sort(held, compare_triangles);
    g_array_sort(expected, compare_triangles);
    assert_true(held->len == 0 ||
                memcmp(held->data, expected->data, (size_t)held->len * TRIANGLE_BYTES) == 0);
    return held->len;
}

/* ---- The replica ---- */

static int compare_ids(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return compare_keys(a, b);
}

replica *replica_new(uint32_t min_weight, svx_memory memory)
{
    replica self = {min_weight, memory,
                    .pieces =
                        g_tree_new_full(compare_ids, NULL, g_free, (GDestroyNotify)g_array_unref)};
    return g_memdup2(&self, sizeof self);
}

void replica_free(replica *self)
{
    g_tree_unref(self->pieces);
    g_free(self);
}

static void check_layout(svx_pieces pieces, svx_memory memory)
{
    const svx_format formats[PIECE_ARRAYS] = {SVX_FORMAT_I32X3, SVX_FORMAT_PIECE, SVX_FORMAT_F32X3,
                                              SVX_FORMAT_F32X3, SVX_FORMAT_RGB8,  SVX_FORMAT_U32X3};
    for (int i = 0; i < PIECE_ARRAYS; i++) {
        assert_array_is(*array_number(&pieces, i), formats[i], memory);
    }
    assert_int_equal(pieces.struct_size, sizeof pieces);
    assert_int_equal(pieces.normals.count, pieces.positions.count);
    assert_true(pieces.colors.count == 0 || pieces.colors.count == pieces.positions.count);
}

static void apply_from_host(replica *self, const svx_pieces *pieces)
{
    if (pieces->reset) {
        g_tree_remove_all(self->pieces);
    }
    const coord *vanished = pieces->removed.data;
    for (size_t i = 0; i < pieces->removed.count; i++) {
        assert_true(i == 0 || compare_keys(&vanished[i - 1], &vanished[i]) < 0);
        g_tree_remove(self->pieces, &vanished[i]);
    }
    const svx_mesh all = {.positions = pieces->positions,
                          .normals = pieces->normals,
                          .colors = pieces->colors,
                          .triangles = pieces->triangles};
    const svx_piece *list = pieces->pieces.data;
    for (size_t i = 0; i < pieces->pieces.count; i++) {
        assert_true(i == 0 || compare_keys(list[i - 1].key, list[i].key) < 0);
        assert_true(list[i].triangle_count > 0);
        g_tree_insert(self->pieces, g_memdup2(list[i].key, sizeof(coord)),
                      triangles_of(&all, list[i]));
    }
    assert_true(pieces->revision >= self->revision);
    self->revision = pieces->revision;
}

void replica_apply(replica *self, const svx_pieces *pieces)
{
    check_layout(*pieces, self->memory);
    svx_pieces *copy = host_copy_of(pieces);
    apply_from_host(self, copy);
    free_host_copy(copy);
}

void replica_catch_up(replica *self, svx_map *map)
{
    AUTO_PIECES pieces = PIECES_OF(map, .min_weight = self->min_weight, .memory = self->memory,
                                   .since = self->revision);
    replica_apply(self, pieces);
}

/* ---- Streams ---- */

GPtrArray *parts_new(void)
{
    return g_ptr_array_new_with_free_func(free_host_copy);
}

int32_t keep_part(void *parts, const svx_pieces *part, double progress G_GNUC_UNUSED)
{
    g_ptr_array_add(parts, host_copy_of(part));
    api->release(part);
    return 0;
}

void replica_apply_parts(replica *self, const GPtrArray *parts)
{
    for (uint32_t i = 0; i < parts->len; i++) {
        apply_from_host(self, parts->pdata[i]);
    }
}
