pkg_check_modules(SLABVOX_CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(slabvox_test_support STATIC support/suite.c support/programs.c)
target_compile_definitions(slabvox_test_support
                           PRIVATE SLABVOX_DEFAULT_DATA="${PROJECT_SOURCE_DIR}/data")
target_link_libraries(slabvox_test_support PUBLIC PkgConfig::SLABVOX_CMOCKA PkgConfig::SLABVOX_GLIB
                      Threads::Threads m)
if(SLABVOX_HAS_CUDA)
  target_link_libraries(slabvox_test_support PUBLIC CUDA::cudart_static)
endif()

# slabvox_add_suite(NAME [NO_BACKEND] SOURCES a.c ... [LIBRARIES ...] [DEPENDS target ...])
#
# Builds bin/test_NAME and registers it as NAME.cpu and NAME.cuda or, with NO_BACKEND, as NAME.
# DEPENDS names what the suite loads or runs without linking it.
function(slabvox_add_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 suite NO_BACKEND "" "SOURCES;LIBRARIES;DEPENDS")
  add_executable(test_${name} ${suite_SOURCES})
  target_link_libraries(test_${name} PRIVATE ${suite_LIBRARIES} slabvox_test_support)
  if(suite_DEPENDS)
    add_dependencies(test_${name} ${suite_DEPENDS})
  endif()
  if(suite_NO_BACKEND)
    add_test(NAME ${name} COMMAND test_${name})
    set(tests ${name})
  else()
    add_test(NAME ${name}.cpu COMMAND test_${name} cpu)
    add_test(NAME ${name}.cuda COMMAND test_${name} cuda)
    set(tests ${name}.cpu ${name}.cuda)
  endif()
  # 77 is SUITE_SKIPPED in support/suite.c.
  set_tests_properties(${tests} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

slabvox_add_suite(data NO_BACKEND SOURCES support/test_data.c
                  LIBRARIES slabvox_scene PkgConfig::SLABVOX_PNG DEPENDS slabvox-generate)
slabvox_add_suite(data_sensors NO_BACKEND SOURCES support/test_data_sensors.c
                  LIBRARIES slabvox_scene)

add_subdirectory(hashcore)
add_subdirectory(plugin)
add_subdirectory(abi)
add_subdirectory(host)
if(TARGET slabvox_view)
  add_subdirectory(viewer)
endif()
add_subdirectory(scan)
add_subdirectory(store)
add_subdirectory(channels)
add_subdirectory(distance)
add_subdirectory(tracking)
add_subdirectory(fuzz)
add_subdirectory(install)
