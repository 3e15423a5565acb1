/* Slabvox: a live 3D map from depth frames. This header is the whole public ABI.
 *
 * Load the plugin (slabvox_loader.h does it), call svx_get_api, and use the table that it returns.
 *
 * Versions. Within a major version, tables and structs grow only at the end and nothing moves.
 * Structs without a struct_size never grow.
 *
 * Arguments. Zero a struct, set struct_size to its sizeof, then set what you need: zero selects the
 * default, and a field named `reserved` stays zero. A `desc` without required fields may be NULL.
 *
 * Errors. A call that can fail returns a status and, unless `error` is NULL, fills it in. The
 * plugin never exits, aborts or prints.
 *
 * Ownership. The plugin keeps no pointer of the host's after a call returns, except to a lent frame
 * (see SVX_MEMORY_PINNED). What it hands out through a `const svx_... **` is a result: it does not
 * change, outlives its map or hash, and is valid until the host passes it to svx_api's `release`.
 *
 * Order. Any call may come from any thread. Calls on one map take turns, in the order of their
 * arrival; maps are independent. A call that reads a map sees every frame submitted before it, and
 * its outputs are complete on return. After a fork with no call under way, the child may use and
 * destroy CPU maps, but no CUDA map.
 *
 * Geometry. Lengths are in metres. Cameras look along z, with x right and y down; pixel centres are
 * at whole coordinates. Voxel (i, j, k) is sampled at origin + (i, j, k) * voxel_size and lies in
 * the block with key floor((i, j, k) / 8). Distance is positive in free space. A position in
 * doubles is in the world; one in floats is counted from the map's origin.
 */
#ifndef SLABVOX_H
#define SLABVOX_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SVX_VERSION_MAJOR 1
#define SVX_VERSION_MINOR 0

#define SVX_BLOCK_EDGE 8     /* voxels along a block's side */
#define SVX_BLOCK_VOXELS 512 /* voxel (x, y, z) of a block has index x + 8 * y + 64 * z */

#define SVX_MAX_BLOCK_KEY 131071 /* a map holds keys within plus or minus this on each axis */
#define SVX_MAX_IMAGE_SIDE 8192  /* pixels */
#define SVX_MAX_CLOUD_POINTS 67108864
#define SVX_MAX_FRAME_BLOCKS 4194304 /* a map does not grow for a frame that touches more */
#define SVX_MAX_OBSERVATION_WEIGHT 16
#define SVX_MAX_WEIGHT 65535 /* of a voxel */
#define SVX_MAX_BATCH_FRAMES 32
#define SVX_MAX_THREADS 256
#define SVX_MAX_CHANNELS 8
#define SVX_MAX_CHANNEL_SIZE 512 /* components */
#define SVX_TICKET_HISTORY 1024  /* the reports of this many latest frames are kept */

/* ---- Errors ---- */

typedef int32_t svx_status;
enum {
    SVX_OK = 0,
    SVX_ERROR_ARGUMENT = 1,    /* the call was refused and changed nothing */
    SVX_ERROR_NO_DEVICE = 2,   /* the device asked for is not available */
    SVX_ERROR_MEMORY = 3,      /* memory or a limit on it ran out; the map stays usable */
    SVX_ERROR_DEVICE = 4,      /* a call into CUDA or the system failed */
    SVX_ERROR_DEVICE_LOST = 5, /* the CUDA context is broken for good; destroy the map */
    SVX_ERROR_CANCELED = 6,    /* the host's callback asked to stop */
    SVX_ERROR_FILE = 7,        /* the system would not read or write a file */
    SVX_ERROR_FORMAT = 8,      /* a file is damaged, is no map, or is from a later release */
    SVX_ERROR_INEXACT = 9,     /* a removal could not be exact, and changed nothing */
    SVX_ERROR_NO_PLUGIN = 10   /* from the loader: the library is missing, or not of this version */
};

typedef struct svx_error {
    svx_status status;
    char message[508]; /* names the cause; empty on success */
} svx_error;

/* ---- Views of memory ---- */

typedef uint32_t svx_memory;
enum {
    SVX_MEMORY_HOST = 0,
    /* Of a CUDA map's own GPU, accessed on the map's stream. */
    SVX_MEMORY_DEVICE = 1,
    /* Page-locked host memory, within one allocation by `allocate` or CUDA, which a GPU copies
     * fastest. It is valid wherever host memory is, and on the CPU any host memory will do for it.
     * A frame or cloud in it is lent. It must be filled before the call, not merely in a stream's
     * order, and stay unchanged until wait or flush has covered its ticket, or the map is
     * destroyed. Every call that gives no ticket is done with it on return. */
    SVX_MEMORY_PINNED = 2
};

/* An element's address must be a multiple of the size of one of its components. */
typedef uint32_t svx_format;
enum {
    SVX_FORMAT_U8 = 1,
    SVX_FORMAT_U16 = 2,
    SVX_FORMAT_U32 = 3,
    SVX_FORMAT_U64 = 4,
    SVX_FORMAT_I32 = 5,
    SVX_FORMAT_F32 = 6,
    SVX_FORMAT_U32X3 = 7,
    SVX_FORMAT_I32X3 = 8,
    SVX_FORMAT_F32X3 = 9,
    SVX_FORMAT_F64X3 = 10,
    SVX_FORMAT_RGB8 = 11,
    SVX_FORMAT_BGR8 = 12,
    SVX_FORMAT_RGBA8 = 13, /* alpha is ignored */
    SVX_FORMAT_BGRA8 = 14,
    SVX_FORMAT_PIECE = 15, /* an svx_piece */
    SVX_FORMAT_ROW = 16 /* one row of the hash buffer in question: a key, or a value of any size */
};

typedef struct svx_image {
    const void *data;
    svx_memory memory;
    svx_format format;
    uint32_t width, height; /* pixels */
    uint64_t row_stride;    /* bytes from one row to the next; default: no padding */
} svx_image;

typedef struct svx_array {
    void *data; /* never written where the array is an input */
    svx_memory memory;
    svx_format format;
    uint64_t count;  /* elements */
    uint64_t stride; /* bytes from one element to the next; default: no padding */
} svx_array;

/* A result: memory for the host's own use, aligned for every format. It starts with any content. */
typedef struct svx_buffer {
    uint32_t struct_size;
    svx_memory memory;
    void *data; /* NULL if `bytes` is 0 */
    uint64_t bytes;
} svx_buffer;

typedef struct svx_box {
    double min[3], max[3]; /* metres, both ends included; may be infinite */
} svx_box;

