# A C++ project that fetches Slabvox from SOURCES, and fails if that changes anything of its own.
cmake_minimum_required(VERSION 3.22)
project(parent LANGUAGES CXX)
enable_testing()

function(describe_settings result)
  foreach(name CMAKE_BUILD_TYPE CMAKE_CXX_FLAGS CMAKE_C_STANDARD CMAKE_EXPORT_COMPILE_COMMANDS
               CMAKE_LIBRARY_OUTPUT_DIRECTORY CMAKE_POSITION_INDEPENDENT_CODE
               CMAKE_RUNTIME_OUTPUT_DIRECTORY)
    string(APPEND text "${name}=${${name}}\n")
  endforeach()
  foreach(name COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_OPTIONS)
    get_directory_property(value ${name})
    string(APPEND text "${name}=${value}\n")
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(refuse_foreign_targets folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(FILTER targets EXCLUDE REGEX "^slabvox")
  if(targets)
    message(SEND_ERROR "A parent could have targets of these names: ${targets}")
  endif()
  get_directory_property(below DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(inner IN LISTS below)
    refuse_foreign_targets(${inner})
  endforeach()
endfunction()

describe_settings(before)
get_cmake_property(earlier_entries CACHE_VARIABLES)

include(FetchContent)
FetchContent_Declare(slabvox GIT_REPOSITORY ${SOURCES} GIT_TAG main)
FetchContent_MakeAvailable(slabvox)

describe_settings(after)
if(NOT after STREQUAL before)
  message(SEND_ERROR "Settings were\n${before}and are now\n${after}")
endif()
refuse_foreign_targets(${slabvox_SOURCE_DIR})

# Besides its own entries, only what CMake's modules note of the tools that they found.
get_cmake_property(entries CACHE_VARIABLES)
list(REMOVE_ITEM entries ${earlier_entries} prefix_result) # FindPkgConfig's
set(unwanted ${entries})
list(FILTER unwanted INCLUDE REGEX "CMOCKA|VIEWER|^CMAKE_INSTALL_")
list(FILTER entries EXCLUDE REGEX
     "SLABVOX|slabvox|^(CMAKE|CUDA|CUDAToolkit|FETCHCONTENT|FIND_PACKAGE|GIT|PKG_CONFIG)_")
if(entries OR unwanted)
  message(SEND_ERROR "The cache has gained ${entries} ${unwanted}")
endif()

add_executable(fuse ${HOST})
set_source_files_properties(${HOST} PROPERTIES LANGUAGE CXX)
target_compile_features(fuse PRIVATE cxx_std_20)
target_link_libraries(fuse PRIVATE slabvox::slabvox slabvox::files)
install(TARGETS fuse)

add_executable(hash_user ../hash_user/hash_user.c)
set_source_files_properties(../hash_user/hash_user.c PROPERTIES LANGUAGE CXX)
target_link_libraries(hash_user PRIVATE slabvox::hash)
