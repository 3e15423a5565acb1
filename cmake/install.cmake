# What cmake --install lays out. Files find each other by relative paths, so the prefix can move.

include(CMakePackageConfigHelpers)
set(staging ${PROJECT_BINARY_DIR}/package)

# Installs TARGET as slabvox::NAME.
function(slabvox_export target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT slabvox LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

function(slabvox_install_pkg_config name description libraries)
  file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/slabvox.pc.in ${staging}/${name}.pc @ONLY)
  install(FILES ${staging}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# Installs the program TARGET with a man page that is made from its --help.
function(slabvox_install_program target)
  get_target_property(name ${target} OUTPUT_NAME)
  set(template ${PROJECT_SOURCE_DIR}/docs/${name}.1.in)
  set(script ${PROJECT_SOURCE_DIR}/cmake/man_page.cmake)
  add_custom_command(
    OUTPUT ${staging}/${name}.1
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${target}> -DVERSION=${PROJECT_VERSION}
            -DTEMPLATE=${template} -DPAGE=${staging}/${name}.1 -P ${script}
    DEPENDS ${target} ${template} ${script} VERBATIM)
  add_custom_target(${target}_man_page ALL DEPENDS ${staging}/${name}.1)
  install(TARGETS ${target})
  install(FILES ${staging}/${name}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endfunction()

slabvox_export(slabvox plugin)
slabvox_export(slabvox_api headers)
slabvox_export(slabvox_host slabvox)
target_link_directories(slabvox_host INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_LIBDIR}>)
install(FILES api/slabvox.h api/slabvox_loader.h TYPE INCLUDE COMPONENT headers)
# nvcc knows -Xlinker, but not -Wl.
slabvox_install_pkg_config(slabvox "${PROJECT_DESCRIPTION}" "-Xlinker -rpath=\${libdir} -ldl")

slabvox_export(slabvox_hash hash)
slabvox_install_pkg_config(slabvox-hash "A slab hash for the GPU and the CPU" "-lslabvox_hash -lm")

if(SLABVOX_SCAN)
  slabvox_export(slabvox_files files)
  install(FILES api/slabvox_files.h TYPE INCLUDE COMPONENT headers)
  slabvox_install_pkg_config(slabvox-files "Reads scans and writes meshes" -lslabvox_files)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/slabvox)
write_basic_package_version_file(${staging}/slabvox-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(EXPORT slabvox NAMESPACE slabvox:: FILE slabvox-targets.cmake DESTINATION ${package_folder})
install(FILES cmake/slabvox-config.cmake ${staging}/slabvox-config-version.cmake
        DESTINATION ${package_folder})

if(SLABVOX_PROGRAMS)
  slabvox_install_program(slabvox_command)
endif()
if(TARGET slabvox_view)
  slabvox_install_program(slabvox_view)
endif()

set(manual ${CMAKE_INSTALL_DATAROOTDIR}/doc/slabvox)
install(FILES CHANGELOG.md README.md DESTINATION ${manual})
install(DIRECTORY docs DESTINATION ${manual} PATTERN *.in EXCLUDE)
install(FILES api/example.c api/example_scan.c api/slabvox.h api/slabvox_files.h
        DESTINATION ${manual}/api)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/deb.cmake)
endif()
