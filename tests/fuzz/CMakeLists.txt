# Every build compiles the fuzz targets and replays their inputs. Only SLABVOX_FUZZ links libFuzzer.
add_library(slabvox_fuzz_targets OBJECT fuzzer.c targets.c)
target_link_libraries(slabvox_fuzz_targets PUBLIC slabvox_scan PkgConfig::PNG)

slabvox_add_suite(fuzz_inputs NO_BACKEND SOURCES test_inputs.c LIBRARIES slabvox_fuzz_targets)

option(SLABVOX_FUZZ "Build slabvox-fuzz; needs clang" OFF)
if(SLABVOX_FUZZ)
  target_compile_options(slabvox_scan PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_options(slabvox_fuzz_targets PRIVATE -fsanitize=fuzzer-no-link)
  add_executable(slabvox-fuzz)
  target_link_libraries(slabvox-fuzz PRIVATE slabvox_fuzz_targets)
  target_link_options(slabvox-fuzz PRIVATE -fsanitize=fuzzer)
endif()
