add_library(slabvox_clearances STATIC clearances.c)
target_link_libraries(slabvox_clearances PUBLIC slabvox_test_rig)

foreach(name air arguments field slices updates)
  slabvox_add_suite(distance_${name} SOURCES test_${name}.c LIBRARIES slabvox_clearances
                    DEPENDS slabvox)
endforeach()
