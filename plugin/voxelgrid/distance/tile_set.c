#include "plugin/voxelgrid/distance/tile_set.h"

enum { SHIFT = 4, SIDE = 1 << SHIFT, LAST = SIDE - 1, LINES = SIDE * SIDE };

typedef struct region {
    uint64_t key;          /* packed */
    uint16_t lines[LINES]; /* at y + 16 * z, bit x */
} region;

void vg_tile_set_clear(hc_device *device, vg_tile_set *set)
{
    hc_release(device, &set->regions);
    set->count = 0;
}

/* Where the region is, or belongs. */
static size_t place_of(const vg_tile_set *set, uint64_t key)
{
    const region *regions = set->regions.data;
    size_t first = 0;
    for (size_t end = set->count; first < end;) {
        const size_t middle = (first + end) / 2;
        first = regions[middle].key < key ? middle + 1 : first;
        end = regions[middle].key < key ? end : middle;
    }
    return first;
}

static bool make_room(hc_device *device, vg_tile_set *set)
{
    const size_t used = set->count * sizeof(region);
    hc_buffer larger;
    if (used < set->regions.bytes) {
        return true;
    }
    if (!hc_allocate(device, &larger, HC_HOST, 2 * used + SIDE * sizeof(region))) {
        return false;
    }
    if (used > 0) {
        memcpy(larger.data, set->regions.data, used);
    }
    hc_release(device, &set->regions);
    set->regions = larger;
    return true;
}

/* Adds `bits` to the line of the region that holds a tile. */
static bool add_to_line(hc_device *device, vg_tile_set *set, hc_key tile, uint16_t bits)
{
    if (bits == 0) {
        return true;
    }
    const uint64_t key = vg_pack_key(tile.x >> SHIFT, tile.y >> SHIFT, tile.z >> SHIFT);
    const size_t place = place_of(set, key);
    if (place == set->count || ((region *)set->regions.data)[place].key != key) {
        if (!make_room(device, set)) {
            return false;
        }
        region *added = (region *)set->regions.data + place;
        memmove(added + 1, added, (set->count++ - place) * sizeof *added);
        *added = (region){.key = key};
    }
    ((region *)set->regions.data)[place].lines[(tile.y & LAST) + SIDE * (tile.z & LAST)] |= bits;
    return true;
}

/* Bit i stands for the tile i steps along x from `first`. */
static bool add_run(hc_device *device, vg_tile_set *set, hc_key first, uint16_t bits)
{
    const uint32_t shifted = (uint32_t)bits << (first.x & LAST);
    const hc_key next = {first.x + SIDE, first.y, first.z};
    return add_to_line(device, set, first, (uint16_t)shifted) &&
           add_to_line(device, set, next, (uint16_t)(shifted >> SIDE));
}

bool vg_tile_set_add(hc_device *device, vg_tile_set *set, const hc_key *keys, size_t count)
{
    bool added = true;
    for (size_t i = 0; added && i < count; i++) {
        added = add_run(device, set, keys[i], 1);
    }
    return added;
}

static hc_key start_of_line(const region *part, int line)
{
    const hc_key key = vg_unpack_key(part->key);
    return (hc_key){key.x * SIDE, key.y * SIDE + line % SIDE, key.z * SIDE + line / SIDE};
}

static bool spread_region(hc_device *device, const region *part, int axis, int steps,
                          vg_tile_set *to)
{
    bool added = true;
    for (int line = 0; line < LINES; line++) {
        for (int step = -steps; added && part->lines[line] && step <= steps; step++) {
            const hc_key start = start_of_line(part, line);
            const hc_key moved = {start.x + (axis == 0) * step, start.y + (axis == 1) * step,
                                  start.z + (axis == 2) * step};
            added = add_run(device, to, moved, part->lines[line]);
        }
    }
    return added;
}

bool vg_tile_set_spread(hc_device *device, vg_tile_set *set, int steps)
{
    bool added = true;
    for (int axis = 0; added && axis < 3; axis++) {
        vg_tile_set wider = {0};
        for (size_t i = 0; added && i < set->count; i++) {
            added = spread_region(device, (region *)set->regions.data + i, axis, steps, &wider);
        }
        vg_tile_set_clear(device, set);
        *set = wider;
    }
    return added;
}

/* The tiles of `range` that lie in a region, counted from its corner. */
static vg_key_range part_within(const region *part, const vg_key_range *range)
{
    const hc_key corner = start_of_line(part, 0);
    const int32_t first[3] = {corner.x, corner.y, corner.z};
    vg_key_range within;
    for (int axis = 0; axis < 3; axis++) {
        within.low[axis] = HC_MAX(range->low[axis] - first[axis], 0);
        within.high[axis] = HC_MIN(range->high[axis] - first[axis], LAST);
    }
    return within;
}

/* Visits the lines of a region that `within` meets. */
#define FOR_TILE_LINES(line, within)                                                               \
    for (int z = (within).low[2]; vg_range_size(&(within), 0) > 0 && z <= (within).high[2]; z++)   \
        for (int line = SIDE * z + (within).low[1]; line <= SIDE * z + (within).high[1]; line++)

static uint32_t bits_along(const vg_key_range *within)
{
    return ((1U << vg_range_size(within, 0)) - 1) << within->low[0];
}

/* Counts the tiles in `range`, and writes them unless `keys` is NULL. */
static size_t gather(const vg_tile_set *set, const vg_key_range *range, hc_key *keys)
{
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++) {
        const region *part = (const region *)set->regions.data + i;
        const vg_key_range within = part_within(part, range);
        FOR_TILE_LINES (line, within) {
            const uint32_t bits = part->lines[line] & bits_along(&within);
            count += keys ? 0 : hc_count_bits(bits);
            HC_FOR_BITS (x, keys ? bits : 0) {
                keys[count] = start_of_line(part, line);
                keys[count++].x += x;
            }
        }
    }
    return count;
}

bool vg_tile_set_list(hc_device *device, const vg_tile_set *set, const vg_key_range *range,
                      hc_buffer *keys)
{
    if (!hc_allocate(device, keys, HC_HOST, gather(set, range, NULL) * sizeof(hc_key))) {
        return false;
    }
    gather(set, range, keys->data);
    return true;
}

void vg_tile_set_remove(vg_tile_set *set, const vg_key_range *range)
{
    static const uint16_t nothing[LINES];
    region *regions = set->regions.data;
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++) {
        const vg_key_range within = part_within(&regions[i], range);
        FOR_TILE_LINES (line, within) {
            regions[i].lines[line] &= (uint16_t)~bits_along(&within);
        }
        if (memcmp(regions[i].lines, nothing, sizeof nothing) != 0) {
            regions[kept++] = regions[i];
        }
    }
    set->count = kept;
}
