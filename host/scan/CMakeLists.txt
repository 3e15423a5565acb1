# Scan folders and point clouds in, frames and points out.
add_library(slabvox_scan STATIC
  calibration.c camera_fit.c cloud.c draft.c error.c file.c finder.c frame_pair.c frame_stream.c
  image.c image_jpeg.c image_png.c intrinsics.c json.c layout_3dmatch.c layout_3dscanner.c
  layout_icl.c layout_images.c layout_kitti.c layout_nerfstudio.c layout_ply.c layout_redwood.c
  layout_replica.c layout_scannet.c layout_stray.c layout_tum.c matrix_text.c observation.c
  origin.c ply_header.c ply_points.c ply_record.c pose.c pose_check.c posing.c recognition.c scan.c
  scan_images.c slice.c stamps.c start.c table.c text.c trajectory.c transforms_json.c)
target_link_libraries(slabvox_scan PUBLIC slabvox_api PkgConfig::SLABVOX_GLIB
                      PkgConfig::SLABVOX_JSON_GLIB m
                      PRIVATE PkgConfig::SLABVOX_PNG PkgConfig::SLABVOX_TURBOJPEG Threads::Threads)
