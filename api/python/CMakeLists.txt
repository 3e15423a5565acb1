# What the Python package needs besides its sources. pip builds it through pyproject.toml.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

Python_add_library(slabvox_python MODULE WITH_SOABI
  native/call.c native/field.c native/handle.c native/life.c native/module.c native/result.c
  native/slot.c native/tensor.c native/view.c)
set_target_properties(slabvox_python PROPERTIES OUTPUT_NAME _native
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(slabvox_python PRIVATE slabvox_api Threads::Threads)

# The buffer protocol is part of the stable ABI from Python 3.11 on.
if(Python_VERSION VERSION_GREATER_EQUAL 3.11)
  target_compile_definitions(slabvox_python PRIVATE Py_LIMITED_API=0x030B0000)
  set_target_properties(slabvox_python PROPERTIES SUFFIX .abi3.so)
endif()

set(headers ${PROJECT_SOURCE_DIR}/api/slabvox.h ${PROJECT_SOURCE_DIR}/api/slabvox_files.h)
set(declarations ${CMAKE_CURRENT_BINARY_DIR}/_abi.py)
add_custom_command(OUTPUT ${declarations} DEPENDS declare.py ${headers} VERBATIM
  COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/declare.py ${declarations}
          ${PROJECT_VERSION} ${headers})
add_custom_target(slabvox_python_declarations DEPENDS ${declarations})
add_dependencies(slabvox_python slabvox slabvox_files slabvox_python_declarations)

install(TARGETS slabvox_python slabvox slabvox_files
        LIBRARY DESTINATION slabvox COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${declarations} DESTINATION slabvox COMPONENT python EXCLUDE_FROM_ALL)
