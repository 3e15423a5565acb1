/* The steps that test_faults.c makes fail, and what they work on. */
#ifndef TESTS_STORE_STEPS_H
#define TESTS_STORE_STEPS_H

#include "tests/plugin/sweeps.h"
#include "tests/plugin/views.h"
#include "tests/store/saving.h"

#include <slabvox_loader.h>

enum {
    WIDTH = 32,
    HEIGHT = 24,
    PIXELS = WIDTH * HEIGHT,
    WALLS = 3,
    FIRST_ROOM = 64 /* blocks: enough for one wall */
};

/* What a step starts from, if not a map of the first wall; and what it must bring about. */
enum {
    NO_MAP = 1 << 0,
    TWO_WALLS = 1 << 1,
    BUDGET = 1 << 2, /* of FIRST_ROOM, which the map must have outgrown in the end */
    CARVING = 1 << 3,
    SOURCE = 1 << 4, /* another map, of the last wall */
    SOURCE_ON_CPU = 1 << 5,
    GROWS = 1 << 6,
    EACH_WALL = 1 << 7, /* the step has a part for each wall; others have one part */
    CLOUD = 1 << 8,
    CHANNELS = 1 << 9, /* the maps have some, and frames, clouds and reads use them */
    AIR = 1 << 10,     /* the maps record free space */
    PAGED = TWO_WALLS | BUDGET,
};

typedef struct trial {
    svx_map_desc desc;
    svx_map *map, *source;
    unsigned parts; /* to do, a bit each */
    guint output;   /* a hash of what the step has read */
} trial;

typedef struct step {
    const char *name;
    unsigned (*run)(trial *on); /* returns the parts that were accepted */
    unsigned flags;
} step;

extern const step steps[];
extern const size_t step_count;

/* The suite sets these up. */
extern svx_plugin plugin;
extern void *folder;
extern const char *saved_path, *loaded_path, *channels_path, *air_path;
extern view *walls[WALLS], *far_wall; /* the former overlap */
extern sweep *row_of_points;
extern bool with_channels; /* in the present trial */

enum { CHANNEL_BLOCK_BYTES = BLOCK_BYTES + 4 * SVX_BLOCK_VOXELS * (4 + 3) };

/* Whether a call succeeded. If not, it must say what ran out. */
bool accepted(svx_status status);
#define TRY(slot, ...) accepted(plugin.slot(__VA_ARGS__, &last_error))

guint hash_bytes(const void *data, size_t size);
guint hash_file(const char *path);
void put_earlier_file(void);

bool try_creating(const svx_map_desc *desc, svx_map **map);
bool try_frame(svx_map *map, svx_frame frame);

/* Steps that trials also use for other ends. */
unsigned fuse_a_cloud(trial *on);
unsigned extract_mesh(trial *on);
unsigned save(trial *on);

#endif