/* ---- Channels ----
 *
 * A channel is a value of the host's own in every voxel. It is observed within the truncation
 * distance of a surface, is never weighted, and is part of the digest and of a saved map.
 *
 * A field `channels` that is a pointer is NULL or, in a map that has channels, points to a view for
 * each, in their order. One whose data is NULL is left out. An element has `size` components in a
 * row, and its format is theirs:
 *
 * - In, a vector is U8, U16 or F32, and a label U8 or U16. A NaN or SVX_NO_LABEL is no observation.
 *   An image may have any size, and covers the same view as depth; color_camera does not apply.
 * - Out, a vector is F32, mixed as colour is, or all NaN if there is none. A label is U16: that of
 *   the nearest voxel that has one, or SVX_NO_LABEL. */

#define SVX_NO_LABEL 65535

typedef uint32_t svx_channel_kind;
enum {
    SVX_CHANNEL_VECTOR = 0, /* the mean of the observations */
    SVX_CHANNEL_LABEL = 1   /* the one observed most often; of equals, the lowest. It has no size,
                               min or max, and is exact until a voxel sees a fifth */
};

typedef struct svx_channel {
    char name[32]; /* letters, digits and _, ended by a zero; unlike the map's other channels' */
    svx_channel_kind kind;
    uint32_t size;   /* components of a vector; default 1 */
    double min, max; /* of a vector's components; required. They are kept to 1/65,534 of the span,
                        and one beyond it is cut off, with a warning in the frame's report */
} svx_channel;

/* ---- Maps ---- */

typedef struct svx_map svx_map;

typedef uint32_t svx_device;
enum {
    SVX_DEVICE_AUTO = 0, /* CUDA where it works, else the CPU */
    SVX_DEVICE_CPU = 1,
    SVX_DEVICE_CUDA = 2
};

typedef uint32_t svx_simd;
enum {
    SVX_SIMD_BEST = 0,
    SVX_SIMD_BASELINE = 1, /* SSE2 on x86-64 */
    SVX_SIMD_AVX2 = 2,
    SVX_SIMD_AVX512 = 3
};

enum {
    /* Keep geometry only, in 6 bytes a voxel in place of 14, and refuse frames that have colour. */
    SVX_MAP_NO_COLOR = 1,
    /* Depth frames wear away the surfaces that they see through. Clouds do not. */
    SVX_MAP_CARVE = 2,
    /* Refuse frames once the budget is spent, in place of moving blocks to host memory. */
    SVX_MAP_NO_PAGING = 4,
    /* Record the air that frames and clouds see through, so that it is known to be free. */
    SVX_MAP_FREE_SPACE = 8
};

typedef struct svx_map_desc {
    uint32_t struct_size;

    /* The settings. All but SVX_MAP_NO_PAGING decide what the map holds, and are saved. */
    uint32_t flags;      /* SVX_MAP_* */
    double voxel_size;   /* metres, 0.0001 to 100; default 0.01 */
    double truncation;   /* voxels, 1 to 32; default 4 */
    double origin[3];    /* metres: where voxel (0, 0, 0) lies. Put it near survey coordinates */
    uint32_t max_weight; /* a voxel keeps its mean but no more weight than this, so that it follows
                            a change; default: no cap */
    uint32_t channel_count;
    svx_channel channels[SVX_MAX_CHANNELS];

    /* Where the work is done. */
    svx_device device;
    uint32_t cuda_index; /* which GPU, as CUDA numbers them */
    void *cuda_stream;   /* a cudaStream_t of that GPU that outlives the map. Default: the map's
                            own, which is ordered with CUDA's default stream */
    uint32_t threads;    /* CPU threads, the caller's included; default: one a core */
    svx_simd max_simd;   /* use no instruction set beyond this one */

    /* Sizes and limits. */
    uint64_t initial_blocks; /* room to start with; the map grows without this hint too */
    uint64_t max_blocks;     /* never grow past this; default: what the two limits below hold */
    /* For voxels in the device's own memory. Past it, cold blocks move to host memory. Default, and
     * at most: 3/4 of what the device can give. */
    uint64_t budget_bytes;
    /* For voxels in host memory, which on the CPU is all of them. Default, and at most: 3/4 of the
     * machine's memory. */
    uint64_t max_host_bytes;
    uint32_t batch_frames; /* the most that are fused together; default: the plugin chooses */
    uint32_t reserved;
} svx_map_desc;

/* Each pixel of a frame, or point of a cloud, is counted in exactly one of these. */
typedef struct svx_pixel_counts {
    uint64_t used;
    uint64_t invalid;  /* zero, negative, NaN, infinite, 65535 in U16, masked, or beyond the lens */
    uint64_t too_near; /* below min_depth */
    uint64_t too_far;  /* above max_depth */
    uint64_t flying;   /* on a depth edge, floating between the near and the far surface */
} svx_pixel_counts;

typedef struct svx_map_info {
    uint32_t struct_size;

    /* The settings in force, as in svx_map_desc. */
    uint32_t flags;
    double voxel_size;   /* metres */
    double truncation;   /* voxels */
    double origin[3];    /* metres */
    uint32_t max_weight; /* 0 for no cap */
    uint32_t channel_count;
    svx_channel channels[SVX_MAX_CHANNELS];

    /* Where the work is done. */
    svx_device device;   /* SVX_DEVICE_CPU or SVX_DEVICE_CUDA */
    uint32_t cuda_index; /* CUDA only */
    void *cuda_stream;   /* CUDA only: the cudaStream_t in use, good until the map is destroyed */
    uint32_t threads;    /* CPU threads, the caller's included */
    svx_simd simd;       /* CPU only */
    char device_name[128];
    char device_note[256]; /* why SVX_DEVICE_AUTO took the CPU; else empty */

    /* What it holds. */
    uint64_t blocks;         /* active blocks: those with an observed voxel */
    uint64_t block_capacity; /* blocks that fit before the map next grows */
    svx_box bounds;          /* around the active blocks; all zero if there are none */
    uint32_t geometry_exact; /* 1 while the voxels are the plain sum of the frames */
    uint32_t color_exact;    /* likewise; a voxel's 1,024th colour ends it */
    uint32_t channel_exact[SVX_MAX_CHANNELS]; /* likewise */

    /* Since it was created or loaded. */
    uint32_t file_format; /* of the file that it was loaded from; else 0 */
    uint32_t reserved;
    uint64_t frames_fused;
    uint64_t frames_removed;
    uint64_t frames_refused; /* queued, then neither fused nor removed */
    svx_pixel_counts pixels; /* summed over the fused frames */

    /* Memory. */
    uint64_t device_bytes; /* GPU memory held for the map and its unreleased results */
    uint64_t host_bytes;   /* host memory, likewise */
    uint64_t peak_bytes;   /* the most that was ever in use at once in the device's own memory */
    uint64_t budget_bytes; /* in force; it falls if the device turns out to have less */
    uint64_t paged_bytes;  /* held for voxels beyond the budget */
} svx_map_info;

