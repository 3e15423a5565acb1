/* The CUDA side of kernel.h: a group is a thread block. kernel_cpu.h describes each function. */
#ifndef HASHCORE_CUDA_KERNEL_CUH
#define HASHCORE_CUDA_KERNEL_CUH

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>
#include <cuda/std/bit>

#define HC_GROUP_THREADS HC_CUDA_GROUP_THREADS
#define HC_FN [[maybe_unused]] static __device__ __forceinline__
#define HC_ANYWHERE [[maybe_unused]] static __host__ __device__ __forceinline__
#define HC_CONSTANT static __device__ const
#define HC_SCRATCH __shared__
// clang-format off
#define HC_ZEROED {}
// clang-format on

#define HC_UNROLL _Pragma("unroll")
#define HC_ROLLED _Pragma("unroll 1")
#define HC_WIDE HC_UNROLL
#define HC_ITEM_LOOP HC_ROLLED
#define HC_FOR_SLOTS_IN(slot, count, first, end)                                                   \
    HC_UNROLL for (int slot = 0; slot < HC_SLOTS(count);                                           \
                   slot++) if (hc_slot_item(slot) >= (first) &&                                    \
                               hc_slot_item(slot) < HC_MIN(count, end))

/* From Hopper on, a kernel is launched while its predecessor still runs, which hides the launch
 * latency. It must then wait here until the predecessor has finished. */
HC_FN void hc_follow_previous_kernel()
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
    cudaTriggerProgrammaticLaunchCompletion(); /* only now, or waiting kernels would pile up */
#endif
}

