cmake_minimum_required(VERSION 3.22)
project(hash_user LANGUAGES C)

find_package(slabvox ${VERSION} REQUIRED COMPONENTS hash ${ALSO})
add_executable(hash_user hash_user.c)
target_link_libraries(hash_user PRIVATE slabvox::hash)