/* ---- Frames ---- */

typedef uint64_t svx_ticket; /* numbers a map's accepted frames from 1 */

typedef uint32_t svx_lens_model;
enum {
    SVX_LENS_PINHOLE = 0,
    SVX_LENS_RADTAN = 1, /* k1, k2, p1, p2, k3 and, for the rational model, k4, k5, k6 */
    SVX_LENS_FISHEYE = 2 /* equidistant: k1, k2, k3, k4 */
};

/* Distortion, with OpenCV's coefficients in OpenCV's order. Pixels are left out where the model
 * folds back on itself, or looks more than 82 degrees off the axis. */
typedef struct svx_lens {
    svx_lens_model model;
    uint32_t reserved;
    double coefficients[8]; /* zero beyond the model's */
} svx_lens;

/* A camera of the colour image's own. What lies outside its image, or behind the frame's usable
 * depth, gets no colour. If the whole struct is zero, the image is pixel for pixel with depth. */
typedef struct svx_color_camera {
    double fx, fy, cx, cy; /* pixels */
    svx_lens lens;
    double pose[16]; /* colour camera to depth camera, row-major, rigid; default: the identity */
} svx_color_camera;

/* What one observation weighs, from 1 to 16. Colour is never weighted. */
typedef uint32_t svx_weighting;
enum {
    SVX_WEIGHTING_UNIFORM = 0,  /* 1 */
    SVX_WEIGHTING_DISTANCE = 1, /* 16 * (full_weight_depth / depth)^2 */
    SVX_WEIGHTING_ANGLE = 2     /* 16 * the cosine between the ray and the surface's normal */
};

typedef struct svx_frame {
    uint32_t struct_size;
    svx_weighting weighting;
    svx_image depth;  /* U16 or F32: distance along z, not along the ray */
    svx_image color;  /* optional: RGB8, BGR8, RGBA8, BGRA8, or U8 for grey */
    svx_image mask;   /* optional, U8, of depth's size: a pixel with 0 counts as having no depth */
    svx_image weight; /* likewise, and any other value is the pixel's weight, at most 16; or, under
                         a weighting other than uniform, that many sixteenths of it */
    const svx_image *channels; /* optional; see Channels, as for all fields so named */
    double fx, fy, cx, cy;     /* of depth, pixels; required. fy may be negative */
    svx_lens lens;             /* of depth */
    double pose[16];           /* camera-to-world, row-major, rigid; required */
    svx_color_camera color_camera;
    double depth_scale;       /* depth units per metre; default 1000 for U16, 1 for F32 */
    double min_depth;         /* metres; default 0.1 */
    double max_depth;         /* metres; default 5 */
    double full_weight_depth; /* metres; default 1 */
} svx_frame;

typedef struct svx_frame_report {
    uint32_t struct_size;
    uint32_t reserved;
    svx_pixel_counts pixels;
    uint64_t blocks_touched; /* blocks within the truncation distance of the frame's surface */
    uint64_t blocks_new; /* blocks that it made active; one that carving has emptied since the map
                            was last read may count as active still */
    char warning[256];   /* says if the range removed nearly all, a channel's values were cut off,
                            or a removal left colour or a channel */
} svx_frame_report;

/* ---- Blocks ---- */

/* A result. */
typedef struct svx_block_list {
    uint32_t struct_size;
    uint32_t reserved;
    svx_array keys; /* I32X3, unpadded, ascending by z, then y, then x */
} svx_block_list;

/* Voxels to read or write: the host's arrays, with an element for each voxel. One
 * whose data is NULL is left out. A voxel that was never observed reads as zero in all three. */
typedef struct svx_voxel_arrays {
    uint32_t struct_size;
    uint32_t reserved;
    svx_array distance; /* F32: metres, within plus or minus the truncation distance */
    svx_array weight;   /* U16: the sum of the observations' weights */
    svx_array color;    /* RGB8; zero where no colour was seen */
    const svx_array *channels;
} svx_voxel_arrays;

/* ---- The core table ---- */

/* For follow_stream: all streams of the map's CUDA context. */
#define SVX_EVERY_STREAM ((void *)3)

typedef struct svx_api {
    uint32_t struct_size;
    uint16_t major, minor; /* the plugin's version */

    /* A further table by name, such as SVX_MESH_TABLE; NULL if the plugin lacks that version.
     * Tables are valid until the plugin is unloaded. */
    const void *(*get_table)(const char *name, uint32_t major, uint32_t minor);

    svx_status (*create_map)(const svx_map_desc *desc, svx_map **map, svx_error *error);

    /* No other call on the map may be running or follow. Takes NULL. Destroy every map and release
     * every result before unloading the plugin. */
    void (*destroy_map)(svx_map *map);

    /* Frees a result of any table, and takes NULL. The host's work on its device memory must be
     * finished, or on or followed by the stream of its map or hash. If that has been destroyed,
     * this waits for all work on the GPU. */
    void (*release)(const void *result);

    /* Device memory is ready in the order of the map's stream, and other memory at once. */
    svx_status (*allocate)(svx_map *map, svx_memory memory, uint64_t bytes,
                           const svx_buffer **buffer, svx_error *error);

    /* The map's later work follows the earlier work on `cuda_stream`, a cudaStream_t of the same
     * GPU. The host does not wait. NULL is CUDA's default stream, and cudaStreamPerThread is the
     * calling thread's. Does nothing on the CPU. */
    svx_status (*follow_stream)(svx_map *map, void *cuda_stream, svx_error *error);

    /* The reverse: later work on `cuda_stream` follows the earlier work on the map's stream. */
    svx_status (*precede_stream)(svx_map *map, void *cuda_stream, svx_error *error);

    /* Checks a frame and queues it; `ticket` may be NULL. The images may be reused on return: at
     * once in host memory, in the order of the map's stream in device memory. In pinned memory they
     * are lent. A frame ends up wholly in the map or out of it; wait and flush tell which. */
    svx_status (*integrate)(svx_map *map, const svx_frame *frame, svx_ticket *ticket,
                            svx_error *error);

    /* Waits for one frame and all before it, and returns its status. `report` may be NULL. */
    svx_status (*wait)(svx_map *map, svx_ticket ticket, svx_frame_report *report, svx_error *error);

    /* Waits for all frames. If any was refused since the previous flush, returns SVX_ERROR_MEMORY
     * if one lacked room, and else SVX_ERROR_INEXACT. */
    svx_status (*flush)(svx_map *map, svx_error *error);

    svx_status (*get_info)(svx_map *map, svx_map_info *info, svx_error *error);

    /* A checksum of all that the map holds, the same on every device. While the map is
     * exact (see svx_map_info), it is the same for any order of the frames too. */
    svx_status (*get_digest)(svx_map *map, uint64_t *digest, svx_error *error);

    /* The active blocks that meet `box`, or all if it is NULL. The block with key k covers
     * origin + [k, k + 1) * 8 * voxel_size on each axis. */
    svx_status (*count_blocks)(svx_map *map, const svx_box *box, uint64_t *count, svx_error *error);
    svx_status (*list_blocks)(svx_map *map, const svx_box *box, svx_memory memory,
                              const svx_block_list **list, svx_error *error);

    /* For each of `keys` (I32X3), writes 1 to `found` (U8) if that block is active, else 0. */
    svx_status (*find_blocks)(svx_map *map, const svx_array *keys, const svx_array *found,
                              svx_error *error);

    /* Reads the voxels of the block at each of `keys` (I32X3); an absent block reads as never
     * observed. */
    svx_status (*read_blocks)(svx_map *map, const svx_array *keys, const svx_voxel_arrays *voxels,
                              svx_error *error);
} svx_api;

