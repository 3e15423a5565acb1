/* A good value for every argument of every slot, and the small map and hash that they suit. */
#ifndef TESTS_ABI_ARGUMENTS_H
#define TESTS_ABI_ARGUMENTS_H

#include "tests/support/suite.h"

#include <slabvox_loader.h>

#define WALL_DEPTH 1.003 /* metres along z; the map holds a frame and a cloud of this wall */

/* There are as many pixels, points, rays, cells and voxels. */
enum { WIDTH = 32, HEIGHT = 16, COUNT = SVX_BLOCK_VOXELS };

/* The hash holds the first half of the batch's keys, and each has its number plus 1 as a value. */
enum { HASH_KEYS = 4, HELD_KEYS = 2 };

// clang-format off
typedef enum argument_id {
    MAP, SOURCE, HASH,
    NEW_MAP, NEW_HASH, RESULT,
    MAP_DESC, FRAME, CLOUD, MESH_DESC, PIECES_DESC, CAMERA, RAYS, CAST_DESC, SAMPLE_DESC,
    TRACK_DESC, DISTANCE_DESC, DISTANCES, SLICE, VOXELS, NEW_VOXELS, HASH_DESC, BATCH,
    MAP_INFO, REPORT, AGREEMENT, TRACKING, HASH_INFO,
    BOX, BALL, VOXEL_BOX, POSE, KEYS, FOUND, POINTS, ROWS, VALUES, ELEMENTS,
    CHANNEL_IMAGES, CHANNEL_INPUTS, CHANNEL_OUTPUTS,
    NUMBER_OUT, FLAG_OUT, KERNEL_VIEW,
    PATH,
    MEMORY, BYTES, TICKET, SINCE, WEIGHT, SIDE, FACTOR, CARVE, BUFFER, CAPACITY, LAYOUT, VIEW_BYTES,
    ARGUMENTS
} argument_id;
// clang-format on

typedef enum argument_kind {
    HANDLE,
    NEW_POINTER, /* gets a handle or a result */
    SIZED_INPUT, /* begins with struct_size */
    SIZED_OUTPUT,
    INPUT,
    OUTPUT,
    TEXT,
    NUMBER /* held in a uint64_t, and passed by value */
} argument_kind;

enum { IS_IMAGE = 1, IS_OPTIONAL = 2, SETS_COUNT = 4 };

/* An svx_array or svx_image within an argument. */
typedef struct view_field {
    const char *name; /* as messages have it */
    size_t offset;
    unsigned traits;
} view_field;

typedef struct argument {
    const char *name;
    argument_kind kind;
    argument_id channels; /* what its field of that name points to */
    size_t size, alignment;
    const void *good;
    view_field views[7]; /* up to a zeroed one */
    size_t reserved_at;  /* these three offsets are 0 if it has no such field */
    size_t stream_at;
    size_t channels_at;
} argument;

extern const argument arguments[ARGUMENTS];

/* Where the arguments' output arrays point. */
typedef struct outputs {
    float distance[COUNT], weight[COUNT], channel[COUNT], position[COUNT][3], normal[COUNT][3];
    uint16_t votes[COUNT];
    uint8_t flags[COUNT], color[COUNT][3];
    uint32_t rows[HASH_KEYS];
} outputs;

extern outputs written;
extern svx_plugin plugin;

/* What the next call is passed. Each but the handles has an allocation of just its size. */
extern void *passed[ARGUMENTS];

int arguments_open(void **state);
int arguments_close(void **state);

/* Makes every argument good again, and zeroes the outputs. */
void arguments_reset(void);

/* Moves an argument into `size` bytes that begin `offset` bytes into an allocation. */
void argument_move(argument_id id, size_t offset, size_t size);

/* Differs if the content of the map or the hash does. */
uint64_t content_digest(void);
uint64_t frames_taken(void);
void restore_content(void);

#endif
