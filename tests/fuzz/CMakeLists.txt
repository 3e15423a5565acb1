# Every build compiles the fuzz targets and replays their inputs. Only SLABVOX_FUZZ links libFuzzer.
add_library(slabvox_fuzz_targets OBJECT fuzzer.c maps.c targets.c)
target_link_libraries(slabvox_fuzz_targets PUBLIC slabvox_scan slabvox_objects slabvox_crafted
                      PkgConfig::SLABVOX_PNG)
target_sources(slabvox_fuzz_targets INTERFACE $<TARGET_OBJECTS:slabvox_objects>)

slabvox_add_suite(fuzz_inputs NO_BACKEND SOURCES test_inputs.c LIBRARIES slabvox_fuzz_targets)

option(SLABVOX_FUZZ "Build slabvox-fuzz; needs clang" OFF)
if(SLABVOX_FUZZ)
  foreach(guide slabvox_fuzz_targets slabvox_scan slabvox_objects slabvox_voxelgrid)
    target_compile_options(${guide} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  # To trace the comparisons of every voxel would take most of the time.
  target_compile_options(slabvox_voxelgrid_voxelgrid_baseline PRIVATE -fsanitize=fuzzer-no-link
                         -fno-sanitize-coverage=trace-cmp)
  add_executable(slabvox-fuzz)
  target_link_libraries(slabvox-fuzz PRIVATE slabvox_fuzz_targets)
  target_link_options(slabvox-fuzz PRIVATE -fsanitize=fuzzer)
endif()