/* ---- The sensor table ---- */

#define SVX_SENSOR_TABLE "sensor"

/* Points in any order, as a LiDAR gives them. Each is fused along its ray from the sensor, within
 * the truncation distance of the point. The cloud is one observation of each voxel that rays pass
 * through or close by, however many do. */
typedef struct svx_cloud {
    uint32_t struct_size;
    svx_weighting weighting; /* uniform or by distance: points have no normals */
    svx_array points; /* F32X3, metres, in the sensor's frame. (0, 0, 0) and NaN are invalid */
    svx_array color;  /* optional, for each point: RGB8, BGR8, RGBA8, BGRA8, or U8 for grey */
    const svx_array *channels;
    double pose[16];          /* sensor-to-world, row-major, rigid; required */
    double min_range;         /* metres; default 0.1 */
    double max_range;         /* metres; default 100 */
    double full_weight_range; /* metres; default 10 */
} svx_cloud;

/* A ray is cast at the map for each of up to 4,096 usable pixels or points, spread evenly. Two
 * ranges agree if they differ by at most the truncation distance plus 2% of the measured one. */
typedef struct svx_agreement {
    uint32_t struct_size;
    uint32_t samples; /* rays; those in none of the next three met no surface */
    uint32_t agreeing;
    uint32_t nearer;  /* measured before the map's surface, as a new object would be */
    uint32_t farther; /* measured behind it, which a still scene does not allow */
    uint32_t reserved;
    double median_difference; /* metres, absolute, of the rays that met surface; 0 if none did */
    double median_range;      /* metres, as measured, of all samples; 0 if there are none */
} svx_agreement;

typedef struct svx_sensor_api {
    uint32_t struct_size;
    uint16_t major, minor;

    /* As integrate. A cloud counts as a frame in tickets, reports and svx_map_info. */
    svx_status (*integrate_cloud)(svx_map *map, const svx_cloud *cloud, svx_ticket *ticket,
                                  svx_error *error);

    /* How well a frame or a cloud agrees with the map as it is; neither is fused. `min_weight` is
     * as in svx_cast_desc. */
    svx_status (*compare_frame)(svx_map *map, const svx_frame *frame, uint32_t min_weight,
                                svx_agreement *agreement, svx_error *error);
    svx_status (*compare_cloud)(svx_map *map, const svx_cloud *cloud, uint32_t min_weight,
                                svx_agreement *agreement, svx_error *error);
} svx_sensor_api;

/* ---- The changes table ----
 *
 * A revision names a state of one map: 0 is the empty map, and later states have greater numbers.
 * The plugin keeps nothing for a consumer, so any number of them can follow a map, each at its own
 * pace. Each passes in the revision of its last result. */

#define SVX_CHANGES_TABLE "changes"

/* A consumer gets `reset` only if more blocks than this were erased since its revision. */
#define SVX_REMOVAL_HISTORY 65536

typedef uint64_t svx_revision;

/* A result. The arrays are I32X3 keys, unpadded, ascending by z, then y, then x. */
typedef struct svx_changes {
    uint32_t struct_size;
    uint32_t reset;        /* 1: removals were forgotten, so drop all; every block is in `added` */
    svx_revision revision; /* the state that these changes lead to */
    svx_array removed; /* were active before. Apply first: one that came back is also in `added` */
    svx_array added;
    svx_array changed; /* were active before, and have been observed again */
} svx_changes;

typedef struct svx_changes_api {
    uint32_t struct_size;
    uint16_t major, minor;

    svx_status (*get_revision)(svx_map *map, svx_revision *revision, svx_error *error);

    /* What has happened to the active blocks since a revision. */
    svx_status (*list)(svx_map *map, svx_revision since, svx_memory memory,
                       const svx_changes **changes, svx_error *error);
} svx_changes_api;

/* ---- The mesh table ---- */

#define SVX_MESH_TABLE "mesh"

typedef struct svx_mesh_desc {
    uint32_t struct_size;
    uint32_t min_weight;   /* use only voxels with at least this weight; default 1 */
    svx_memory memory;     /* where the mesh goes */
    uint32_t channel_mask; /* bit i: give channel i at each vertex */
} svx_mesh_desc;

/* A result. The arrays are unpadded. Equal maps give equal bytes. */
typedef struct svx_mesh {
    uint32_t struct_size;
    uint32_t reserved;
    double origin[3];    /* the map's */
    svx_array positions; /* F32X3, metres from `origin`; neighbouring triangles share vertices */
    svx_array normals;   /* F32X3, unit length, towards free space */
    svx_array colors;    /* RGB8, grey where no colour was seen; empty under SVX_MAP_NO_COLOR */
    svx_array triangles; /* U32X3, counter-clockwise seen from free space */
    svx_array channels[SVX_MAX_CHANNELS]; /* empty unless asked for */
} svx_mesh;

/* The part of the mesh that lies in one block, with vertices of its own. */
typedef struct svx_piece {
    int32_t key[3]; /* the block's */
    uint32_t reserved;
    uint32_t first_vertex, vertex_count;
    uint32_t first_triangle, triangle_count; /* their indices count from first_vertex */
} svx_piece;

typedef struct svx_pieces_desc {
    uint32_t struct_size;
    uint32_t min_weight;    /* as in svx_mesh_desc; keep it the same from call to call */
    svx_memory memory;      /* where the pieces go */
    uint32_t channel_mask;  /* as in svx_mesh_desc */
    svx_revision since;     /* extract_pieces only: that of the pieces that the host holds */
    uint64_t scratch_bytes; /* stream only: at least SVX_MIN_SCRATCH_BYTES; default 64 MiB */
} svx_pieces_desc;

