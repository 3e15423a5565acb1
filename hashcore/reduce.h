/* Sums, minima and maxima of int32_t, int64_t, float and double: as atomics, across a group, and
 * over a range. A name ends in the type's: i32, i64, f32 or f64.
 *
 *     HC_FN bool span(const span_args *args, hc_index index, float *values)
 *     {
 *         values[0] = values[1] = args->depths[index.flat];
 *         return values[0] > 0;                              // false leaves this index out
 *     }
 *     HC_REDUCE_KERNEL(span, span_args, f32, 2)              // with ops {HC_MINIMUM, HC_MAXIMUM}
 *
 * Values must not be NaN, and integer sums must fit. The order of a floating-point sum varies, and
 * so may its last bits: sum in i64 where results must be equal. */
#ifndef HASHCORE_REDUCE_H
#define HASHCORE_REDUCE_H

#include "hashcore/each.h"

typedef enum hc_op { HC_SUM, HC_MINIMUM, HC_MAXIMUM } hc_op;

enum {
    HC_MAX_RESULTS = 32,
    HC_AT_RUN_TIME = 0,  /* in place of a kernel's number of results: take hc_reduction's */
    HC_REDUCE_STEP = 256 /* indices for each group */
};

typedef struct hc_reduction {
    void *results; /* in device memory. They are combined with: start each as hc_identity_* */
    int count;     /* for HC_AT_RUN_TIME */
    uint8_t ops[HC_MAX_RESULTS];
} hc_reduction;

#define HC_DEFINE_NUMBER(suffix, type, least, most)                                                \
    typedef type hc_##suffix;                                                                      \
    HC_ANYWHERE type hc_identity_##suffix(hc_op op)                                                \
    {                                                                                              \
        return op == HC_SUM ? 0 : op == HC_MINIMUM ? (most) : (least);                             \
    }                                                                                              \
    HC_ANYWHERE type hc_combine_##suffix(hc_op op, type a, type b)                                 \
    {                                                                                              \
        return op == HC_SUM ? a + b : (op == HC_MINIMUM) == (b < a) ? b : a;                       \
    }                                                                                              \
    /* Only the leader gets the result. */                                                         \
    HC_FN type hc_group_##suffix(hc_op op, type value)                                             \
    {                                                                                              \
        (void)op;                                                                                  \
        return HC_GROUP_REDUCE(type, value, hc_combine_##suffix(op, a, b));                        \
    }                                                                                              \
    /* Compares values, not bits, and so is right for negative numbers. A turn fails only because  \
     * another thread's has succeeded. */                                                          \
    HC_FN void hc_atomic_##suffix(hc_op op, hc_##suffix *word, type value)                         \
    {                                                                                              \
        if ((op == HC_SUM && HC_NATIVE_ADD(word, value)) ||                                        \
            (op != HC_SUM && HC_NATIVE_EXTREME(word, value, op == HC_MINIMUM))) {                  \
            return;                                                                                \
        }                                                                                          \
        type seen;                                                                                 \
        HC_LOAD_NUMBER(word, &seen);                                                               \
        type wanted = hc_combine_##suffix(op, seen, value);                                        \
        while (wanted != seen && !HC_SWAP_NUMBER(word, &seen, &wanted)) {                          \
            wanted = hc_combine_##suffix(op, seen, value);                                         \
        }                                                                                          \
    }

HC_DEFINE_NUMBER(i32, int32_t, INT32_MIN, INT32_MAX)
HC_DEFINE_NUMBER(i64, int64_t, INT64_MIN, INT64_MAX)
HC_DEFINE_NUMBER(f32, float, -INFINITY, INFINITY)
HC_DEFINE_NUMBER(f64, double, -(double)INFINITY, (double)INFINITY)

/* `args_type` has the members `extent` and `reduction`. A constant number of results keeps them in
 * registers. Launch with HC_LAUNCH_EACH. */
#define HC_REDUCE_KERNEL(name, args_type, suffix, result_count)                                    \
    HC_FN void name##_group(const args_type *args, uint32_t group)                                 \
    {                                                                                              \
        enum { ROOM = (result_count) > 0 ? (int)(result_count) : (int)HC_MAX_RESULTS };            \
        const hc_reduction *reduction = &args->reduction;                                          \
        const int count = (result_count) > 0 ? ROOM : HC_MIN(reduction->count, ROOM);              \
        hc_##suffix totals[ROOM];                                                                  \
        for (int i = 0; i < count; i++) {                                                          \
            totals[i] = hc_identity_##suffix((hc_op)reduction->ops[i]);                            \
        }                                                                                          \
        HC_FOR_INDICES (flat, &args->extent, group, HC_REDUCE_STEP) {                              \
            hc_##suffix values[ROOM] = {0};                                                        \
            if (name(args, hc_index_at(&args->extent, flat), values)) {                            \
                for (int i = 0; i < count; i++) {                                                  \
                    totals[i] =                                                                    \
                        hc_combine_##suffix((hc_op)reduction->ops[i], totals[i], values[i]);       \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
        for (int i = 0; i < count; i++) {                                                          \
            const hc_op op = (hc_op)reduction->ops[i];                                             \
            const hc_##suffix total = hc_group_##suffix(op, totals[i]);                            \
            if (hc_is_leader()) {                                                                  \
                hc_atomic_##suffix(op, (hc_##suffix *)reduction->results + i, total);              \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    HC_EXTENT_KERNEL(name, args_type, HC_REDUCE_STEP)

#endif
