cmake_minimum_required(VERSION 3.22)
project(slabvox VERSION 1.0.0 LANGUAGES C
        DESCRIPTION "Fuses depth frames and LiDAR scans into sparse voxel maps")

# Another project may hold this one, so every target and cache entry has "slabvox" in its name.

include(CMakeDependentOption)
option(SLABVOX_CUDA "Build the CUDA back end if a toolkit is found" ON)
option(SLABVOX_SCAN "Build the libraries that read scans and write results" ON)
cmake_dependent_option(SLABVOX_PYTHON "Build the Python package's C module, as pip does" OFF
                       SLABVOX_SCAN OFF)
option(SLABVOX_INSTALL "Have cmake --install lay out Slabvox" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(SLABVOX_PROGRAMS "Build the command and the viewer" ${PROJECT_IS_TOP_LEVEL}
                       SLABVOX_SCAN OFF)
cmake_dependent_option(SLABVOX_TESTS "Build the test suites, benchmarks and scene generator" OFF
                       "SLABVOX_PROGRAMS;SLABVOX_INSTALL" OFF)
option(SLABVOX_WERROR "Treat warnings as errors" $ENV{SLABVOX_WERROR})
set(SLABVOX_SANITIZE "" CACHE STRING "Sanitizers for the C code, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
if(SLABVOX_INSTALL)
  include(GNUInstallDirs)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(SLABVOX_GLIB REQUIRED IMPORTED_TARGET glib-2.0)

include(cmake/compiler.cmake)
include(cmake/cuda.cmake)
include(cmake/kernels.cmake)

add_library(slabvox_api INTERFACE)
target_include_directories(slabvox_api INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/api>)
target_link_libraries(slabvox_api INTERFACE ${CMAKE_DL_LIBS})

add_subdirectory(hashcore)
add_subdirectory(plugin)
if(SLABVOX_SCAN)
  add_subdirectory(host)
endif()
if(SLABVOX_PYTHON)
  add_subdirectory(api/python)
endif()
if(SLABVOX_INSTALL)
  include(cmake/install.cmake)
endif()
if(SLABVOX_TESTS)
  enable_testing()
  add_subdirectory(data)
  add_subdirectory(bench)
  add_subdirectory(tests)
elseif(SLABVOX_PROGRAMS AND PROJECT_IS_TOP_LEVEL) # built only when asked for by name
  add_subdirectory(data EXCLUDE_FROM_ALL)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()
