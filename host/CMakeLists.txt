# The host side. Nothing here links to the plugin: it is reached through dlopen alone.

pkg_check_modules(SLABVOX_JSON_GLIB REQUIRED IMPORTED_TARGET GLOBAL json-glib-1.0)
pkg_check_modules(SLABVOX_PNG REQUIRED IMPORTED_TARGET GLOBAL libpng)
pkg_check_modules(SLABVOX_TURBOJPEG REQUIRED IMPORTED_TARGET GLOBAL libturbojpeg>=2.1)

add_subdirectory(scan)

# Result files, written whole or not at all.
add_library(slabvox_output STATIC
  output/blocks_csv.c output/glb.c output/output.c output/ply.c output/ply_channels.c output/png.c
  output/signals.c output/srgb.c)
target_link_libraries(slabvox_output PUBLIC slabvox_scan
                      PRIVATE PkgConfig::SLABVOX_JSON_GLIB PkgConfig::SLABVOX_PNG)

# Both of those for other hosts, behind api/slabvox_files.h.
add_library(slabvox_files SHARED files/meshes.c files/scans.c files/status.c)
target_link_libraries(slabvox_files PUBLIC slabvox_api PRIVATE slabvox_output)
slabvox_export_only(slabvox_files files/exports.map)
add_library(slabvox::files ALIAS slabvox_files)
if(NOT SKBUILD) # a wheel holds no links
  set_target_properties(slabvox_files PROPERTIES VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR})
endif()

if(NOT SLABVOX_PROGRAMS)
  return()
endif()

# What the programs share: the command line, the plugin, the files and the report.
add_library(slabvox_cli STATIC
  cli/course.c cli/diagnosis.c cli/feed.c cli/floor_plan.c cli/floor_plan_options.c
  cli/floor_plan_picture.c cli/floor_plan_report.c cli/framing.c cli/fusion.c cli/fusion_options.c
  cli/lettering.c cli/map_file_options.c cli/map_files.c cli/map_report.c cli/options.c
  cli/origin.c cli/plugin.c cli/preview.c cli/program.c cli/report.c cli/result.c cli/saving.c
  cli/spare_name.c cli/stance.c cli/stored_map.c cli/stray_frames.c cli/summary.c
  cli/track_report.c cli/trajectory_file.c)
target_include_directories(slabvox_cli SYSTEM PRIVATE ${SLABVOX_CGLM_INCLUDE_DIRS})
target_compile_definitions(slabvox_cli PRIVATE SLABVOX_VERSION="${PROJECT_VERSION}")
target_link_libraries(slabvox_cli PUBLIC slabvox_output PkgConfig::SLABVOX_JSON_GLIB)

set(installed_plugin_folder ../lib)
if(SLABVOX_INSTALL)
  file(RELATIVE_PATH installed_plugin_folder ${CMAKE_INSTALL_FULL_BINDIR}
       ${CMAKE_INSTALL_FULL_LIBDIR})
endif()
set_source_files_properties(cli/plugin.c PROPERTIES COMPILE_DEFINITIONS
                            INSTALLED_PLUGIN_FOLDER="${installed_plugin_folder}")

add_executable(slabvox_command
  command/cell_grid.c command/downsample.c command/export.c command/fuse.c command/info.c
  command/main.c command/merge.c command/progress.c)
set_target_properties(slabvox_command PROPERTIES OUTPUT_NAME slabvox)
target_link_libraries(slabvox_command PRIVATE slabvox_cli)
add_dependencies(slabvox_command slabvox)

add_subdirectory(viewer)
