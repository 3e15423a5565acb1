# shellcheck shell=bash
# Read by the other scripts. Goes to the repository's root and sets `build`.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
# shellcheck disable=SC2034
build=${SLABVOX_BUILD:-build}
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} # for new build folders
CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CMAKE_BUILD_PARALLEL_LEVEL

# Lets new build folders, in any copy of the sources, reuse each other's objects.
share_objects() {
    export CC=${CC:-cc} # pip's builds would call it gcc, which ccache takes for another compiler
    export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CUDA_COMPILER_LAUNCHER=ccache
    CCACHE_DIR=${CCACHE_DIR:-$(realpath --canonicalize-missing "$build/ccache")}
    export CCACHE_DIR CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1 CCACHE_NOCOMPRESS=1
    export CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime # the copies are brand new
}
