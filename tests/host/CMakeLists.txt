add_library(slabvox_host_test_support STATIC command.c files.c mesh_ply.c scans.c)
target_link_libraries(slabvox_host_test_support
                      PUBLIC slabvox_scan slabvox_scene slabvox_test_support
                      PkgConfig::SLABVOX_JSON_GLIB
                      PRIVATE PkgConfig::SLABVOX_PNG PkgConfig::SLABVOX_TURBOJPEG)

foreach(name framing output)
  slabvox_add_suite(host_${name} NO_BACKEND SOURCES test_${name}.c
                    LIBRARIES slabvox_cli slabvox_host_test_support)
endforeach()

slabvox_add_suite(host_files NO_BACKEND SOURCES test_files_library.c LIBRARIES slabvox_files)

foreach(name bench_distance bench_hash bench_sensors bench_track bench_view command
             command_channels command_diagnosis command_errors command_formats command_layouts
             command_maps command_origin command_preview command_saving command_sensors
             command_slice command_tracking downsample)
  slabvox_add_suite(${name} SOURCES test_${name}.c
                    LIBRARIES slabvox_output slabvox_host_test_support
                    DEPENDS slabvox_command slabvox_bench)
endforeach()

add_library(slabvox_faulty MODULE faulty_plugin.c)
target_link_libraries(slabvox_faulty PRIVATE slabvox_api)
add_dependencies(test_bench_hash slabvox_faulty)

add_library(slabvox_troubled MODULE troubled_plugin.c)
target_link_libraries(slabvox_troubled PRIVATE slabvox_api)
add_dependencies(test_command_saving slabvox_troubled)
add_dependencies(test_command_tracking slabvox_troubled)

add_dependencies(test_command_diagnosis slabvox-generate)

slabvox_add_suite(bench_edit SOURCES test_bench_edit.c LIBRARIES slabvox_host_test_support
                  DEPENDS slabvox_bench)
slabvox_add_suite(bench_large SOURCES test_bench_large.c LIBRARIES slabvox_host_test_support
                  DEPENDS slabvox_bench)
