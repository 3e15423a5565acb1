# These suites know the plugin only as a host does: through dlopen and api/.

add_library(slabvox_test_rig STATIC rig.c buffers.c views.c voxels.c meshes.c casts.c
            samples.c replica.c outputs.c subjects.c refusals.c hashes.c hash_calls.c hash_keys.c
            hash_model.c lenses.c sweeps.c edits.c)
target_link_libraries(slabvox_test_rig PUBLIC slabvox_api slabvox_scene slabvox_test_support)

# The example, as the strictest hosts would compile it.
enable_language(CXX)
set(example ${PROJECT_SOURCE_DIR}/api/example.c)
set(example_as_cxx ${CMAKE_CURRENT_BINARY_DIR}/example.cpp)
file(CONFIGURE OUTPUT ${example_as_cxx} CONTENT "#include \"${example}\"\n")
add_executable(example-c99 ${example})
add_executable(example-cxx ${example_as_cxx})
target_compile_options(example-c99 PRIVATE -U_GNU_SOURCE)
foreach(host example-c99 example-cxx)
  set_target_properties(${host} PROPERTIES C_STANDARD 99 CXX_STANDARD 11 CXX_EXTENSIONS OFF)
  target_compile_options(${host} PRIVATE -pedantic-errors -Wall -Wextra -Wconversion
                         $<$<BOOL:${SLABVOX_WERROR}>:-Werror>)
  target_link_libraries(${host} PRIVATE slabvox_api)
endforeach()

foreach(name accuracy agreement arguments changes cloud_queue clouds color color_camera edges edit
             edit_threads equality erase field forgetting frustum fusion geometry hash_arguments
             hash_growth hash_histories hash_large hash_races hash_rows input lenses loading memory
             merge mesh moving origin oversize paging pieces process queries raw_view raycast rays
             removal saturation sensor_arguments sensor_equality stream threads viewer_arguments
             weights)
  slabvox_add_suite(${name} SOURCES test_${name}.c LIBRARIES slabvox_test_rig DEPENDS slabvox)
endforeach()
add_library(tableless_plugin MODULE tableless_plugin.c)
target_link_libraries(tableless_plugin PRIVATE slabvox_api)
add_dependencies(test_loading tableless_plugin example-c99 example-cxx)
foreach(name cuda_hosts full_gpu)
  slabvox_add_suite(${name} NO_BACKEND SOURCES test_${name}.c LIBRARIES slabvox_test_rig
                    DEPENDS slabvox)
endforeach()
set_tests_properties(full_gpu PROPERTIES RUN_SERIAL ON)

# A user's kernels see the installed headers alone, so that one left out of the install is missed.
if(SLABVOX_HAS_CUDA)
  set(staging ${CMAKE_CURRENT_BINARY_DIR}/staging)
  file(GLOB_RECURSE headers ${PROJECT_SOURCE_DIR}/hashcore/*.h ${PROJECT_SOURCE_DIR}/hashcore/*.cuh)
  add_custom_command(
    OUTPUT ${staging}.stamp
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${staging}
    COMMAND ${CMAKE_COMMAND} -E env --unset=DESTDIR ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR}
            --component headers --prefix ${staging}
    COMMAND ${CMAKE_COMMAND} -E touch ${staging}.stamp
    DEPENDS ${headers} ${PROJECT_SOURCE_DIR}/hashcore/CMakeLists.txt)
  add_library(user_kernels OBJECT user_kernels.cu ${staging}.stamp)
  set_source_files_properties(user_kernels.cu PROPERTIES OBJECT_DEPENDS ${staging}.stamp)
  set_target_properties(user_kernels PROPERTIES INCLUDE_DIRECTORIES ${staging}/include)
  target_compile_options(user_kernels PRIVATE -USLABVOX_HAS_CUDA)
  slabvox_add_suite(hash_kernels NO_BACKEND SOURCES test_hash_kernels.c
                    LIBRARIES user_kernels slabvox_test_rig DEPENDS slabvox)
endif()
