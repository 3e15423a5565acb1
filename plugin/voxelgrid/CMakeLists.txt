pkg_check_modules(CGLM REQUIRED cglm) # its inline functions only
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

add_executable(make_cases make_cases.c)
set_target_properties(make_cases PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT mesh_cases.h
                   COMMAND make_cases > mesh_cases.tmp
                   COMMAND ${CMAKE_COMMAND} -E rename mesh_cases.tmp mesh_cases.h
                   DEPENDS make_cases)
add_custom_target(mesh_cases DEPENDS mesh_cases.h)
include_directories(${CMAKE_CURRENT_BINARY_DIR})

add_library(voxelgrid STATIC
  agreement.c camera.c changes.c cloud.c deposit.c erase.c file.c forget.c grid.c intake.c launch.c
  merge.c mesh.c mesh_job.c outliner.c parcel.c placement.c query.c queue.c raycast.c records.c
  refusals.c removals.c ring.c sample.c selection.c store.c submit.c)
target_include_directories(voxelgrid SYSTEM PRIVATE ${CGLM_INCLUDE_DIRS})
target_link_libraries(voxelgrid PUBLIC hashcore PRIVATE PkgConfig::ZSTD)
add_dependencies(voxelgrid mesh_cases)
slabvox_add_kernels(voxelgrid kernels.c mesh_cases)

add_subdirectory(channels)
add_subdirectory(distance)
add_subdirectory(tracking)
