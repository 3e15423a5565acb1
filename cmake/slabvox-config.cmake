# Read by find_package(slabvox). A component is the name of a target, such as files or hash.

include("${CMAKE_CURRENT_LIST_DIR}/slabvox-targets.cmake")
foreach(slabvox_component IN LISTS slabvox_FIND_COMPONENTS)
  if(TARGET slabvox::${slabvox_component})
    set(slabvox_${slabvox_component}_FOUND TRUE)
  elseif(slabvox_FIND_REQUIRED_${slabvox_component})
    set(slabvox_FOUND FALSE)
    set(slabvox_NOT_FOUND_MESSAGE "This installation has no slabvox::${slabvox_component}.")
  endif()
endforeach()
