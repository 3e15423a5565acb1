/* File formats, as the `write` of an output. All take results in host memory. */
#ifndef HOST_OUTPUT_FORMATS_H
#define HOST_OUTPUT_FORMATS_H

#include "host/scan/ply_points.h"
#include "slabvox.h"

#include <stdio.h>

/* Whether the mesh's positions are counted from somewhere other than the world's zero. */
static inline bool mesh_is_offset(const svx_mesh *mesh)
{
    return mesh->origin[0] != 0 || mesh->origin[1] != 0 || mesh->origin[2] != 0;
}

typedef struct named_mesh {
    const svx_mesh *mesh;
    const svx_map_info *map; /* it was extracted with all of this map's channels */
} named_mesh;

/* A named_mesh as binary PLY: positions in the world, as doubles if it is offset, normals, colours
 * if it has them, channels, and triangles. */
bool write_mesh_ply(FILE *file, const void *content);

/* The same without a face element. */
bool write_vertices_ply(FILE *file, const void *content);

/* An svx_mesh as binary glTF 2.0, if the check finds that the format can hold it. An offset becomes
 * the translation of its node. */
bool glb_check_mesh(const svx_mesh *mesh, const char *path, GError **error);
bool write_mesh_glb(FILE *file, const void *content);

typedef struct point_source {
    cloud_info info;
    cloud_point (*point_at)(const void *context, uint64_t index);
    const void *context;
} point_source;

/* A point_source as binary PLY: positions as floats or doubles, and colours, if any, as bytes. */
bool write_points_ply(FILE *file, const void *content);

typedef struct world_blocks {
    const svx_block_list *list;
    int64_t origin_key[3]; /* the map's origin, in blocks from the world's zero */
} world_blocks;

/* world_blocks as CSV: the line "x,y,z", then one key a line, counted from the world's zero. */
bool write_blocks_csv(FILE *file, const void *content);

/* A string as it is. */
static inline bool write_plain_text(FILE *file, const void *content)
{
    return fputs(content, file) >= 0;
}

/* An svx_image in RGB8 as PNG. */
bool write_image_png(FILE *file, const void *content);

#endif
