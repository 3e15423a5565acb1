add_library(slabvox_scene STATIC lens.c lidar.c scene.c scenes.c)
target_link_libraries(slabvox_scene PUBLIC slabvox_api PkgConfig::SLABVOX_GLIB m)

# The same, for the comparisons in bench/ to load from Python.
get_target_property(scene_sources slabvox_scene SOURCES)
add_library(slabvox_scene_module MODULE ${scene_sources})
set_target_properties(slabvox_scene_module PROPERTIES OUTPUT_NAME slabvox-scene
                      C_VISIBILITY_PRESET default)
target_link_libraries(slabvox_scene_module PRIVATE slabvox_api PkgConfig::SLABVOX_GLIB m)

add_executable(slabvox-generate apps.c datasets.c generate.c sweeps.c views.c writer.c)
target_link_libraries(slabvox-generate PRIVATE slabvox_scene PkgConfig::SLABVOX_TURBOJPEG
                      PkgConfig::SLABVOX_PNG)
