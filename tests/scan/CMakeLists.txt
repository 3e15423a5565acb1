add_library(slabvox_scan_test_support STATIC meshes.c scans.c)
target_link_libraries(slabvox_scan_test_support
                      PUBLIC slabvox_scan slabvox_scene slabvox_host_test_support)

foreach(name habits images matrix_text overrides ply refusals slice start trajectories)
  slabvox_add_suite(scan_${name} NO_BACKEND SOURCES test_${name}.c
                    LIBRARIES slabvox_scan_test_support DEPENDS slabvox-generate)
endforeach()

foreach(name layouts real round_trip)
  slabvox_add_suite(scan_${name} SOURCES test_${name}.c
                    LIBRARIES slabvox_scan_test_support DEPENDS slabvox-generate slabvox_command)
endforeach()
