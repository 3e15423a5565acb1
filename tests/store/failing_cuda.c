#include "tests/store/failing.h"

#include <cuda.h>
#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>
#include <string.h>

/* ---- The runtime ---- */

static cudaError_t taken(cudaError_t result, holding kind, void *const *memory)
{
    if (result == cudaSuccess) {
        note_taken(kind, (uintptr_t)*memory);
    }
    return result;
}

WRAP(cudaError_t, cudaMallocFromPoolAsync, void **memory, size_t bytes, cudaMemPool_t pool,
     cudaStream_t stream)
{
    return MUST_FAIL() ? cudaErrorMemoryAllocation
                       : taken(real_cudaMallocFromPoolAsync(memory, bytes, pool, stream),
                               HELD_MEMORY, memory);
}

WRAP(cudaError_t, cudaFreeAsync, void *memory, cudaStream_t stream)
{
    note_given_back(HELD_MEMORY, (uintptr_t)memory);
    return real_cudaFreeAsync(memory, stream);
}

WRAP(cudaError_t, cudaHostAlloc, void **memory, size_t bytes, unsigned flags)
{
    return MUST_FAIL() ? cudaErrorMemoryAllocation
                       : taken(real_cudaHostAlloc(memory, bytes, flags), HELD_MEMORY, memory);
}

WRAP(cudaError_t, cudaFreeHost, void *memory)
{
    note_given_back(HELD_MEMORY, (uintptr_t)memory);
    return real_cudaFreeHost(memory);
}

WRAP(cudaError_t, cudaHostRegister, void *memory, size_t bytes, unsigned flags)
{
    return MUST_FAIL() ? cudaErrorMemoryAllocation
                       : taken(real_cudaHostRegister(memory, bytes, flags), HELD_PIN, &memory);
}

WRAP(cudaError_t, cudaHostUnregister, void *memory)
{
    note_given_back(HELD_PIN, (uintptr_t)memory);
    return real_cudaHostUnregister(memory);
}

/* ---- The driver, whose functions the plugin fetches by name ---- */

static struct {
    PFN_cuMemAddressReserve_v10020 reserve;
    PFN_cuMemAddressFree_v10020 unreserve;
    PFN_cuMemCreate_v10020 create;
    PFN_cuMemRelease_v10020 release;
    PFN_cuMemMap_v10020 map;
    PFN_cuMemUnmap_v10020 unmap;
} driver;

static CUresult driver_taken(CUresult result, holding kind, const unsigned long long *address)
{
    if (result == CUDA_SUCCESS) {
        note_taken(kind, *address);
    }
    return result;
}

static CUresult reserve_addresses(CUdeviceptr *address, size_t bytes, size_t alignment,
                                  CUdeviceptr at, unsigned long long flags)
{
    return MUST_FAIL() ? CUDA_ERROR_OUT_OF_MEMORY
                       : driver_taken(driver.reserve(address, bytes, alignment, at, flags),
                                      HELD_MEMORY, address);
}

static CUresult free_addresses(CUdeviceptr address, size_t bytes)
{
    note_given_back(HELD_MEMORY, address);
    return driver.unreserve(address, bytes);
}

static CUresult create_memory(CUmemGenericAllocationHandle *handle, size_t bytes,
                              const CUmemAllocationProp *kind, unsigned long long flags)
{
    return MUST_FAIL()
               ? CUDA_ERROR_OUT_OF_MEMORY
               : driver_taken(driver.create(handle, bytes, kind, flags), HELD_HANDLE, handle);
}

static CUresult release_memory(CUmemGenericAllocationHandle handle)
{
    note_given_back(HELD_HANDLE, handle);
    return driver.release(handle);
}

/* This one is only counted: it keeps the memory once the handle is released. */
static CUresult map_memory(CUdeviceptr address, size_t bytes, size_t offset,
                           CUmemGenericAllocationHandle handle, unsigned long long flags)
{
    return driver_taken(driver.map(address, bytes, offset, handle, flags), HELD_MAPPING, &address);
}

static CUresult unmap_memory(CUdeviceptr address, size_t bytes)
{
    note_given_back(HELD_MAPPING, address);
    return driver.unmap(address, bytes);
}

WRAP(cudaError_t, cudaGetDriverEntryPointByVersion, const char *name, void **function,
     unsigned version, unsigned long long flags, enum cudaDriverEntryPointQueryResult *found)
{
    static const struct {
        const char *name;
        void *real, *hook;
    } hooks[] = {{"cuMemAddressReserve", (void *)&driver.reserve, (void *)reserve_addresses},
                 {"cuMemAddressFree", (void *)&driver.unreserve, (void *)free_addresses},
                 {"cuMemCreate", (void *)&driver.create, (void *)create_memory},
                 {"cuMemRelease", (void *)&driver.release, (void *)release_memory},
                 {"cuMemMap", (void *)&driver.map, (void *)map_memory},
                 {"cuMemUnmap", (void *)&driver.unmap, (void *)unmap_memory}};
    const cudaError_t result =
        real_cudaGetDriverEntryPointByVersion(name, function, version, flags, found);
    for (size_t i = 0; result == cudaSuccess && i < sizeof hooks / sizeof *hooks; i++) {
        if (strcmp(name, hooks[i].name) == 0) {
            memcpy(hooks[i].real, (void *)function, sizeof *function);
            *function = hooks[i].hook;
        }
    }
    return result;
}
