add_executable(slabvox_bench
  channels.c choices.c corridor.c device.c distance.c edit.c filling.c frames.c fuse.c hash.c
  hash_check.c hash_keys.c hash_trial.c large.c main.c scan_bench.c sensor_input.c sensors.c sizes.c
  start.c timing.c track.c view.c view_queries.c view_updates.c)
set_target_properties(slabvox_bench PROPERTIES OUTPUT_NAME slabvox-bench)
target_link_libraries(slabvox_bench PRIVATE slabvox_cli slabvox_scene)
if(SLABVOX_HAS_CUDA)
  target_sources(slabvox_bench PRIVATE device_cuda.c)
  target_link_libraries(slabvox_bench PRIVATE CUDA::cudart_static)
endif()
if(TARGET slabvox)
  add_dependencies(slabvox_bench slabvox)
endif()

add_library(slabvox_scene_module MODULE scene_module.c)
set_target_properties(slabvox_scene_module PROPERTIES OUTPUT_NAME slabvox-scene
                      C_VISIBILITY_PRESET default)
target_link_libraries(slabvox_scene_module PRIVATE slabvox_scene)
