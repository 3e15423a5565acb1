/* The kernel side of the portability layer: one C function that runs on the CPU and the GPU.
 *
 * A kernel runs once for each group. On the GPU a group is 128 threads; on the CPU it is one thread
 * whose loops the compiler turns into SIMD. The same few constructs express both:
 *
 *   HC_SCRATCH             before a local variable: one copy for the whole group
 *   hc_barrier()           ends a phase; what the group wrote before it can be read after it
 *   hc_is_leader()         true in one thread of the group
 *   HC_FOR_ITEMS(i, n)     shares the items 0 to n out among the group's threads
 *   HC_FOR_SLOTS(s, n)     the same for a constant n, with hc_slot_item(s) the item. Arrays of
 *                          HC_SLOTS(n) indexed by s keep values from loop to loop, in registers
 *                          on the GPU. Iterations must not depend on each other.
 *   HC_FOR_SLOTS_IN(s, n, first, end)  the same for the items from `first` up to `end` only
 *   HC_UNROLL, HC_ROLLED, HC_WIDE  before a plain loop: unroll it, keep its code small, or do all
 *                          of its few turns at once
 *   hc_group_*             work across the group; every thread must take part
 *   hc_warp_*              work across the threads of a warp; on the CPU a warp is one thread
 *   hc_scratch_*           atomics on scratch;  hc_atomic_*  atomics on device memory
 *
 * A kernel is `HC_FN void name(const args_type *args, uint32_t group)` in a header, followed by
 * HC_KERNEL(name, args_type). A source file listed with slabvox_add_kernels includes that header to
 * compile it for each target; other files include it to call HC_LAUNCH. each.h and reduce.h make
 * kernels from a loop body. HC_SCRATCHLESS_KERNEL spares a kernel without scratch a barrier.
 * HC_DENSE_KERNEL gives a GPU's threads so few registers that a number of groups share a processor.
 *
 * Kernels are both C11 and CUDA C++. So that results match bit for bit, their floating-point
 * arithmetic is limited to +, -, *, / and sqrtf. */
#ifndef HASHCORE_KERNEL_H
#define HASHCORE_KERNEL_H

#include "hashcore/device.h"

#include <assert.h>
#include <math.h>
#include <stdalign.h>
#include <string.h>

#define HC_CUDA_GROUP_THREADS 128
#define HC_CACHE_LINE 64 /* bytes, on a CPU */

#define HC_PASTE_EXPANDED(a, b) a##_##b
#define HC_PASTE(a, b) HC_PASTE_EXPANDED(a, b)

#ifdef __CUDACC__
#include "hashcore/cuda/kernel.cuh"
#else
#include "hashcore/kernel_cpu.h"
#endif

#define HC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HC_MAX(a, b) ((a) > (b) ? (a) : (b))

#define HC_SLOTS(count) (((count) + HC_GROUP_THREADS - 1) / HC_GROUP_THREADS)
#define HC_FOR_SLOTS(slot, count) HC_FOR_SLOTS_IN (slot, count, 0, INT32_MAX)
#define HC_FOR_ITEMS(item, count)                                                                  \
    HC_ITEM_LOOP for (int item = hc_thread(); (item) < (int)(count); (item) += HC_GROUP_THREADS)

/* Visits the positions of the set bits of `mask`, from the lowest. */
#define HC_FOR_BITS(bit, mask)                                                                     \
    for (int bit = 0, bit##_rest = (int)(mask);                                                    \
         bit##_rest && ((bit) = hc_lowest_bit((uint32_t)bit##_rest), true);                        \
         bit##_rest = (int)((uint32_t)bit##_rest & ((uint32_t)bit##_rest - 1)))

HC_FN bool hc_is_leader(void)
{
    return hc_thread() == 0;
}

HC_FN int hc_slot_item(int slot)
{
    return slot * HC_GROUP_THREADS + hc_thread();
}

HC_FN void hc_group_prefetch(const void *start, int bytes)
{
    HC_FOR_ITEMS (line, bytes / HC_CACHE_LINE) {
        hc_prefetch((const char *)start + (ptrdiff_t)line * HC_CACHE_LINE);
    }
}

HC_FN float hc_float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

HC_FN uint32_t hc_bits_of_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

HC_ANYWHERE uint32_t hc_divide_up(uint32_t count, uint32_t step)
{
    return count / step + (count % step != 0);
}

/* A bijection in which every input bit affects every output bit. The multipliers are the first 64
 * bits of the fractions of the golden ratio and of the square root of 3. */
HC_ANYWHERE uint64_t hc_mix(uint64_t x)
{
    x = (x ^ x >> 32) * 0x9E3779B97F4A7C15U;
    x = (x ^ x >> 29) * 0xBB67AE8584CAA73BU;
    return x ^ x >> 32;
}

HC_FN void *hc_piece_at(const hc_rows *rows, uint64_t index)
{
    return (char *)rows->data + index * rows->stride;
}

#ifdef HC_TARGET
#define HC_KERNEL(name, args_type)                                                                 \
    HC_DEFINE_KERNEL(name, args_type, HC_PASTE(name, HC_TARGET), true, 0)
#define HC_DENSE_KERNEL(name, args_type, groups)                                                   \
    HC_DEFINE_KERNEL(name, args_type, HC_PASTE(name, HC_TARGET), true, groups)
#define HC_SCRATCHLESS_KERNEL(name, args_type)                                                     \
    HC_DEFINE_KERNEL(name, args_type, HC_PASTE(name, HC_TARGET), false, 0)
#else

#ifdef __x86_64__
#define HC_IF_X86(variant) &(variant)
#else
#define HC_IF_X86(variant) NULL
#endif
#if defined(SLABVOX_HAS_CUDA) && SLABVOX_HAS_CUDA
#define HC_IF_CUDA(variant) &(variant)
#else
#define HC_IF_CUDA(variant) NULL
#endif

#define HC_KERNEL(name, args_type)                                                                 \
    extern const hc_kernel name##_baseline, name##_avx2, name##_avx512, name##_cuda;               \
    static inline bool name##_launch(hc_device *device, const args_type *args, hc_groups groups)   \
    {                                                                                              \
        const hc_kernel *const variants[HC_TARGET_COUNT] = {                                       \
            &name##_baseline, HC_IF_X86(name##_avx2), HC_IF_X86(name##_avx512),                    \
            HC_IF_CUDA(name##_cuda)};                                                              \
        return hc_launch(device, variants[device->target], args, groups);                          \
    }

#define HC_SCRATCHLESS_KERNEL HC_KERNEL
#define HC_DENSE_KERNEL(name, args_type, groups) HC_KERNEL(name, args_type)

/* Queues `groups` groups; or as many as the device word at `count` will say, up to `limit`; or as
 * an hc_groups says. */
#define HC_LAUNCH(device, name, args, groups)                                                      \
    name##_launch(device, args, (hc_groups){groups, NULL, 0})
#define HC_LAUNCH_COUNTED(device, name, args, count, limit)                                        \
    name##_launch(device, args, (hc_groups){limit, count, 0})
#define HC_LAUNCH_AS(device, name, args, groups) name##_launch(device, args, groups)

#endif

#endif
