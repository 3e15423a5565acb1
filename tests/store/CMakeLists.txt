pkg_check_modules(SLABVOX_ZSTD REQUIRED IMPORTED_TARGET libzstd)

add_library(slabvox_crafted STATIC crafted.c)
target_link_libraries(slabvox_crafted PUBLIC PkgConfig::SLABVOX_GLIB PRIVATE
                      PkgConfig::SLABVOX_ZSTD)

# The plugin once more, with failing.c between it and the system.
add_library(slabvox_failing MODULE failing.c)
target_link_libraries(slabvox_failing PRIVATE slabvox_objects PkgConfig::SLABVOX_ZSTD)
set(wrapped posix_memalign free g_try_malloc g_try_malloc0 g_try_malloc_n g_try_malloc0_n g_free
    g_free_sized g_thread_try_new g_thread_join mmap mprotect munmap ZSTD_createCCtx ZSTD_freeCCtx
    ZSTD_compress2 ZSTD_decompress write fsync rename linkat access)
if(SLABVOX_HAS_CUDA)
  target_sources(slabvox_failing PRIVATE failing_cuda.c)
  list(APPEND wrapped cudaMallocFromPoolAsync cudaFreeAsync cudaHostAlloc cudaFreeHost
       cudaHostRegister cudaHostUnregister cudaGetDriverEntryPointByVersion)
endif()
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
target_link_options(slabvox_failing PRIVATE ${wrapped} LINKER:-z,defs LINKER:--exclude-libs,ALL)

add_library(slabvox_test_saving STATIC saving.c)
target_link_libraries(slabvox_test_saving PUBLIC slabvox_crafted slabvox_test_rig
                      slabvox_host_test_support)

foreach(name bad_files faults files)
  slabvox_add_suite(${name} SOURCES test_${name}.c DEPENDS slabvox LIBRARIES slabvox_test_saving)
endforeach()
target_sources(test_faults PRIVATE steps.c)
add_dependencies(test_faults slabvox_failing)
