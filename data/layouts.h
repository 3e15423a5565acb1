/* The folder layouts that the generator writes, each with the traps that its real files have. */
#ifndef DATA_LAYOUTS_H
#define DATA_LAYOUTS_H

#include "data/views.h"

/* Each writes one frame, and with the first the files that all share. */
typedef void frame_writer(scan_writer *writer, uint32_t frame);

frame_writer write_3dmatch, write_7scenes, write_redwood, write_tum, write_icl, write_replica,
    write_scannet, write_images; /* datasets.c */
frame_writer write_3dscanner, write_stray, write_nerfstudio, write_nerfstudio_fisheye; /* apps.c */
frame_writer write_kitti, write_ply; /* sweeps.c */

#endif
