add_library(hashcore STATIC batch.c census.c cpu.c device.c host_memory.c slab_store.c table.c
            transfer.c workers.c)
target_link_libraries(hashcore PUBLIC PkgConfig::GLIB Threads::Threads m)
slabvox_add_kernels(hashcore kernels.c)

if(SLABVOX_HAS_CUDA)
  target_sources(hashcore PRIVATE cuda/algorithms.cu cuda/events.c cuda/gpu.c cuda/memory.c
                 cuda/staging.c)
  target_link_libraries(hashcore PUBLIC CUDA::cudart_static)
endif()

if(NOT SLABVOX_INSTALL)
  return()
endif()

# What a user's own kernel includes.
install(FILES claim.h device.h group_map.h kernel.h kernel_cpu.h search.h slab_hash.h slab_pool.h
              table_view.h
        DESTINATION include/hashcore COMPONENT hashcore_headers)
install(FILES cuda/kernel.cuh DESTINATION include/hashcore/cuda COMPONENT hashcore_headers)
install(FILES ../api/slabvox.h ../api/slabvox_loader.h DESTINATION include
        COMPONENT hashcore_headers)