#define SVX_MIN_SCRATCH_BYTES 262144

/* A result, like an svx_mesh. All pieces of a map together have the triangles of its whole mesh,
 * and a vertex that two of them share has the same bits in both. */
typedef struct svx_pieces {
    uint32_t struct_size;
    uint32_t reset;        /* 1: removals were forgotten, so drop all; every piece is here */
    svx_revision revision; /* `since` for the next call */
    svx_array removed; /* I32X3, ascending: keys to drop first. Ignore one that you do not hold */
    svx_array pieces;  /* PIECE, by ascending key, none empty; each replaces any with its key */
    double origin[3];
    svx_array positions, normals, colors, triangles;
    svx_array channels[SVX_MAX_CHANNELS];
} svx_pieces;

/* Gets one part of a stream, a result that is now the host's to release, and the share of the map
 * that is done, up to 1. Returns 0 to go on. It may call the plugin, but not destroy the map. */
typedef int32_t (*svx_pieces_fn)(void *context, const svx_pieces *part, double progress);

typedef struct svx_mesh_api {
    uint32_t struct_size;
    uint16_t major, minor;

    /* The surface of the whole map. */
    svx_status (*extract)(svx_map *map, const svx_mesh_desc *desc, const svx_mesh **mesh,
                          svx_error *error);

    /* As extract, with the same vertices and no triangles. */
    svx_status (*extract_points)(svx_map *map, const svx_mesh_desc *desc, const svx_mesh **points,
                                 svx_error *error);

    /* The pieces of the blocks that have changed, or have a neighbour that has, since a revision.
     * The default gives every piece. */
    svx_status (*extract_pieces)(svx_map *map, const svx_pieces_desc *desc,
                                 const svx_pieces **pieces, svx_error *error);

    /* Hands every piece to `take`, on the calling thread, by ascending key, in parts that need no
     * more than scratch_bytes of the device's memory. Ordering the blocks takes 48 bytes each on
     * top, and one block's channels may pass the limit. `take` is called at least once; parts may
     * be empty.
     *
     * Other calls take their turns between parts. If they change the map, extract_pieces since the
     * parts' revision brings what was streamed up to date. */
    svx_status (*stream)(svx_map *map, const svx_pieces_desc *desc, svx_pieces_fn take,
                         void *context, svx_error *error);
} svx_mesh_api;

/* ---- The view table ----
 *
 * A ray hits the surface that the mesh shows, from its free side only: one that starts inside an
 * object or behind a wall passes out through it. */

#define SVX_VIEW_TABLE "view"

typedef struct svx_camera {
    uint32_t struct_size;
    uint32_t reserved;
    uint32_t width, height; /* pixels, 1 to SVX_MAX_IMAGE_SIDE */
    double fx, fy, cx, cy;  /* pinhole intrinsics, pixels; required. fy may be negative */
    double pose[16];        /* camera-to-world, row-major, rigid; required */
    double min_depth;       /* metres; default 0 */
    double max_depth;       /* metres; default: no limit */
} svx_camera;

/* A ray that is not finite, has no direction, or starts out of a map's range hits nothing. */
typedef struct svx_rays {
    uint32_t struct_size;
    uint32_t reserved;
    svx_array origins;    /* F32X3 or F64X3, metres; its count is the number of rays */
    svx_array directions; /* F32X3, of any length */
    double max_range;     /* metres; default: no limit */
} svx_rays;

/* The host's arrays, each with an element for every ray, or for every pixel, row by row. One whose
 * data is NULL is left out, but the struct is required. A ray that hits nothing gives zeros. */
typedef struct svx_cast_desc {
    uint32_t struct_size;
    uint32_t min_weight; /* as in svx_mesh_desc. Changing it costs a pass over the whole map */
    svx_array depth;     /* F32, metres: along a camera's z, or along a ray */
    svx_array position;  /* F32X3 or F64X3, metres */
    svx_array normal;    /* F32X3, unit length, in the world, towards free space */
    svx_array color;     /* RGB8, grey where no colour was seen */
    const svx_array *channels;
} svx_cast_desc;

typedef struct svx_view_api {
    uint32_t struct_size;
    uint16_t major, minor;

    /* As list_blocks, for the blocks within the camera's frustum, hidden or not. A block just
     * outside an edge of the frustum may be among them. */
    svx_status (*list_blocks)(svx_map *map, const svx_camera *camera, svx_memory memory,
                              const svx_block_list **list, svx_error *error);

    svx_status (*raycast)(svx_map *map, const svx_camera *camera, const svx_cast_desc *desc,
                          svx_error *error);
    svx_status (*cast_rays)(svx_map *map, const svx_rays *rays, const svx_cast_desc *desc,
                            svx_error *error);
} svx_view_api;

/* ---- The field table ---- */

#define SVX_FIELD_TABLE "field"

/* Points and what to learn of them, interpolated between the eight voxels around each. An output
 * whose data is NULL is left out; the others need an element for each point. A point is known if
 * all eight have min_weight. An unknown one has a distance of NaN, and zero in the rest. */
typedef struct svx_sample_desc {
    uint32_t struct_size;
    uint32_t min_weight; /* as in svx_mesh_desc */
    svx_array points;    /* input, F32X3 or F64X3, metres */
    svx_array known;     /* U8: 1 or 0 */
    svx_array distance;  /* F32: metres, within plus or minus the truncation distance */
    svx_array gradient;  /* F32X3: the derivative of `distance`, not normalised */
    svx_array weight;    /* F32 */
    svx_array color;     /* RGB8, from those of the eight that have colour; else zero */
    const svx_array *channels;
} svx_sample_desc;

typedef struct svx_voxel_box {
    int32_t first[3]; /* the voxel (i, j, k) at the lowest corner */
    uint32_t size[3]; /* voxels; at most 2^31 - 1 in all */
} svx_voxel_box;

/* A result: the map's own buffers, at addresses of its device, to be read only. A block owns a row:
 * one element of the first two arrays, and 512 of the others. Rows are in no particular order. */
typedef struct svx_raw_view {
    uint32_t struct_size;
    uint32_t reserved;
    svx_revision revision;
    double origin[3];       /* the map's */
    double meters_per_unit; /* a voxel's distance is tsdf / weight * meters_per_unit */
    svx_array active;       /* U32, padded: 1, or 0 for a row that means nothing */
    svx_array keys;         /* I32X3 */
    svx_array tsdf;         /* I32: the weighted sum of the observed distances */
    svx_array weight;       /* U16 */
    svx_array color; /* U64: from the low end, 18-bit sums of red, green and blue, and their 10-bit
                        count; empty under SVX_MAP_NO_COLOR */
} svx_raw_view;

