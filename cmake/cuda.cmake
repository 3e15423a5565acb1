# Looks for a CUDA toolkit. Sets SLABVOX_HAS_CUDA, in CMake and as 0 or 1 in the code.

set(SLABVOX_HAS_CUDA OFF)
if(SLABVOX_CUDA)
  find_package(CUDAToolkit 13.0 QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    set(SLABVOX_HAS_CUDA ON)
  endif()
endif()
add_compile_definitions(SLABVOX_HAS_CUDA=$<BOOL:${SLABVOX_HAS_CUDA}>)
if(NOT SLABVOX_HAS_CUDA)
  message(STATUS "Slabvox: CPU back end only (CUDA needs SLABVOX_CUDA=ON and toolkit 13 or later)")
  return()
endif()

set(SLABVOX_CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}" CACHE STRING
    "Such as 86;90, or all. Empty for this machine's GPUs or, without any, PTX for every GPU")

# Before the architectures are set, or a parent that turns to CUDA later would get no default.
set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
enable_language(CUDA)

if(SLABVOX_CUDA_ARCHITECTURES STREQUAL "all")
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 86-real 89-real 90-real 100-real 110-real 120)
elseif(SLABVOX_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES ${SLABVOX_CUDA_ARCHITECTURES})
else()
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capabilities RESULT_VARIABLE no_gpu ERROR_QUIET)
  string(REPLACE "." "" capabilities "${capabilities}")
  string(REGEX MATCHALL "[0-9]+" CMAKE_CUDA_ARCHITECTURES "${capabilities}")
  list(REMOVE_DUPLICATES CMAKE_CUDA_ARCHITECTURES)
  list(FILTER CMAKE_CUDA_ARCHITECTURES INCLUDE REGEX "^(75|[89].|1..)$")
  if(no_gpu OR NOT CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual)
  endif()
endif()
message(STATUS "Slabvox: CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")

set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static) # so that the plugin loads where there is no driver
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  string(PREPEND CMAKE_CUDA_FLAGS "-O2 -DNDEBUG ")
endif()

set(cuda_flags --fmad=false -lineinfo -Xcompiler=-Wall,-Wextra,-Wconversion)
if(SLABVOX_WERROR)
  list(APPEND cuda_flags -Werror=all-warnings -Xcompiler=-Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
