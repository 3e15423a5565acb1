pkg_check_modules(SLABVOX_CGLM REQUIRED cglm) # its inline functions only
pkg_check_modules(SLABVOX_ZSTD REQUIRED IMPORTED_TARGET libzstd)

add_executable(slabvox_make_cases make_cases.c)
set_target_properties(slabvox_make_cases PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                      ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT mesh_cases.h
                   COMMAND slabvox_make_cases > mesh_cases.tmp
                   COMMAND ${CMAKE_COMMAND} -E rename mesh_cases.tmp mesh_cases.h
                   DEPENDS slabvox_make_cases)
add_custom_target(slabvox_mesh_cases DEPENDS mesh_cases.h)
include_directories(${CMAKE_CURRENT_BINARY_DIR})

add_library(slabvox_voxelgrid STATIC
  agreement.c camera.c changes.c cloud.c deposit.c erase.c file.c forget.c grid.c intake.c launch.c
  merge.c mesh.c mesh_job.c outliner.c parcel.c placement.c query.c queue.c raycast.c records.c
  refusals.c removals.c ring.c sample.c selection.c store.c submit.c)
target_include_directories(slabvox_voxelgrid SYSTEM PRIVATE ${SLABVOX_CGLM_INCLUDE_DIRS})
target_link_libraries(slabvox_voxelgrid PUBLIC slabvox_hashcore PRIVATE PkgConfig::SLABVOX_ZSTD)
add_dependencies(slabvox_voxelgrid slabvox_mesh_cases)
slabvox_add_kernels(slabvox_voxelgrid kernels.c slabvox_mesh_cases)

add_subdirectory(channels)
add_subdirectory(distance)
add_subdirectory(tracking)
