# The tests here build these against an installation. This way the warnings and linters see them.
add_library(slabvox_installed_users OBJECT fragment_host.c hash_user/hash_user.c
            ${PROJECT_SOURCE_DIR}/api/example_scan.c)
target_link_libraries(slabvox_installed_users PRIVATE slabvox_api)
