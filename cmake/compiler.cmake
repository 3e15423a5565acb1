# Flags for all C code. Includes are written from the repository's root, api/ aside.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_DEBUG_POSTFIX "") # libraries are loaded by name
set(CMAKE_UNITY_BUILD OFF) # files share the names of static functions
include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE)

# Compilers contract multiply-adds differently, and results must match bit for bit, whatever
# flags the user or a parent project has set.
set(c_flags -Wall -Wextra -Wconversion -Wshadow -fno-fast-math -ffp-contract=off)
if(SLABVOX_WERROR)
  list(APPEND c_flags -Werror)
endif()
if(SLABVOX_SANITIZE)
  list(APPEND c_flags -fsanitize=${SLABVOX_SANITIZE} -fno-sanitize-recover=all
       -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SLABVOX_SANITIZE})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${c_flags}>")

# Without a build type: fast, and with lines for stack traces. Full debug data is slow to make.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  string(PREPEND CMAKE_C_FLAGS "-O2 -g1 -DNDEBUG ")
endif()

# The library TARGET exports just what the version script SCRIPT lists, and lacks no symbol.
function(slabvox_export_only target script)
  cmake_path(ABSOLUTE_PATH script)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script} LINKER:-z,defs)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${script})
endfunction()
