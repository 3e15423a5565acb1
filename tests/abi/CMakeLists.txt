# The ABI as a whole. 1.0/ holds the headers as they were released, and is never edited.

# Compiling this file is the test that today's headers keep all that the released ones declare.
find_program(SLABVOX_AWK awk REQUIRED)
set(released ${CMAKE_CURRENT_SOURCE_DIR}/1.0)
set(headers ${released}/slabvox.h ${released}/slabvox_files.h)
set(pins ${CMAKE_CURRENT_SOURCE_DIR}/pins.awk)
add_custom_command(
  OUTPUT pins_1_0.c
  COMMAND ${SLABVOX_AWK} -v output=pins_1_0.c -f ${pins} ${headers}
  DEPENDS ${pins} ${headers}
  VERBATIM)
add_library(slabvox_test_pins OBJECT ${CMAKE_CURRENT_BINARY_DIR}/pins_1_0.c)
target_link_libraries(slabvox_test_pins PRIVATE slabvox_api)
target_compile_options(slabvox_test_pins PRIVATE -pedantic-errors -Werror=padded)

slabvox_add_suite(host_1_0 SOURCES test_host_1_0.c arguments.c slots.c
                  LIBRARIES ${CMAKE_DL_LIBS} DEPENDS slabvox slabvox_test_pins)
target_include_directories(test_host_1_0 PRIVATE ${released})

slabvox_add_suite(slots SOURCES test_slots.c arguments.c slots.c
                  LIBRARIES slabvox_api DEPENDS slabvox)

slabvox_add_suite(pinned SOURCES test_pinned.c LIBRARIES slabvox_test_paint DEPENDS slabvox)
