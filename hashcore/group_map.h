/* A hash map in a thread block's shared memory, from any 64-bit keys to the dense numbers 0, 1, 2
 * and so on. It removes duplicates before they reach a table. Any block size will do.
 *
 *     HC_SCRATCH HC_GROUP_MAP_STORAGE(9) storage;      // 2^9 slots; at most 2^15
 *     const hc_group_map map = HC_GROUP_MAP(storage, 16);
 *
 * Barriers must separate clearing, inserting and reading. */
#ifndef HASHCORE_GROUP_MAP_H
#define HASHCORE_GROUP_MAP_H

#include "hashcore/kernel.h"

/* Zero marks a free slot, so the key zero has a slot of its own, after the others. */
#define HC_GROUP_MAP_STORAGE(bits)                                                                 \
    struct {                                                                                       \
        uint64_t keys[(1 << (bits)) + 1];                                                          \
        uint16_t numbers[(1 << (bits)) + 1];                                                       \
        uint16_t slots[(1 << (bits)) + 1];                                                         \
        uint32_t size;                                                                             \
    }

typedef struct hc_group_map {
    uint64_t *keys;    /* by slot */
    uint16_t *numbers; /* by slot */
    uint16_t *slots;   /* by number */
    uint32_t *size;
    uint32_t slot_count;
    uint32_t max_probes;
} hc_group_map;

/* A key is refused once `max_probes` slots have been tried. With as many probes as slots, that
 * happens only when every slot is taken; fewer keep a full map fast. */
#define HC_GROUP_MAP(storage, max_probes)                                                          \
    {                                                                                              \
        (storage).keys, (storage).numbers, (storage).slots, &(storage).size,                       \
            sizeof(storage).keys / sizeof(uint64_t) - 1, max_probes                                \
    }

/* Every thread calls this, with its own number below `threads`. */
HC_FN void hc_group_map_clear(const hc_group_map *map, int thread, int threads)
{
    for (int slot = thread; slot <= (int)map->slot_count; slot += threads) {
        map->keys[slot] = 0;
    }
    if (thread == 0) {
        *map->size = 0;
    }
}

HC_FN uint32_t hc_group_map_slot(const hc_group_map *map, uint64_t key, uint32_t probe)
{
    const uint32_t start = (uint32_t)((key * 0x9E3779B97F4A7C15U >> 32) * map->slot_count >> 32);
    return key ? (start + probe) & (map->slot_count - 1) : map->slot_count;
}

/* Returns whether the key is in the map. One that is refused leaves the map as it was, and is
 * refused every later time. */
HC_FN bool hc_group_map_insert(const hc_group_map *map, uint64_t key)
{
    const uint64_t stored = key ? key : 1;
    uint32_t probe = 0;
    uint32_t slot = 0;
    uint64_t before = 0;
    HC_ROLLED
    do {
        slot = hc_group_map_slot(map, key, probe);
        before = hc_scratch_swap_if_zero(&map->keys[slot], stored);
    } while ((before != 0) & (before != stored) & (++probe < map->max_probes));
    if (before == 0) {
        const uint32_t number = hc_scratch_add(map->size, 1);
        map->numbers[slot] = (uint16_t)number;
        map->slots[number] = (uint16_t)slot;
    }
    return (before == 0) | (before == stored);
}

HC_FN uint32_t hc_group_map_size(const hc_group_map *map)
{
    return *map->size;
}

/* The key's number, which is below the map's size, or -1. */
HC_FN int hc_group_map_find(const hc_group_map *map, uint64_t key)
{
    for (uint32_t probe = 0; probe < map->max_probes; probe++) {
        const uint32_t slot = hc_group_map_slot(map, key, probe);
        if (map->keys[slot] == 0) {
            break;
        }
        if (key == 0 || map->keys[slot] == key) {
            return map->numbers[slot];
        }
    }
    return -1;
}

HC_FN uint64_t hc_group_map_key(const hc_group_map *map, int number)
{
    const uint32_t slot = map->slots[number];
    return slot == map->slot_count ? 0 : map->keys[slot];
}

#endif
