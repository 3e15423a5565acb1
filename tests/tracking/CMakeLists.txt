add_library(slabvox_test_tracks STATIC tracks.c)
target_link_libraries(slabvox_test_tracks PUBLIC slabvox_test_rig)

foreach(name accuracy arguments equality states)
  slabvox_add_suite(track_${name} SOURCES test_${name}.c LIBRARIES slabvox_test_tracks
                    DEPENDS slabvox)
endforeach()
slabvox_add_suite(track_real SOURCES test_real.c LIBRARIES slabvox_test_tracks slabvox_scan
                  DEPENDS slabvox)