typedef struct svx_field_api {
    uint32_t struct_size;
    uint16_t major, minor;

    /* read_box writes x fastest, then y, then z. */
    svx_status (*sample)(svx_map *map, const svx_sample_desc *desc, svx_error *error);
    svx_status (*read_box)(svx_map *map, const svx_voxel_box *box, const svx_voxel_arrays *voxels,
                           svx_error *error);

    /* Until the view is released, from any thread, calls that read the map go on, and those that
     * change it wait. On the thread that acquired the view they would wait for ever, and are
     * refused. */
    svx_status (*acquire_raw)(svx_map *map, const svx_raw_view **view, svx_error *error);
} svx_field_api;

/* ---- The edit table ----
 *
 * Erasing and decay apply to recorded free space too.
 *
 * A call that fails leaves the map as it was. Removing, re-posing, clearing and merging on one grid
 * keep a map exact (see svx_map_info). Any other change to its voxels makes it inexact. */

#define SVX_EDIT_TABLE "edit"

typedef uint32_t svx_side;
enum {
    SVX_SIDE_INSIDE = 0, /* the blocks that meet a shape */
    SVX_SIDE_OUTSIDE = 1 /* all others */
};

typedef struct svx_ball {
    double center[3], radius; /* metres */
} svx_ball;

typedef struct svx_edit_api {
    uint32_t struct_size;
    uint16_t major, minor;

    /* Forgets the blocks at `keys` (I32X3), and frees their room for others. Keys may repeat or be
     * absent. `erased`, which may be NULL, gets the number of blocks that were active. */
    svx_status (*erase_blocks)(svx_map *map, const svx_array *keys, uint64_t *erased,
                               svx_error *error);

    /* The same for the blocks on one side of a shape. Blocks cover what count_blocks says. */
    svx_status (*erase_box)(svx_map *map, const svx_box *box, svx_side side, uint64_t *erased,
                            svx_error *error);
    svx_status (*erase_ball)(svx_map *map, const svx_ball *ball, svx_side side, uint64_t *erased,
                             svx_error *error);

    /* The same for the blocks without surface. The mesh at `min_weight` stays as it is. */
    svx_status (*prune)(svx_map *map, uint32_t min_weight, uint64_t *erased, svx_error *error);

    /* Erases every block. The map is exact again, and keeps its settings and its memory. */
    svx_status (*clear)(svx_map *map, svx_error *error);

    /* The reverse of read_blocks: replaces the blocks at `keys` (I32X3), which must differ.
     * Distance and weight are required. A distance is cut off at the truncation, and may be NaN
     * only where the weight is 0. A colour of zero is none, as in reading. A channel left out is
     * emptied. A block without any weight is erased. */
    svx_status (*write_blocks)(svx_map *map, const svx_array *keys, const svx_voxel_arrays *voxels,
                               svx_error *error);

    /* Multiplies every weight by `factor`, from 0 to 1, rounding down, and keeps the means. Voxels
     * and blocks left without weight are forgotten. */
    svx_status (*decay)(svx_map *map, double factor, svx_error *error);

    /* Changes svx_map_desc's max_weight, at once, and SVX_MAP_CARVE (`carve` 1 or 0). */
    svx_status (*set_forgetting)(svx_map *map, uint32_t max_weight, uint32_t carve,
                                 svx_error *error);

    /* As integrate, but takes out a frame that was fused with the same images and settings. Blocks
     * left empty are freed. Its status is SVX_ERROR_INEXACT if the geometry is inexact, or the sums
     * show that the frame is not in the map; they cannot always tell. Inexact colour or channels
     * stay as they are, and the report's warning says so. */
    svx_status (*remove_frame)(svx_map *map, const svx_frame *frame, svx_ticket *ticket,
                               svx_error *error);
    svx_status (*remove_cloud)(svx_map *map, const svx_cloud *cloud, svx_ticket *ticket,
                               svx_error *error);

    /* Removes a frame and fuses it again at `new_pose`, or does neither. Waits.
     * `report`, which may be NULL, is that of fusing, with the removal's warning. */
    svx_status (*repose_frame)(svx_map *map, const svx_frame *frame, const double new_pose[16],
                               svx_frame_report *report, svx_error *error);
    svx_status (*repose_cloud)(svx_map *map, const svx_cloud *cloud, const double new_pose[16],
                               svx_frame_report *report, svx_error *error);

    /* Adds `source`, another map on any device, to `map`. `pose` is source-world to map-world,
     * row-major and rigid, or NULL for the identity.
     *
     * The sums are added exactly if voxel size and truncation are equal and the blocks line up.
     * Otherwise the source is resampled, and `resampled`, which may be NULL, gets 1. Then the voxel
     * sizes may differ by a factor of 4 at most, and the source's truncation distance must span two
     * of the map's voxels. The map must have whichever the source has of colour, free space and
     * channels, which are matched by name. */
    svx_status (*merge)(svx_map *map, svx_map *source, const double pose[16], uint32_t *resampled,
                        svx_error *error);
} svx_edit_api;

/* ---- The store table ---- */

#define SVX_STORE_TABLE "store"

#define SVX_FILE_FORMAT 2 /* that save writes; load reads this one and all earlier */

typedef struct svx_store_api {
    uint32_t struct_size;
    uint16_t major, minor;

    /* Writes the settings, the exactness and every voxel to a regular file. On success it is on the
     * disk. After a failure or a crash, a file of that name is whole: the earlier one or, if only
     * the last step failed, the new. Equal maps give equal files on every device. */
    svx_status (*save)(svx_map *map, const char *path, svx_error *error);

    /* As create_map, with the settings and voxels of a file. `desc` chooses the device and the
     * limits. A setting in it that is not zero must agree with the file's. */
    svx_status (*load)(const char *path, const svx_map_desc *desc, svx_map **map, svx_error *error);
} svx_store_api;

/* ---- The tracker table ----
 *
 * Finds a depth frame's pose by aligning it with the map's surface. The plugin keeps nothing from
 * call to call: frame->pose is the guess to start from, such as the pose of the frame before. Equal
 * maps and frames give equal bits on every device. Colour is not used. */

#define SVX_TRACKER_TABLE "tracker"

typedef uint32_t svx_track_state;
enum {
    SVX_TRACK_LOST = 0, /* it fits nowhere near the guess, contradicts the map, or lacks depth */
    SVX_TRACK_GOOD = 1,
    /* It fits, but could slide or turn, as along a bare wall. In those directions the pose stays as
     * it was guessed. */
    SVX_TRACK_UNDER_CONSTRAINED = 2,
    SVX_TRACK_STARTED = 3 /* the map has no surface, so the guess is taken as it is */
};

