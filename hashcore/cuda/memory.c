/* GPU memory: a stream-ordered pool for buffers, virtual memory for regions that grow in place. */
#include "hashcore/cuda/gpu.h"

#include <glib.h>

/* The pool keeps this much for reuse, so that meshing again needs no new memory. */
#define POOL_KEEPS_BYTES (256 << 20)

/* Growth leaves this much free: launches, queries and results need memory too. */
#define HEADROOM_BYTES ((size_t)256 << 20)

/* One committed piece of a region. Each is unmapped as it was mapped. */
typedef struct mapping {
    struct mapping *previous;
    CUdeviceptr address;
    size_t bytes;
} mapping;

static CUmemAllocationProp physical_memory(const hc_gpu *gpu)
{
    return (CUmemAllocationProp){
        .type = CU_MEM_ALLOCATION_TYPE_PINNED,
        .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = (int)gpu->device.cuda_index}};
}

bool hc_gpu_open_memory(hc_gpu *gpu, const hc_device_desc *desc)
{
    CUmemAllocationProp physical = physical_memory(gpu);
    struct cudaMemPoolProps pool = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {.type = cudaMemLocationTypeDevice, .id = (int)gpu->device.cuda_index}};
    uint64_t keep = desc->pool_keeps_bytes ? desc->pool_keeps_bytes : POOL_KEEPS_BYTES;
    return hc_gpu_check_driver(
               gpu,
               gpu->driver.MemGetAllocationGranularity(&gpu->device.page_bytes, &physical,
                                                       CU_MEM_ALLOC_GRANULARITY_MINIMUM),
               "manage virtual memory") &&
           hc_gpu_check(gpu, cudaMemPoolCreate(&gpu->pool, &pool), "create a memory pool") &&
           hc_gpu_check(gpu,
                        cudaMemPoolSetAttribute(gpu->pool, cudaMemPoolAttrReleaseThreshold, &keep),
                        "set up a memory pool");
}

/* Checks one address, and gives the end of the allocation that holds it. */
static bool check_address(hc_gpu *gpu, CUdeviceptr address, hc_space space, const char *name,
                          CUdeviceptr *end)
{
    hc_error *error = &gpu->device.error;
    CUpointer_attribute questions[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,       CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,    CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
        CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR, CU_POINTER_ATTRIBUTE_MAPPING_SIZE};
    unsigned type = 0;
    unsigned managed = 0;
    int ordinal = 0;
    CUdeviceptr on_device = 0;
    CUdeviceptr start = 0;
    size_t bytes = 0;
    void *answers[] = {&type, &managed, &ordinal, &on_device, &start, &bytes};
    if (!hc_gpu_check_driver(
            gpu,
            gpu->driver.PointerGetAttributes(G_N_ELEMENTS(questions), questions, answers, address),
            "inspect an address")) {
        return false;
    }
    *end = start + bytes;
    const bool on_gpu = type == CU_MEMORYTYPE_DEVICE && !managed;
    if (space == HC_HOST) {
        return !on_gpu || hc_fail(error, HC_BAD_ARGUMENT,
                                  "%s is marked as host memory, but lies on a GPU", name);
    }
    if (space == HC_PINNED) {
        return (type == CU_MEMORYTYPE_HOST && !managed && on_device == address) ||
               hc_fail(
                   error, HC_BAD_ARGUMENT,
                   "%s is marked as pinned memory, but not all of it is page-locked host memory",
                   name);
    }
    if (on_gpu && (uint32_t)ordinal != gpu->device.cuda_index) {
        return hc_fail(error, HC_BAD_ARGUMENT, "%s lies on GPU %d, but the work is done on GPU %u",
                       name, ordinal, gpu->device.cuda_index);
    }
    return on_device == address ||
           hc_fail(
               error, HC_BAD_ARGUMENT,
               "%s is marked as device memory, but not all of it is memory that the GPU can reach",
               name);
}

bool hc_gpu_check_space(hc_device *device, const hc_rows *rows, const char *name)
{
    hc_gpu *gpu = hc_gpu_of(device);
    const CUdeviceptr first = (CUdeviceptr)rows->data;
    const CUdeviceptr last = first + (rows->count - 1) * rows->stride + rows->bytes - 1;
    CUdeviceptr end = 0;
    return check_address(gpu, first, rows->space, name, &end) &&
           (rows->space == HC_HOST || last < end ||
            check_address(gpu, last, rows->space, name, &end));
}

void *hc_gpu_allocate(hc_device *device, hc_space space, size_t bytes)
{
    hc_gpu *gpu = hc_gpu_of(device);
    void *data = NULL;
    bool allocated =
        space == HC_PINNED
            ? hc_gpu_check(gpu, cudaHostAlloc(&data, bytes, cudaHostAllocMapped), "pin host memory")
            : hc_gpu_check(gpu, cudaMallocFromPoolAsync(&data, bytes, gpu->pool, gpu->stream),
                           "allocate GPU memory");
    return allocated ? data : NULL;
}

void hc_gpu_release(hc_device *device, const hc_buffer *buffer)
{
    hc_gpu *gpu = hc_gpu_of(device);
    if (buffer->space == HC_PINNED) {
        (void)cudaStreamSynchronize(gpu->stream);
        (void)cudaFreeHost(buffer->data);
    } else {
        (void)cudaFreeAsync(buffer->data, gpu->stream);
    }
}

