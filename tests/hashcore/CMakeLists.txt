add_library(hashcore_rig STATIC rig.c)
target_link_libraries(hashcore_rig PUBLIC slabvox_hashcore slabvox_test_support)
slabvox_add_kernels(hashcore_rig kernels.c)

foreach(name device group_map loops slabs table)
  slabvox_add_suite(${name} SOURCES test_${name}.c LIBRARIES hashcore_rig)
endforeach()
