slabvox_add_suite(viewer_layout NO_BACKEND SOURCES test_layout.c LIBRARIES slabvox_live)

pkg_check_modules(SLABVOX_X11 QUIET IMPORTED_TARGET x11)
if(NOT SLABVOX_X11_FOUND)
  message(STATUS "The tests of slabvox-view's window are left out: they need Xlib")
  return()
endif()

add_library(slabvox_viewer_test_support STATIC desktop.c pictures.c session.c)
target_compile_definitions(slabvox_viewer_test_support
                           PRIVATE LEAK_SUPPRESSIONS="${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp")
target_link_libraries(slabvox_viewer_test_support PUBLIC slabvox_host_test_support
                      PkgConfig::SLABVOX_X11
                      PRIVATE PkgConfig::SLABVOX_PNG)

foreach(name controls drawing endings)
  slabvox_add_suite(viewer_${name} NO_BACKEND SOURCES test_${name}.c
                    LIBRARIES slabvox_viewer_test_support DEPENDS slabvox_view slabvox_command)
endforeach()