bool hc_gpu_pin(hc_device *device, void *data, size_t bytes)
{
    return hc_gpu_check(hc_gpu_of(device), cudaHostRegister(data, bytes, cudaHostRegisterDefault),
                        "pin host memory");
}

bool hc_gpu_unpin(hc_device *device, void *data)
{
    return hc_finish(device) &&
           hc_gpu_check(hc_gpu_of(device), cudaHostUnregister(data), "unpin host memory");
}

size_t hc_gpu_pooled_bytes(hc_device *device)
{
    hc_gpu *gpu = hc_gpu_of(device);
    uint64_t reserved = 0;
    uint64_t used = 0;
    (void)cudaMemPoolGetAttribute(gpu->pool, cudaMemPoolAttrReservedMemCurrent, &reserved);
    (void)cudaMemPoolGetAttribute(gpu->pool, cudaMemPoolAttrUsedMemCurrent, &used);
    return reserved - MIN(used, reserved);
}

bool hc_gpu_can_spare(hc_device *device, size_t bytes)
{
    hc_gpu *gpu = hc_gpu_of(device);
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    if (!hc_gpu_check(gpu, cudaMemGetInfo(&free_bytes, &total_bytes), "measure free memory")) {
        return false;
    }
    return (free_bytes >= bytes &&
            free_bytes + hc_gpu_pooled_bytes(device) >= bytes + HEADROOM_BYTES) ||
           hc_fail(&device->error, HC_NO_MEMORY, "the GPU has only %zu MiB of memory free",
                   free_bytes >> 20);
}

bool hc_gpu_reserve(hc_device *device, hc_region *region, size_t bytes)
{
    hc_gpu *gpu = hc_gpu_of(device);
    CUdeviceptr address = 0;
    bool reserved = hc_gpu_check_driver(
        gpu, gpu->driver.MemAddressReserve(&address, bytes, 0, 0, 0), "reserve GPU addresses");
    region->data = (void *)address; // NOLINT(performance-no-int-to-ptr): the driver's pointer type
    return reserved;
}

static bool map_piece(hc_gpu *gpu, CUdeviceptr address, hc_space space, size_t bytes)
{
    const hc_driver *driver = &gpu->driver;
    CUmemAllocationProp physical = physical_memory(gpu);
    CUmemAccessDesc access = {physical.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    if (space == HC_HOST) {
        physical.location = (CUmemLocation){.type = CU_MEM_LOCATION_TYPE_HOST};
    }
    CUmemGenericAllocationHandle handle = 0;
    CUresult result = driver->MemCreate(&handle, bytes, &physical, 0);
    if (result == CUDA_SUCCESS) {
        result = driver->MemMap(address, bytes, 0, handle, 0);
        (void)driver->MemRelease(handle); /* the mapping keeps the memory */
    }
    if (result == CUDA_SUCCESS) {
        result = driver->MemSetAccess(address, bytes, &access, 1);
        if (result != CUDA_SUCCESS) {
            (void)driver->MemUnmap(address, bytes);
        }
    }
    const bool mapped = hc_gpu_check_driver(
        gpu, result, space == HC_HOST ? "map host memory for the GPU" : "get more GPU memory");
    /* A system that cannot map any has, to the caller, run out of it. */
    if (!mapped && space == HC_HOST && gpu->device.error.status == HC_FAILED) {
        gpu->device.error.status = HC_NO_MEMORY;
    }
    return mapped;
}

bool hc_gpu_commit(hc_device *device, hc_region *region, hc_space space, size_t more_bytes)
{
    hc_gpu *gpu = hc_gpu_of(device);
    char *start = (char *)region->data + region->committed;
    mapping *piece = g_try_new(mapping, 1);
    if (!piece) {
        return hc_fail(&device->error, HC_NO_MEMORY, "out of host memory");
    }
    *piece = (mapping){region->mappings, (CUdeviceptr)start, more_bytes};
    if (!map_piece(gpu, piece->address, space, more_bytes)) {
        g_free(piece);
        return false;
    }
    region->mappings = piece;
    return hc_gpu_zero(device, start, more_bytes);
}

void hc_gpu_unreserve(hc_device *device, hc_region *region)
{
    hc_gpu *gpu = hc_gpu_of(device);
    (void)cudaStreamSynchronize(gpu->stream);
    while (region->mappings) {
        mapping *piece = region->mappings;
        region->mappings = piece->previous;
        (void)gpu->driver.MemUnmap(piece->address, piece->bytes);
        g_free(piece);
    }
    (void)gpu->driver.MemAddressFree((CUdeviceptr)region->data, region->reserved);
}

bool hc_gpu_zero(hc_device *device, void *data, size_t bytes)
{
    hc_gpu *gpu = hc_gpu_of(device);
    return hc_gpu_check(gpu, cudaMemsetAsync(data, 0, bytes, gpu->stream), "clear memory");
}

bool hc_gpu_queue_copy(hc_device *device, const hc_rows *to, const hc_rows *from)
{
    hc_gpu *gpu = hc_gpu_of(device);
    cudaError_t result =
        from->count == 1
            ? cudaMemcpyAsync(to->data, from->data, from->bytes, cudaMemcpyDefault, gpu->stream)
            : cudaMemcpy2DAsync(to->data, to->stride, from->data, from->stride, from->bytes,
                                from->count, cudaMemcpyDefault, gpu->stream);
    return hc_gpu_check(gpu, result, "copy memory");
}
