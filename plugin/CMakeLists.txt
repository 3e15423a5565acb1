add_subdirectory(voxelgrid)

# The tests link these objects in other ways too.
add_library(slabvox_objects OBJECT arguments.c blocks.c changes.c channel.c distance.c edit.c
            entry.c field.c frames.c handle.c hash.c inputs.c landing.c map.c mesh.c raw.c result.c
            sensor.c store.c tracker.c turns.c view.c)
target_link_libraries(slabvox_objects PUBLIC slabvox_api voxelgrid)

add_library(slabvox MODULE)
target_link_libraries(slabvox PRIVATE slabvox_objects)

# CUB's symbols would otherwise leak out, and pin the plugin in memory.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(slabvox PRIVATE LINKER:--version-script=${exports} LINKER:-z,defs)
set_target_properties(slabvox PROPERTIES LINK_DEPENDS ${exports})
