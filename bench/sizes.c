#include "bench/sizes.h"

#include <sys/stat.h>

double voxel_bytes(const svx_map_info *info)
{
    return (double)info->blocks * SVX_BLOCK_VOXELS * (info->flags & SVX_MAP_NO_COLOR ? 6 : 14);
}

double mesh_bytes(const svx_mesh *mesh)
{
    return (double)(mesh->positions.count + mesh->normals.count + mesh->triangles.count) * 12 +
           (double)mesh->colors.count * 3;
}

double file_bytes(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (double)status.st_size : 0;
}
