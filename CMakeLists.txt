cmake_minimum_required(VERSION 3.22)
project(slabvox VERSION 1.0.0 LANGUAGES C)

option(SLABVOX_CUDA "Build the CUDA back end if a toolkit is found" ON)
option(SLABVOX_TESTS "Build the test suites" ON)
option(SLABVOX_WERROR "Treat warnings as errors" OFF)
set(SLABVOX_SANITIZE "" CACHE STRING "Sanitizers for the C code, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Release builds for every GPU" FORCE)
endif()

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)

include(cmake/compiler.cmake)
include(cmake/cuda.cmake)
include(cmake/kernels.cmake)

add_library(slabvox_api INTERFACE)
target_include_directories(slabvox_api INTERFACE api)
target_link_libraries(slabvox_api INTERFACE ${CMAKE_DL_LIBS})

add_subdirectory(hashcore)
add_subdirectory(plugin)
add_subdirectory(host)
add_subdirectory(host/viewer)
add_subdirectory(data)
add_subdirectory(bench)

if(SLABVOX_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
