add_library(slabvox_scene STATIC lens.c lidar.c scene.c scenes.c)
target_link_libraries(slabvox_scene PUBLIC slabvox_api PkgConfig::SLABVOX_GLIB m)

add_executable(slabvox-generate apps.c datasets.c generate.c sweeps.c views.c writer.c)
target_link_libraries(slabvox-generate PRIVATE slabvox_scene PkgConfig::SLABVOX_TURBOJPEG
                      PkgConfig::SLABVOX_PNG)
