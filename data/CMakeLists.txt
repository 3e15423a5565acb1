add_library(slabvox_scene STATIC lens.c lidar.c scene.c scenes.c)
target_link_libraries(slabvox_scene PUBLIC slabvox_api PkgConfig::GLIB m)

add_executable(slabvox-generate generate.c)
target_link_libraries(slabvox-generate PRIVATE slabvox_api slabvox_scene PkgConfig::PNG)
