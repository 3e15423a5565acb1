#include "host/viewer/mesh_layout.h"

enum { MAX_OUTLINE = 4096 }; /* enough to frame a map, and few enough to do so at every update */

typedef struct placed_piece {
    int32_t key[3]; /* first, so that a key can stand for its piece in the tree */
    slot_range range;
    uint32_t vertex_count, triangle_count;
} placed_piece;

static int compare_keys(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    const int32_t *a = left;
    const int32_t *b = right;
    for (int axis = 2; axis >= 0; axis--) {
        if (a[axis] != b[axis]) {
            return a[axis] < b[axis] ? -1 : 1;
        }
    }
    return 0;
}

mesh_layout mesh_layout_make(uint32_t page_slots)
{
    return (mesh_layout){range_pool_make(page_slots),
                         g_tree_new_full(compare_keys, NULL, NULL, g_free)};
}

void mesh_layout_clear(mesh_layout *layout)
{
    range_pool_clear(&layout->pool);
    g_clear_pointer(&layout->pieces, g_tree_unref);
}

/* ---- Changed pieces ---- */

static uint32_t slots_for(const svx_piece *piece)
{
    size_t index_bytes = sizeof(uint16_t[3]) * piece->triangle_count;
    return piece->vertex_count +
           (uint32_t)((index_bytes + sizeof(mesh_vertex) - 1) / sizeof(mesh_vertex));
}

static void pack(const svx_pieces *from, const svx_piece *piece, mesh_vertex *slots)
{
    size_t first = 3 * (size_t)piece->first_vertex;
    const float *position = (const float *)from->positions.data + first;
    const float *normal = (const float *)from->normals.data + first;
    const uint8_t *color = from->colors.count ? (const uint8_t *)from->colors.data + first : NULL;
    for (size_t i = 0; i < piece->vertex_count; i++) {
        slots[i] = (mesh_vertex){0};
        for (size_t axis = 0; axis < 3; axis++) {
            slots[i].position[axis] = position[3 * i + axis];
            slots[i].normal[axis] = (int8_t)(normal[3 * i + axis] * INT8_MAX);
            slots[i].color[axis] = color ? color[3 * i + axis] : 0;
        }
    }
    const uint32_t *wide =
        (const uint32_t *)from->triangles.data + 3 * (size_t)piece->first_triangle;
    uint16_t *narrow = (uint16_t *)(slots + piece->vertex_count);
    for (size_t i = 0; i < 3 * (size_t)piece->triangle_count; i++) {
        narrow[i] = (uint16_t)wide[i]; /* a block has only a few thousand edges */
    }
}

static void drop(mesh_layout *layout, const int32_t key[3])
{
    const placed_piece *held = g_tree_lookup(layout->pieces, key);
    if (held) {
        range_pool_give_back(&layout->pool, held->range);
        g_tree_remove(layout->pieces, key);
    }
}

/* All go before any is placed, so that the room of neighbours joins into long gaps. */
static void drop_outdated(mesh_layout *layout, const svx_pieces *changed)
{
    while (changed->reset && g_tree_nnodes(layout->pieces) > 0) {
        drop(layout, g_tree_node_key(g_tree_node_first(layout->pieces)));
    }
    for (size_t i = 0; i < changed->removed.count; i++) {
        drop(layout, (const int32_t *)changed->removed.data + 3 * i);
    }
    for (size_t i = 0; i < changed->pieces.count; i++) {
        drop(layout, ((const svx_piece *)changed->pieces.data)[i].key);
    }
}

static slot_range place(mesh_layout *layout, const svx_piece *piece)
{
    placed_piece *placed = g_new(placed_piece, 1);
    *placed = (placed_piece){{piece->key[0], piece->key[1], piece->key[2]},
                             range_pool_take(&layout->pool, slots_for(piece)),
                             piece->vertex_count,
                             piece->triangle_count};
    g_tree_insert(layout->pieces, placed->key, placed);
    return placed->range;
}

static void add_to_runs(GArray *runs, slot_range range)
{
    slot_range *last = runs->len ? &g_array_index(runs, slot_range, runs->len - 1) : NULL;
    if (last && slot_range_follows(last, &range)) {
        last->count += range.count;
    } else {
        g_array_append_val(runs, range);
    }
}

/* ---- The whole mesh ---- */

static GArray *new_array(size_t element_size)
{
    return g_array_new(FALSE, FALSE, (guint)element_size);
}

static void clear_draws(void *element)
{
    page_draws *draws = element;
    g_array_unref(draws->index_counts);
    g_array_unref(draws->index_offsets);
    g_array_unref(draws->first_vertices);
}

static void add_draw(page_draws *draws, const placed_piece *piece)
{
    int32_t index_count = 3 * (int32_t)piece->triangle_count;
    uintptr_t index_offset = sizeof(mesh_vertex) * (piece->range.first + piece->vertex_count);
    int32_t first_vertex = (int32_t)piece->range.first;
    g_array_append_val(draws->index_counts, index_count);
    g_array_append_val(draws->index_offsets, index_offset);
    g_array_append_val(draws->first_vertices, first_vertex);
}

static void list_pieces(const mesh_layout *layout, mesh_patch *patch)
{
    patch->pages = new_array(sizeof(page_draws));
    g_array_set_clear_func(patch->pages, clear_draws);
    while (patch->pages->len < layout->pool.pages) {
        page_draws draws = {new_array(sizeof(int32_t)), new_array(sizeof(uintptr_t)),
                            new_array(sizeof(int32_t))};
        g_array_append_val(patch->pages, draws);
    }
    patch->outline = new_array(sizeof(int32_t[3]));
    uint64_t outline_step = (uint64_t)g_tree_nnodes(layout->pieces) / MAX_OUTLINE + 1;
    for (GTreeNode *node = g_tree_node_first(layout->pieces); node; node = g_tree_node_next(node)) {
        const placed_piece *piece = g_tree_node_value(node);
        add_draw(&g_array_index(patch->pages, page_draws, piece->range.page), piece);
        if (patch->pieces++ % outline_step == 0) {
            g_array_append_vals(patch->outline, piece->key, 1);
        }
        patch->triangles += piece->triangle_count;
    }
}

bool mesh_layout_update(mesh_layout *layout, const svx_pieces *changed, mesh_patch *patch,
                        GError **error)
{
    const svx_piece *pieces = changed->pieces.data;
    size_t slot_count = 0;
    for (size_t i = 0; i < changed->pieces.count; i++) {
        slot_count += slots_for(&pieces[i]);
    }
    patch->slots = g_try_new(mesh_vertex, MAX(slot_count, 1));
    if (!patch->slots) {
        return HOST_FAIL(error, "no memory for %zu MB of mesh. A larger --voxel needs less",
                         slot_count * sizeof(mesh_vertex) / 1000000);
    }
    drop_outdated(layout, changed);
    patch->runs = new_array(sizeof(slot_range));
    patch->changed_pieces = changed->pieces.count;
    mesh_vertex *next = patch->slots;
    for (size_t i = 0; i < changed->pieces.count; i++) {
        slot_range range = place(layout, &pieces[i]);
        pack(changed, &pieces[i], next);
        next += range.count;
        add_to_runs(patch->runs, range);
    }
    list_pieces(layout, patch);
    return true;
}

void mesh_patch_clear(mesh_patch *patch)
{
    g_clear_pointer(&patch->slots, g_free);
    g_clear_pointer(&patch->runs, g_array_unref);
    g_clear_pointer(&patch->pages, g_array_unref);
    g_clear_pointer(&patch->outline, g_array_unref);
}
