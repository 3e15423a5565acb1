/* The books that the viewer keeps of its buffers, against models. */
#include "host/viewer/mesh_layout.h"
#include "tests/support/suite.h"

#include <string.h>

enum { SEED = 20260, PAGE_SLOTS = 200, MAX_PAGES = 64 };

static uint32_t below(GRand *random, uint32_t end)
{
    return (uint32_t)g_rand_int_range(random, 0, (int32_t)end);
}

/* ---- The pool ---- */

typedef bool slots_in_use[MAX_PAGES][PAGE_SLOTS];

static void mark(slots_in_use model, slot_range range, bool used)
{
    assert_true(range.page < MAX_PAGES && range.first + range.count <= PAGE_SLOTS);
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        assert_true(model[range.page][i] != used);
        model[range.page][i] = used;
    }
}

static uint32_t longest_gap(slots_in_use model, uint32_t pages)
{
    uint32_t longest = 0;
    for (uint32_t page = 0; page < pages; page++) {
        for (uint32_t i = 0, gap = 0; i < PAGE_SLOTS; i++) {
            gap = model[page][i] ? 0 : gap + 1;
            longest = MAX(longest, gap);
        }
    }
    return longest;
}

static void ranges_never_overlap_and_pages_are_added_only_when_full(void **state G_GNUC_UNUSED)
{
    enum { HOLDERS = 120, ROUNDS = 20000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    range_pool pool = range_pool_make(PAGE_SLOTS);
    slots_in_use model = {{false}};
    slot_range held[HOLDERS] = {{0}};
    for (int round = 0; round < ROUNDS; round++) {
        slot_range *range = &held[below(random, HOLDERS)];
        if (range->count > 0) {
            mark(model, *range, false);
            range_pool_give_back(&pool, *range);
            range->count = 0;
            continue;
        }
        uint32_t count = 1 + below(random, below(random, 10) ? 30 : PAGE_SLOTS);
        uint32_t pages = pool.pages + (longest_gap(model, pool.pages) < count);
        *range = range_pool_take(&pool, count);
        assert_int_equal(range->count, count);
        assert_int_equal(pool.pages, pages);
        assert_true(range->page < pages);
        mark(model, *range, true);
    }
    range_pool_clear(&pool);
}

static void successive_ranges_are_adjacent_past_small_gaps(void **state G_GNUC_UNUSED)
{
    range_pool pool = range_pool_make(PAGE_SLOTS);
    slot_range early = range_pool_take(&pool, 5);
    range_pool_take(&pool, 5);
    range_pool_give_back(&pool, early);
    slot_range large = range_pool_take(&pool, 20);
    slot_range small = range_pool_take(&pool, 2);
    assert_true(slot_range_follows(&large, &small));
    range_pool_clear(&pool);
}

/* ---- The layout ---- */

enum { IDS = 60, MAX_VERTICES = 40, MAX_TRIANGLES = 50 };

/* The content of a piece follows from its stamp. */
typedef struct model_piece {
    uint32_t stamp; /* 0: absent */
    uint32_t vertex_count, triangle_count;
} model_piece;

typedef struct piece_batch {
    svx_pieces whole;
    int32_t removed[IDS][3];
    svx_piece pieces[IDS];
    float positions[IDS * MAX_VERTICES][3], normals[IDS * MAX_VERTICES][3];
    uint8_t colors[IDS * MAX_VERTICES][3];
    uint32_t indices[IDS * MAX_TRIANGLES * 3];
} piece_batch;

static void write_id(int number, int32_t id[3])
{
    memcpy(id, (int32_t[]){number % 4 - 2, number / 4 % 3 - 1, number / 12 - 2},
           sizeof(int32_t[3]));
}

static mesh_vertex vertex_of(const model_piece *piece, uint32_t i)
{
    return (mesh_vertex){{(float)piece->stamp, (float)i, -1},
                         {0, i % 2 ? INT8_MAX : -INT8_MAX, 0},
                         {(uint8_t)piece->stamp, (uint8_t)i, 7}};
}

static uint32_t index_of(const model_piece *piece, uint32_t i)
{
    return (piece->stamp + i) % MAX(piece->vertex_count, 1);
}

static void add_piece(piece_batch *batch, int number, const model_piece *piece)
{
    svx_pieces *whole = &batch->whole;
    svx_piece *added = &batch->pieces[whole->pieces.count++];
    *added = (svx_piece){.first_vertex = (uint32_t)whole->positions.count,
                         .vertex_count = piece->vertex_count,
                         .first_triangle = (uint32_t)whole->triangles.count,
                         .triangle_count = piece->triangle_count};
    write_id(number, added->key);
    for (uint32_t i = 0; i < piece->vertex_count; i++) {
        mesh_vertex vertex = vertex_of(piece, i);
        for (int axis = 0; axis < 3; axis++) {
            batch->positions[added->first_vertex + i][axis] = vertex.position[axis];
            batch->normals[added->first_vertex + i][axis] = (float)vertex.normal[axis] / INT8_MAX;
            batch->colors[added->first_vertex + i][axis] = vertex.color[axis];
        }
    }
    for (uint32_t i = 0; i < 3 * piece->triangle_count; i++) {
        batch->indices[3 * added->first_triangle + i] = index_of(piece, i);
    }
    whole->colors.count = whole->normals.count = whole->positions.count += piece->vertex_count;
    whole->triangles.count += piece->triangle_count;
}

static void change_at_random(GRand *random, model_piece model[IDS], piece_batch *batch)
{
    batch->whole = (svx_pieces){.reset = below(random, 20) == 0,
                                .removed.data = batch->removed,
                                .pieces.data = batch->pieces,
                                .positions.data = batch->positions,
                                .normals.data = batch->normals,
                                .colors.data = batch->colors,
                                .triangles.data = batch->indices};
    for (int number = 0; number < IDS; number++) {
        uint32_t fate = below(random, 8);
        if (fate == 0 || batch->whole.reset) {
            model[number].stamp = 0;
        }
        if (fate == 0) { /* whether or not it was there */
            write_id(number, batch->removed[batch->whole.removed.count++]);
        } else if (fate < 4) {
            model[number] =
                (model_piece){1 + below(random, 100000), 3 + below(random, MAX_VERTICES - 2),
                              1 + below(random, MAX_TRIANGLES)};
            add_piece(batch, number, &model[number]);
        }
    }
}

typedef mesh_vertex page_content[PAGE_SLOTS];

static void copy_runs(const mesh_patch *patch, page_content *pages)
{
    const mesh_vertex *content = patch->slots;
    for (guint i = 0; i < patch->runs->len; i++) {
        slot_range run = g_array_index(patch->runs, slot_range, i);
        assert_true(run.page < patch->pages->len && run.first + run.count <= PAGE_SLOTS);
        memcpy(&pages[run.page][run.first], content, run.count * sizeof *content);
        content += run.count;
    }
}

/* Reads the pages as OpenGL would. */
static bool draws_piece(const page_draws *draws, guint draw, const mesh_vertex *page,
                        const model_piece *piece)
{
    const mesh_vertex *vertices = page + g_array_index(draws->first_vertices, int32_t, draw);
    const uint16_t *indices =
        (const void *)((const char *)page + g_array_index(draws->index_offsets, uintptr_t, draw));
    uint32_t count = (uint32_t)g_array_index(draws->index_counts, int32_t, draw);
    bool same = count == 3 * piece->triangle_count;
    for (uint32_t i = 0; same && i < count; i++) {
        mesh_vertex expected = vertex_of(piece, index_of(piece, i));
        same = memcmp((const char *)&vertices[indices[i]], (char *)&expected, sizeof expected) == 0;
    }
    return same;
}

static void assert_draws_model(const mesh_patch *patch, page_content *pages,
                               const model_piece *model)
{
    guint next_draw[MAX_PAGES] = {0};
    uint64_t pieces = 0;
    uint64_t triangles = 0;
    for (int number = 0; number < IDS; number++) {
        bool drawn = !model[number].stamp;
        for (guint page = 0; !drawn && page < patch->pages->len; page++) {
            const page_draws *draws = &g_array_index(patch->pages, page_draws, page);
            drawn = next_draw[page] < draws->index_counts->len &&
                    draws_piece(draws, next_draw[page], pages[page], &model[number]);
            next_draw[page] += drawn;
        }
        assert_true(drawn);
        pieces += model[number].stamp != 0;
        triangles += model[number].stamp ? model[number].triangle_count : 0;
    }
    for (guint page = 0; page < patch->pages->len; page++) {
        assert_int_equal(next_draw[page],
                         g_array_index(patch->pages, page_draws, page).index_counts->len);
    }
    assert_int_equal(patch->pieces, pieces);
    assert_int_equal(patch->triangles, triangles);
}

static void patches_leave_exactly_the_latest_pieces(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autofree piece_batch *batch = g_new(piece_batch, 1);
    g_autofree page_content *pages = g_new0(page_content, MAX_PAGES);
    model_piece model[IDS] = {{0}};
    mesh_layout layout = mesh_layout_make(PAGE_SLOTS);
    size_t runs = 0;
    size_t pieces = 0;
    for (int round = 0; round < 500; round++) {
        mesh_patch patch = {0};
        change_at_random(random, model, batch);
        assert_true(mesh_layout_update(&layout, &batch->whole, &patch, NULL));
        assert_between(patch.pages->len, 1, 20); /* the pieces fill about 8 */
        copy_runs(&patch, pages);
        assert_draws_model(&patch, pages, model);
        runs += patch.runs->len;
        pieces += patch.changed_pieces;
        mesh_patch_clear(&patch);
    }
    assert_true(runs < pieces);
    mesh_layout_clear(&layout);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_never_overlap_and_pages_are_added_only_when_full),
        cmocka_unit_test(successive_ranges_are_adjacent_past_small_gaps),
        cmocka_unit_test(patches_leave_exactly_the_latest_pieces),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
