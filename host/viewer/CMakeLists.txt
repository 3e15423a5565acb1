# slabvox-view, if its libraries are there. Nothing else depends on them.

set(viewer_modules glfw3>=3.3 epoxy pangocairo glib-2.0>=2.68)
pkg_check_modules(SLABVOX_VIEWER QUIET IMPORTED_TARGET ${viewer_modules})
if(NOT SLABVOX_VIEWER_FOUND)
  list(JOIN viewer_modules ", " wanted)
  message(STATUS "slabvox-view is left out: it needs ${wanted}. scripts/setup installs them")
  return()
endif()

# What needs no window.
add_library(slabvox_live STATIC fuser.c live_map.c mesh_layout.c pick.c range_pool.c)
target_include_directories(slabvox_live SYSTEM PUBLIC ${SLABVOX_CGLM_INCLUDE_DIRS})
target_link_libraries(slabvox_live PUBLIC slabvox_cli PRIVATE Threads::Threads)

add_executable(slabvox_view
  canvas.c captions.c controls.c main.c marks.c options.c orbit.c panels.c shader.c surface.c
  viewer.c window.c wireframes.c)
set_target_properties(slabvox_view PROPERTIES OUTPUT_NAME slabvox-view)
target_link_libraries(slabvox_view PRIVATE slabvox_live PkgConfig::SLABVOX_VIEWER)
add_dependencies(slabvox_view slabvox)
