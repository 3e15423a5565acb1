/* The CPU side of kernel.h: a group is one thread, so scratch needs no atomics or barriers. */
#ifndef HASHCORE_KERNEL_CPU_H
#define HASHCORE_KERNEL_CPU_H

#include <sched.h>

#define HC_GROUP_THREADS 1
#define HC_FN static inline __attribute__((always_inline))
#define HC_ANYWHERE HC_FN /* callable from host code too */
#define HC_CONSTANT static const
#define HC_SCRATCH
// clang-format off
#define HC_ZEROED {0} /* initialises any struct */
// clang-format on

#ifdef __clang__
#define HC_INDEPENDENT
#else
#define HC_INDEPENDENT _Pragma("GCC ivdep")
#endif

#define HC_UNROLL _Pragma("GCC unroll 8")
#define HC_ITEM_LOOP
#define HC_ROLLED
#define HC_WIDE                                                                                    \
    _Pragma("GCC unroll 1") /* gcc widens a short loop only if it is not yet unrolled              \
                             */
#define HC_FOR_SLOTS_IN(slot, count, first, end)                                                   \
    HC_INDEPENDENT for (int slot = (first); (slot) < HC_MIN(count, end); (slot)++)

#define HC_DEFINE_KERNEL(name, args_type, symbol, has_scratch, density)                            \
    static void name##_groups(const void *args, uint32_t first, uint32_t end)                      \
    {                                                                                              \
        const args_type copy = *(const args_type *)args; /* which no store can alias */            \
        for (uint32_t group = first; group < end; group++) {                                       \
            name(&copy, group);                                                                    \
        }                                                                                          \
    }                                                                                              \
    const hc_kernel symbol = {name##_groups, NULL};

HC_FN int hc_thread(void)
{
    return 0;
}

HC_FN void hc_barrier(void)
{
}

HC_FN uint32_t hc_count_bits(uint32_t mask)
{
    return (uint32_t)__builtin_popcount(mask);
}

HC_FN int hc_lowest_bit(uint32_t mask)
{
    return __builtin_ctz(mask);
}

HC_FN int hc_highest_bit(uint32_t mask)
{
    return 31 - __builtin_clz(mask);
}

/* A hint that the cache line at `address` will be needed soon. */
HC_FN void hc_prefetch(const void *address)
{
    __builtin_prefetch(address, 0, 2); /* into the second level, which takes more at a time */
}

/* The same for whole cache lines that the group is about to read, on a GPU too. */
HC_FN void hc_prefetch_range(const void *start, int bytes)
{
    for (int offset = 0; offset < bytes; offset += HC_CACHE_LINE) {
        hc_prefetch((const char *)start + offset);
    }
}

/* For data that streams past, and should not push other data out of the cache. */
#define HC_LOAD_ONCE(address) (*(address))
#define HC_STORE_ONCE(address, value) (*(address) = (value))

/* One instruction on every target. Not for NaN, nor where the sign of a zero matters. */
HC_FN float hc_min(float a, float b)
{
    return a < b ? a : b;
}

HC_FN float hc_max(float a, float b)
{
    return a > b ? a : b;
}

/* One instruction on a GPU too, whose compiler would make two if both masks are constants. */
HC_FN uint32_t hc_mask_and_flip(uint32_t word, uint32_t mask, uint32_t flips)
{
    return (word & mask) ^ flips;
}

/* The correctly rounded 1 / x and a / b, for magnitudes from 2^-60 to 2^60. Beyond those the result
 * is any float, which spares a GPU a test and a branch. */
HC_FN float hc_reciprocal(float x)
{
    return 1.0F / x;
}

HC_FN float hc_divide(float a, float b)
{
    return a / b;
}

/* ---- Across the group. Only the leader gets the result of the first three. ---- */

/* `expression` combines two values called a and b. */
#define HC_GROUP_REDUCE(type, value, expression) (value)

HC_FN uint64_t hc_group_sum(uint64_t value)
{
    return value;
}

HC_FN uint32_t hc_group_or(uint32_t value)
{
    return value;
}

/* A barrier that also tells every thread whether any had `flag`. */
HC_FN bool hc_group_any(bool flag)
{
    return flag;
}

/* The sum of the values of the threads before this one, and of all. A barrier must separate two
 * calls. */
HC_FN uint32_t hc_group_prefix(uint32_t value, uint32_t *total)
{
    *total = value;
    return 0;
}

/* Turns up to 128 words of scratch into their exclusive sums and returns the total. Acts as a
 * barrier before and after. */
HC_FN uint32_t hc_group_scan(uint32_t *values, int count)
{
    uint32_t sum = 0;
    for (int i = 0; i < count; i++) {
        uint32_t value = values[i];
        values[i] = sum;
        sum += value;
    }
    return sum;
}

/* Copies whole, aligned 32-bit words. */
HC_FN void hc_group_copy(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

/* Copies 1, 2, 4, 8 or 16 bytes that are aligned to their size, or any number on a CPU; zeros if
 * `from` is NULL. Neither may be a local variable or scratch. */
HC_FN void hc_copy_piece(void *to, const void *from, uint32_t bytes)
{
    if (from) {
        memcpy(to, from, bytes);
    } else {
        memset(to, 0, bytes);
    }
}

/* ---- Across a warp. `lanes` has a bit for each thread that takes part, this one included. ---- */

HC_FN int hc_warp_lane(void)
{
    return 0;
}

/* The lanes that are here together with an equal `value`. */
HC_FN uint32_t hc_warp_peers(uint64_t value)
{
    (void)value;
    return 1;
}

HC_FN uint32_t hc_warp_ballot(uint32_t lanes, bool flag)
{
    return flag ? lanes : 0;
}

HC_FN bool hc_warp_any(uint32_t lanes, bool flag)
{
    return hc_warp_ballot(lanes, flag) != 0;
}

/* The value of another lane. */
HC_FN uint32_t hc_warp_shuffle(uint32_t lanes, uint32_t value, int lane)
{
    (void)lanes;
    (void)lane;
    return value;
}

/* ---- Atomics. Those that change a word return what it held before. ---- */

HC_FN uint32_t hc_scratch_add(uint32_t *word, uint32_t value)
{
    *word += value;
    return *word - value;
}

HC_FN uint64_t hc_scratch_swap_if_zero(uint64_t *word, uint64_t value)
{
    uint64_t before = *word;
    if (before == 0) {
        *word = value;
    }
    return before;
}

HC_FN uint32_t hc_atomic_add(uint32_t *word, uint32_t value)
{
    return __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
}

HC_FN uint64_t hc_atomic_add64(uint64_t *word, uint64_t value)
{
    return __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
}

HC_FN uint32_t hc_atomic_or(uint32_t *word, uint32_t bits)
{
    return __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
}

HC_FN uint32_t hc_atomic_swap_if(uint32_t *word, uint32_t expected, uint32_t value)
{
    __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

HC_FN uint32_t hc_atomic_load(const uint32_t *word)
{
    return __atomic_load_n(word, __ATOMIC_RELAXED);
}

/* For reduce.h, on any type of number. A failed swap updates `expected`. */
#define HC_NATIVE_ADD(word, value) false
#define HC_NATIVE_EXTREME(word, value, least) false
#define HC_LOAD_NUMBER(word, to) __atomic_load(word, to, __ATOMIC_RELAXED)
#define HC_SWAP_NUMBER(word, expected, wanted)                                                     \
    __atomic_compare_exchange(word, expected, wanted, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)

HC_FN void hc_atomic_store(uint32_t *word, uint32_t value)
{
    __atomic_store_n(word, value, __ATOMIC_RELAXED);
}

HC_FN void hc_atomic_store64(uint64_t *word, uint64_t value)
{
    __atomic_store_n(word, value, __ATOMIC_RELAXED);
}

/* A record is 16 aligned bytes whose last word says whether the rest is filled in. A thread that
 * loads a last word gets the rest as it was stored with it, or newer. Unless it asks for the
 * `latest`, it may get the record as it was at any time in this launch. */
HC_FN void hc_load_record(void *to, const void *record, bool latest)
{
    (void)latest;
    uint32_t *words = (uint32_t *)to;
    const uint32_t *stored = (const uint32_t *)record;
    words[3] = __atomic_load_n(&stored[3], __ATOMIC_ACQUIRE);
    HC_UNROLL
    for (int i = 0; i < 3; i++) {
        words[i] = hc_atomic_load(&stored[i]);
    }
}

HC_FN void hc_store_last_word(void *record, uint32_t value)
{
    __atomic_store_n((uint32_t *)record + 3, value, __ATOMIC_RELEASE);
}

HC_FN void hc_store_record(void *record, const void *from)
{
    HC_UNROLL
    for (int i = 0; i < 3; i++) {
        hc_atomic_store((uint32_t *)record + i, ((const uint32_t *)from)[i]);
    }
    hc_store_last_word(record, ((const uint32_t *)from)[3]);
}

/* A quick test of the first 8 bytes, which may be out of date. */
HC_FN bool hc_record_starts_with(const void *record, const void *start)
{
    uint64_t wanted;
    memcpy(&wanted, start, sizeof wanted);
    return __atomic_load_n((const uint64_t *)record, __ATOMIC_RELAXED) == wanted;
}

/* Replaces a record that is as `expected` and returns true, or else updates `expected`. Where a
 * machine cannot swap 16 bytes, only the last word counts, and reads as `busy` meanwhile. */
HC_FN bool hc_swap_record_if(void *record, void *expected, const void *wanted, uint32_t busy)
{
    uint32_t *word = (uint32_t *)record + 3;
    const uint32_t last = ((const uint32_t *)expected)[3];
    if (hc_atomic_load(word) == last && hc_atomic_swap_if(word, last, busy) == last) {
        hc_store_record(record, wanted);
        return true;
    }
    hc_load_record(expected, record, true);
    return false;
}

/* With one before storing to a record and one after loading it, other memory is passed on with the
 * record. On a CPU the record's own accesses see to that. */
HC_FN void hc_fence(void)
{
}

/* Sends a value below UINT32_MAX to hc_await, through a zeroed word of HC_PINNED memory. Nothing
 * else is sent with it, so it needs no fence. */
HC_FN void hc_signal(uint32_t *word, uint32_t value)
{
    hc_atomic_store(word, value + 1);
}

/* Lets another thread get on while this one waits for it. */
HC_FN void hc_yield(void)
{
    (void)sched_yield();
}

#endif
