add_subdirectory(voxelgrid)

# The tests link these objects in other ways too.
add_library(slabvox_objects OBJECT arguments.c blocks.c changes.c channel.c distance.c edit.c
            entry.c field.c frames.c handle.c hash.c info.c inputs.c landing.c map.c mesh.c raw.c
            result.c sensor.c store.c tracker.c turns.c view.c)
target_link_libraries(slabvox_objects PUBLIC slabvox_api slabvox_voxelgrid)

add_library(slabvox MODULE)
add_library(slabvox::plugin ALIAS slabvox)
target_link_libraries(slabvox PRIVATE slabvox_objects)

# CUB's symbols would otherwise leak out, and pin the plugin in memory.
slabvox_export_only(slabvox exports.map)

# What a host links. CMake puts the plugin's folder on the host's run path, where svx_load looks.
add_library(slabvox_host INTERFACE)
add_library(slabvox::slabvox ALIAS slabvox_host)
target_link_libraries(slabvox_host INTERFACE slabvox_api)
target_link_directories(slabvox_host INTERFACE $<BUILD_INTERFACE:${CMAKE_LIBRARY_OUTPUT_DIRECTORY}>)
add_dependencies(slabvox_host slabvox)
