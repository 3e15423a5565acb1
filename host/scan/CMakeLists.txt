# Scan folders and point clouds in, frames and points out.
add_library(slabvox_scan STATIC
  error.c file.c frame_stream.c image.c image_jpeg.c image_png.c layout_3dmatch.c matrix_text.c
  ply_header.c ply_points.c ply_record.c pose.c scan.c slice.c)
target_link_libraries(slabvox_scan PUBLIC slabvox_api PkgConfig::GLIB m
                      PRIVATE PkgConfig::JSON_GLIB PkgConfig::PNG PkgConfig::TURBOJPEG
                              Threads::Threads)
