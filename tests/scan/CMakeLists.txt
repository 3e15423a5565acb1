foreach(name images matrix_text ply slice)
  slabvox_add_suite(scan_${name} NO_BACKEND SOURCES test_${name}.c
                    LIBRARIES slabvox_scan slabvox_host_test_support)
endforeach()
