add_library(slabvox_hashcore STATIC batch.c census.c cpu.c device.c host_memory.c slab_store.c
            table.c transfer.c workers.c)
target_link_libraries(slabvox_hashcore PUBLIC PkgConfig::SLABVOX_GLIB Threads::Threads m)
slabvox_add_kernels(slabvox_hashcore kernels.c)

if(SLABVOX_HAS_CUDA)
  target_sources(slabvox_hashcore PRIVATE cuda/algorithms.cu cuda/events.c cuda/gpu.c cuda/memory.c
                 cuda/packing.c cuda/relay.c cuda/staging.c cuda/streams.c)
  target_link_libraries(slabvox_hashcore PUBLIC CUDA::cudart_static)
endif()

# The same objects as a library of their own, which hides GLib and the CUDA runtime from its users.
# Its structs are public, so each minor version has a name of its own.
set_target_properties(slabvox_hashcore PROPERTIES C_VISIBILITY_PRESET default)
target_compile_options(slabvox_hashcore PRIVATE
                       $<$<COMPILE_LANGUAGE:C>:-fno-semantic-interposition>)
add_library(slabvox_hash SHARED $<TARGET_OBJECTS:slabvox_hashcore>)
add_library(slabvox::hash ALIAS slabvox_hash)
target_link_libraries(slabvox_hash PRIVATE slabvox_hashcore INTERFACE m)
set_target_properties(slabvox_hash PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
slabvox_export_only(slabvox_hash exports.map)

# Its users see this folder, and not the rest of the repository.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/include/hashcore SYMBOLIC)
target_include_directories(slabvox_hash INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)

# table.h, slab_hash.h and group_map.h, with what they include.
if(SLABVOX_INSTALL)
  install(FILES claim.h device.h group_map.h kernel.h kernel_cpu.h search.h slab_hash.h slab_pool.h
                slab_store.h table.h table_view.h transfer.h
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hashcore COMPONENT headers)
  install(FILES cuda/kernel.cuh DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hashcore/cuda
          COMPONENT headers)
endif()