typedef struct svx_track_desc {
    uint32_t struct_size;
    uint32_t min_weight; /* as in svx_cast_desc; ignored while it would hide all of the surface */
    double max_distance; /* metres that a point may at first lie from the surface; default 0.4 */
    double min_inlier_share; /* with less, the frame is lost; default 0.1 */
} svx_track_desc;

typedef struct svx_tracking {
    uint32_t struct_size;
    svx_track_state state;
    double pose[16];          /* camera-to-world, row-major; the guess if the frame is lost */
    double inlier_share;      /* of the usable points, those within a voxel plus 1% of their depth
                                 from the surface */
    double residual;          /* metres: the root mean square of their distances from it */
    uint32_t free_directions; /* of the pose's six, those that the frame does not determine */
    uint32_t iterations;      /* of ICP, over all levels */
} svx_tracking;

typedef struct svx_tracker_api {
    uint32_t struct_size;
    uint16_t major, minor;

    /* Leaves the map as it is. A lost frame is no error. */
    svx_status (*track)(svx_map *map, const svx_frame *frame, const svx_track_desc *desc,
                        svx_tracking *tracking, svx_error *error);

    /* The same, and then as integrate at the pose that was found, with no other call in between. A
     * lost frame is not fused, and `ticket`, which may be NULL, gets 0. */
    svx_status (*track_and_integrate)(svx_map *map, const svx_frame *frame,
                                      const svx_track_desc *desc, svx_tracking *tracking,
                                      svx_ticket *ticket, svx_error *error);
} svx_tracker_api;

/* ---- The distance table ----
 *
 * The Euclidean distance to the nearest surface, to within a voxel, as far as a chosen range. It is
 * negative in occupied voxels, and in unknown ones that lie straight behind their nearest surface.
 *
 * The map keeps the field. A call computes those parts that it needs and that are missing or out of
 * date. */

#define SVX_DISTANCE_TABLE "distance"

#define SVX_MAX_DISTANCE_VOXELS 512 /* the greatest range */

/* Beyond the blocks, only a map with SVX_MAP_FREE_SPACE knows a point to be free. */
enum { SVX_STATE_UNKNOWN = 0, SVX_STATE_FREE = 1, SVX_STATE_OCCUPIED = 2 };

/* Changing either number discards the field. */
typedef struct svx_distance_desc {
    uint32_t struct_size;
    uint32_t min_weight; /* as in svx_mesh_desc */
    double range;        /* metres, at least 2 voxels; default 50 voxels */
} svx_distance_desc;

/* The host's arrays, with an element for each point, voxel or cell. One whose data is NULL is left
 * out. A point that is not finite, or lies out of a map's range, has a distance of NaN. */
typedef struct svx_distance_arrays {
    uint32_t struct_size;
    uint32_t reserved;
    svx_array distance; /* F32, metres; the range where no surface is nearer */
    svx_array gradient; /* F32X3, in the world: unit length, or zero where `distance` is level */
    svx_array state;    /* U8: SVX_STATE_* */
} svx_distance_arrays;

/* A floor plan: cells of the map's voxel size in the plane z = 0 of a frame of its own. Cell (i, j)
 * is centred on (i, j, 0) * voxel_size, and stands for its column from `low` to `high`. Its
 * distance is taken within the plane, to what is in any column, so that a floor below the band does
 * not count. It is free if all of its column is. It is occupied if any is, and then, and only then,
 * has a negative distance: half a voxel. */
typedef struct svx_slice {
    uint32_t struct_size;
    uint32_t reserved;
    uint32_t width, height; /* cells, 1 to SVX_MAX_IMAGE_SIDE */
    double pose[16];        /* slice-to-world, row-major, rigid; required */
    double low, high;       /* metres along its z, at most SVX_MAX_IMAGE_SIDE voxels apart.
                                 The columns hold at most 2^32 voxels in all */
} svx_slice;

typedef struct svx_distance_api {
    uint32_t struct_size;
    uint16_t major, minor;

    /* Computes the field within `box`, or everywhere if that is NULL, ahead of its use. */
    svx_status (*update)(svx_map *map, const svx_distance_desc *desc, const svx_box *box,
                         svx_error *error);

    /* At `points` (F32X3 or F64X3), interpolated between voxels. The state is the nearest one's. */
    svx_status (*sample)(svx_map *map, const svx_distance_desc *desc, const svx_array *points,
                         const svx_distance_arrays *arrays, svx_error *error);

    /* Both write x fastest. A box that leaves a map's range is refused. A slice is made afresh, and
     * needs none of the field. */
    svx_status (*read_box)(svx_map *map, const svx_distance_desc *desc, const svx_voxel_box *box,
                           const svx_distance_arrays *arrays, svx_error *error);
    svx_status (*read_slice)(svx_map *map, const svx_distance_desc *desc, const svx_slice *slice,
                             const svx_distance_arrays *arrays, svx_error *error);

    /* Frees the field's memory. */
    svx_status (*discard)(svx_map *map, svx_error *error);
} svx_distance_api;

/* ---- The hash table ----
 *
 * A hash map of the host's own, independent of any voxel map. Each key owns a row: one element of
 * the key buffer and of every value buffer. A row stays put while its key lives.
 *
 * Calls take effect in order. Host and pinned arrays are done with on return. Device arrays are
 * read and written in the order of the hash's stream, and a call that has only such arrays does not
 * wait, unless its slot says so. */

#define SVX_HASH_TABLE "hash"

#define SVX_MAX_KEY_WORDS 8
#define SVX_MAX_VALUE_BUFFERS 8
#define SVX_MAX_VALUE_BYTES 16777216 /* of one row of one buffer */
#define SVX_MAX_HASH_ROWS 1073741824 /* also the most keys in one batch */
#define SVX_NO_ROW 0xFFFFFFFFU
#define SVX_KEY_BUFFER 0xFFFFFFFFU /* in place of the number of a value buffer */

typedef struct svx_hash svx_hash;

typedef struct svx_hash_desc {
    uint32_t struct_size;
    uint32_t key_words; /* int32 words in a key, 1 to 8; default 3. No key is reserved */
    uint64_t value_bytes[SVX_MAX_VALUE_BUFFERS]; /* a row of each buffer, up to the first zero */

    /* Where the work is done, as in svx_map_desc. */
    svx_device device;
    uint32_t cuda_index;
    void *cuda_stream;
    uint32_t threads;
    svx_simd max_simd;

    /* Sizes and limits. */
    uint64_t capacity;     /* distinct keys to have room for at first; the hash grows by itself */
    uint64_t max_capacity; /* never grow past this, nor past what 3/4 of memory surely holds */
    uint64_t seed;         /* of the hash function; choose it at random if keys may be hostile */
    uint32_t keys_per_bucket; /* at full capacity; default 4. SVX_MAX_HASH_ROWS gives one bucket */
    uint32_t reserved;
} svx_hash_desc;

