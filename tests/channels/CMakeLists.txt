add_library(slabvox_test_paint STATIC paint.c)
target_link_libraries(slabvox_test_paint PUBLIC slabvox_test_rig)

foreach(name arguments edits files fusion labels reading)
  slabvox_add_suite(channel_${name} SOURCES test_${name}.c DEPENDS slabvox
                    LIBRARIES slabvox_test_paint)
endforeach()
target_link_libraries(test_channel_files PRIVATE slabvox_test_saving)

slabvox_add_suite(channel_bench SOURCES test_bench.c DEPENDS slabvox_bench
                  LIBRARIES slabvox_host_test_support)