#define HC_DEFINE_KERNEL(name, args_type, symbol, has_scratch, density)                            \
    static __global__ void __launch_bounds__(HC_GROUP_THREADS, density)                            \
        name##_groups(const __grid_constant__ args_type args, const hc_groups groups)              \
    {                                                                                              \
        hc_follow_previous_kernel();                                                               \
        const uint32_t count = groups.count ? min(*groups.count, groups.limit) : groups.limit;     \
        for (uint32_t group = blockIdx.x; group < count; group += gridDim.x) {                     \
            name(&args, group);                                                                    \
            if (has_scratch) {                                                                     \
                __syncthreads(); /* before the next group reuses it */                             \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    extern "C" const hc_kernel symbol = {nullptr, reinterpret_cast<const void *>(name##_groups)};

HC_FN int hc_thread()
{
    __builtin_assume(threadIdx.x < HC_GROUP_THREADS);
    return static_cast<int>(threadIdx.x);
}

HC_FN void hc_barrier()
{
    __syncthreads();
}

HC_FN uint32_t hc_count_bits(uint32_t mask)
{
    return static_cast<uint32_t>(cuda::std::popcount(mask));
}

HC_FN int hc_lowest_bit(uint32_t mask)
{
    return __clz(static_cast<int>(__brev(mask)));
}

HC_FN int hc_highest_bit(uint32_t mask)
{
    return 31 - __clz(static_cast<int>(mask));
}

/* A GPU hides latency behind its other threads. */
HC_FN void hc_prefetch(const void * /*address*/)
{
}

HC_FN void hc_prefetch_range([[maybe_unused]] const void *start, [[maybe_unused]] int bytes)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    if (threadIdx.x == 0) {
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(start), "r"(bytes));
    }
#endif
}

#define HC_LOAD_ONCE(address) __ldcs(address)
#define HC_STORE_ONCE(address, value) __stcs(address, value)

HC_FN float hc_min(float a, float b)
{
    return fminf(a, b);
}

HC_FN float hc_max(float a, float b)
{
    return fmaxf(a, b);
}

HC_FN uint32_t hc_mask_and_flip(uint32_t word, uint32_t mask, uint32_t flips)
{
    asm("lop3.b32 %0, %0, %1, %2, (0xF0 & 0xCC) ^ 0xAA;" : "+r"(word) : "r"(mask), "r"(flips));
    return word;
}

/* A step of Newton's method from the hardware's estimate. */
HC_FN float hc_reciprocal(float x)
{
    float estimate = 0;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
    return __fmaf_rn(estimate, __fmaf_rn(-x, estimate, 1), estimate);
}

HC_FN float hc_divide(float a, float b)
{
    const float inverse = hc_reciprocal(b);
    const float estimate = a * inverse;
    return __fmaf_rn(inverse, __fmaf_rn(-b, estimate, a), estimate);
}

template <typename Value, typename Combine>
HC_FN Value hc_group_reduce(Value value, Combine combine)
{
    using Reduce = cub::BlockReduce<Value, HC_GROUP_THREADS>;
    __shared__ typename Reduce::TempStorage storage;
    const Value result = Reduce(storage).Reduce(value, combine);
    __syncthreads();
    return result;
}

#define HC_GROUP_REDUCE(type, value, expression)                                                   \
    hc_group_reduce(value, [=](type a, type b) { return expression; })

HC_FN uint64_t hc_group_sum(uint64_t value)
{
    return hc_group_reduce(value, cuda::std::plus<>());
}

HC_FN uint32_t hc_group_or(uint32_t value)
{
    return hc_group_reduce(value, cuda::std::bit_or<>());
}

HC_FN bool hc_group_any(bool flag)
{
    return __syncthreads_or(static_cast<int>(flag)) != 0;
}

HC_FN uint32_t hc_group_prefix(uint32_t value, uint32_t *total)
{
    using Scan = cub::BlockScan<uint32_t, HC_GROUP_THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename Scan::TempStorage storage;
    Scan(storage).ExclusiveSum(value, value, *total);
    return value;
}

HC_FN uint32_t hc_group_scan(uint32_t *values, int count)
{
    __syncthreads();
    uint32_t total = 0;
    const uint32_t before = hc_group_prefix(hc_thread() < count ? values[hc_thread()] : 0, &total);
    if (hc_thread() < count) {
        values[hc_thread()] = before;
    }
    __syncthreads();
    return total;
}

HC_FN void hc_group_copy(void *to, const void *from, size_t bytes)
{
    for (size_t word = threadIdx.x; word < bytes / sizeof(uint32_t); word += HC_GROUP_THREADS) {
        static_cast<uint32_t *>(to)[word] = static_cast<const uint32_t *>(from)[word];
    }
}

template <typename Piece> HC_FN void hc_copy_as(void *to, const void *from)
{
    HC_STORE_ONCE(static_cast<Piece *>(to),
                  from ? HC_LOAD_ONCE(static_cast<const Piece *>(from)) : Piece());
}

HC_FN void hc_copy_piece(void *to, const void *from, uint32_t bytes)
{
    switch (bytes) {
    case 16:
        return hc_copy_as<uint4>(to, from);
    case 8:
        return hc_copy_as<uint64_t>(to, from);
    case 4:
        return hc_copy_as<uint32_t>(to, from);
    case 2:
        return hc_copy_as<uint16_t>(to, from);
    default:
        return hc_copy_as<uint8_t>(to, from);
    }
}

HC_FN int hc_warp_lane()
{
    int lane = 0;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

HC_FN uint32_t hc_warp_peers(uint64_t value)
{
    return __match_any_sync(__activemask(), static_cast<unsigned long long>(value));
}

HC_FN uint32_t hc_warp_ballot(uint32_t lanes, bool flag)
{
    return __ballot_sync(lanes, static_cast<int>(flag)) & lanes;
}

HC_FN bool hc_warp_any(uint32_t lanes, bool flag)
{
    return __any_sync(lanes, static_cast<int>(flag)) != 0;
}

HC_FN uint32_t hc_warp_shuffle(uint32_t lanes, uint32_t value, int lane)
{
    return __shfl_sync(lanes, value, lane);
}

HC_FN uint32_t hc_scratch_add(uint32_t *word, uint32_t value)
{
    return atomicAdd(word, value);
}

HC_FN uint64_t hc_scratch_swap_if_zero(uint64_t *word, uint64_t value)
{
    return atomicCAS(reinterpret_cast<unsigned long long *>(word), 0, value);
}

HC_FN uint32_t hc_atomic_add(uint32_t *word, uint32_t value)
{
    return atomicAdd(word, value);
}

HC_FN uint64_t hc_atomic_add64(uint64_t *word, uint64_t value)
{
    return atomicAdd(reinterpret_cast<unsigned long long *>(word), value);
}

HC_FN uint32_t hc_atomic_or(uint32_t *word, uint32_t bits)
{
    return atomicOr(word, bits);
}

HC_FN uint32_t hc_atomic_swap_if(uint32_t *word, uint32_t expected, uint32_t value)
{
    return atomicCAS(word, expected, value);
}

template <typename Number> HC_FN auto hc_atomic_view(Number *word)
{
    return cuda::atomic_ref<Number, cuda::thread_scope_device>(*word);
}

template <typename Number> HC_FN bool hc_native_extreme(Number *word, Number value, bool least)
{
    if constexpr (cuda::std::is_integral_v<Number>) {
        least ? hc_atomic_view(word).fetch_min(value, cuda::memory_order_relaxed)
              : hc_atomic_view(word).fetch_max(value, cuda::memory_order_relaxed);
    }
    return cuda::std::is_integral_v<Number>;
}

#define HC_NATIVE_ADD(word, value)                                                                 \
    (hc_atomic_view(word).fetch_add(value, cuda::memory_order_relaxed), true)
#define HC_NATIVE_EXTREME(word, value, least) hc_native_extreme(word, value, least)
#define HC_LOAD_NUMBER(word, to) (*(to) = hc_atomic_view(word).load(cuda::memory_order_relaxed))
#define HC_SWAP_NUMBER(word, expected, wanted)                                                     \
    hc_atomic_view(word).compare_exchange_strong(*(expected), *(wanted), cuda::memory_order_relaxed)

HC_FN uint32_t hc_atomic_load(const uint32_t *word)
{
    return hc_atomic_view(const_cast<uint32_t *>(word)).load(cuda::memory_order_relaxed);
}

HC_FN void hc_atomic_store(uint32_t *word, uint32_t value)
{
    hc_atomic_view(word).store(value, cuda::memory_order_relaxed);
}

HC_FN void hc_atomic_store64(uint64_t *word, uint64_t value)
{
    hc_atomic_view(word).store(value, cuda::memory_order_relaxed);
}

/* A record moves in one 128-bit access, which needs no fence. */
HC_FN void hc_load_record(void *to, const void *record, bool latest)
{
    uint64_t halves[2];
    if (latest) {
        asm volatile(
            "{.reg .b128 whole; ld.relaxed.gpu.b128 whole, [%2]; mov.b128 {%0, %1}, whole;}"
            : "=l"(halves[0]), "=l"(halves[1])
            : "l"(record)
            : "memory");
    } else {
        const ulonglong2 whole = *static_cast<const ulonglong2 *>(record);
        halves[0] = whole.x;
        halves[1] = whole.y;
    }
    memcpy(to, halves, sizeof halves);
}

HC_FN void hc_store_record(void *record, const void *from)
{
    uint64_t halves[2];
    memcpy(halves, from, sizeof halves);
    asm volatile("{.reg .b128 whole; mov.b128 whole, {%1, %2}; st.relaxed.gpu.b128 [%0], whole;}"
                 :
                 : "l"(record), "l"(halves[0]), "l"(halves[1])
                 : "memory");
}

HC_FN bool hc_record_starts_with(const void *record, const void *start)
{
    uint64_t wanted = 0;
    memcpy(&wanted, start, sizeof wanted);
    return *static_cast<const uint64_t *>(record) == wanted;
}

HC_FN bool hc_swap_record_if(void *record, void *expected, const void *wanted,
                             [[maybe_unused]] uint32_t busy)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    ulonglong2 guess;
    ulonglong2 value;
    memcpy(&guess, expected, sizeof guess);
    memcpy(&value, wanted, sizeof value);
    const ulonglong2 before = atomicCAS(static_cast<ulonglong2 *>(record), guess, value);
    memcpy(expected, &before, sizeof before);
    return before.x == guess.x && before.y == guess.y;
#else
    const uint32_t last = static_cast<const uint32_t *>(expected)[3];
    if (hc_atomic_swap_if(static_cast<uint32_t *>(record) + 3, last, busy) == last) {
        hc_store_record(record, wanted);
        return true;
    }
    hc_load_record(expected, record, true);
    return false;
#endif
}

HC_FN void hc_store_last_word(void *record, uint32_t value)
{
    hc_atomic_store(static_cast<uint32_t *>(record) + 3, value);
}

HC_FN void hc_fence()
{
    cuda::atomic_thread_fence(cuda::memory_order_acq_rel, cuda::thread_scope_device);
}

HC_FN void hc_signal(uint32_t *word, uint32_t value)
{
    cuda::atomic_ref<uint32_t, cuda::thread_scope_system>(*word).store(value + 1,
                                                                       cuda::memory_order_relaxed);
}

HC_FN void hc_yield()
{
    __nanosleep(32);
}

#endif