/* Keys and what to learn of them. An output whose data is NULL is left out; the others need an
 * element for each key. */
typedef struct svx_hash_batch {
    uint32_t struct_size;
    uint32_t reserved;
    svx_array keys;  /* ROW, or I32X3 for keys of three words */
    svx_array rows;  /* output, U32: the key's row, or SVX_NO_ROW */
    svx_array flags; /* output, U8: 1 or 0, as each slot describes */
} svx_hash_batch;

typedef struct svx_hash_info {
    uint32_t struct_size;
    uint32_t reserved;

    /* Where the work is done, as in svx_map_info. */
    svx_device device;
    uint32_t cuda_index;
    void *cuda_stream;
    uint32_t threads;
    svx_simd simd;
    char device_name[128];
    char device_note[256];

    /* What it holds. */
    uint64_t size;     /* keys */
    uint64_t capacity; /* keys that fit before the hash next grows; rows are below this */
    uint64_t buckets;
    double load_factor;   /* keys for each of the 7 entries of a bucket's first slab */
    uint64_t pool_slabs;  /* slabs that the allocator has for longer chains */
    uint64_t taken_slabs; /* those of them that are in a chain */

    /* The buffers themselves, unpadded, in the memory of the hash's own device. Their addresses
     * hold until the hash is destroyed. Values may be written; keys may not. */
    const void *keys;
    void *values[SVX_MAX_VALUE_BUFFERS];

    /* Memory. */
    uint64_t device_bytes; /* GPU memory held in all, buffers and unreleased results included */
    uint64_t host_bytes;   /* host memory, likewise */
    uint64_t table_bytes;  /* in use for slabs, their bitmaps and the index heap */
} svx_hash_info;

/* A result. */
typedef struct svx_u32_list {
    uint32_t struct_size;
    uint32_t reserved;
    svx_array items; /* U32, unpadded */
} svx_u32_list;

typedef struct svx_hash_api {
    uint32_t struct_size;
    uint16_t major, minor;

    /* These five are as in the core table. */
    svx_status (*create)(const svx_hash_desc *desc, svx_hash **hash, svx_error *error);
    void (*destroy)(svx_hash *hash);
    svx_status (*allocate)(svx_hash *hash, svx_memory memory, uint64_t bytes,
                           const svx_buffer **buffer, svx_error *error);
    svx_status (*follow_stream)(svx_hash *hash, void *cuda_stream, svx_error *error);
    svx_status (*precede_stream)(svx_hash *hash, void *cuda_stream, svx_error *error);

    /* Gives each key a row if it has none. Of equal new keys one gets flag 1; all get the same row.
     * A new row takes the values of that one input from `values`: an array (ROW) for each value
     * buffer, with an element for each key. Keys that were there keep their values.
     *
     * Waits unless the hash is known to have room even if every key is new, and has at most 4
     * keys_per_bucket. If it cannot grow, the status is SVX_ERROR_MEMORY, the keys left out get
     * SVX_NO_ROW, and all others are in. With no memory even for the call's own scratch, the status
     * is the same, but neither the hash nor the outputs change. */
    svx_status (*insert)(svx_hash *hash, const svx_hash_batch *batch, const svx_array *values,
                         svx_error *error);

    /* As insert, but the values of a new row are zero. */
    svx_status (*activate)(svx_hash *hash, const svx_hash_batch *batch, svx_error *error);

    /* Flag 1 and the row for a key that is present. */
    svx_status (*find)(svx_hash *hash, const svx_hash_batch *batch, svx_error *error);

    /* Flag 1 and its former row for one of each set of equal keys that was present. */
    svx_status (*erase)(svx_hash *hash, const svx_hash_batch *batch, svx_error *error);

    /* Copy between `elements` (ROW) and the `rows` (U32) of one buffer, which for reading may be
     * SVX_KEY_BUFFER. A row that is not below the capacity, such as SVX_NO_ROW, reads as zeros and
     * is not written. The rows written must differ from each other and be in use. */
    svx_status (*read_rows)(svx_hash *hash, uint32_t buffer, const svx_array *rows,
                            const svx_array *elements, svx_error *error);
    svx_status (*write_rows)(svx_hash *hash, uint32_t buffer, const svx_array *rows,
                             const svx_array *elements, svx_error *error);

    /* The rows in use, ascending; or the number of keys in each bucket. These may wait for earlier
     * calls. A list in device memory is filled in the order of the hash's stream. */
    svx_status (*list_rows)(svx_hash *hash, svx_memory memory, const svx_u32_list **list,
                            svx_error *error);
    svx_status (*list_bucket_sizes)(svx_hash *hash, svx_memory memory, const svx_u32_list **list,
                                    svx_error *error);

    /* Removes every key and keeps the capacity. */
    svx_status (*clear)(svx_hash *hash, svx_error *error);

    /* Grows to at least `capacity` keys. Waits. A failure leaves the hash as it was. */
    svx_status (*reserve)(svx_hash *hash, uint64_t capacity, svx_error *error);

    /* Waits for all earlier calls. SVX_ERROR_MEMORY, once, here or from get_info, if
     * keys that were chosen to collide got SVX_NO_ROW from an insertion that did not wait. */
    svx_status (*flush)(svx_hash *hash, svx_error *error);

    /* Waits, and first returns the slabs that erasures have emptied to the allocator. */
    svx_status (*get_info)(svx_hash *hash, svx_hash_info *info, svx_error *error);

    /* For the host's own kernels: fills in the hc_table_view of <hashcore/slab_hash.h>. Pass that
     * header's HC_LAYOUT_VERSION and the view's size. The view is good until the hash next grows.
     * Order the kernels with the hash's stream. From here on, insert and activate always wait. */
    svx_status (*get_kernel_view)(svx_hash *hash, uint32_t layout_version, void *view,
                                  uint64_t view_bytes, svx_error *error);
} svx_hash_api;

/* ---- The entry point ---- */

/* The plugin's only symbol. Returns the core table, or NULL if the plugin has another major or an
 * older minor version than the host asks for. Touches no device. */
const svx_api *svx_get_api(uint32_t major, uint32_t minor);
typedef const svx_api *(*svx_get_api_fn)(uint32_t major, uint32_t minor);

#ifdef __cplusplus
}
#endif

#endif
