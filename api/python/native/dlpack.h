/* The layout of DLPack 1.3, as far as it is used here. Distributions package older headers, which
 * lack the versioned tensor and the exchange table. */
#ifndef API_PYTHON_NATIVE_DLPACK_H
#define API_PYTHON_NATIVE_DLPACK_H

#include <stdint.h>

#define DL_CAPSULE "dltensor"
#define DL_VERSIONED_CAPSULE "dltensor_versioned"
#define DL_EXCHANGE_CAPSULE "dlpack_exchange_api"

enum { DL_MAJOR = 1, DL_READ_ONLY = 1, DL_IS_COPY = 2 };
enum { DL_CPU = 1, DL_CUDA = 2, DL_CUDA_HOST = 3 };

/* NumPy's letter for each of DLPack's type codes. */
#define DL_KINDS "iuf??cb"

typedef struct dl_tensor {
    void *data;
    int32_t device_type, device_index;
    int32_t axes;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape;
    int64_t *strides; /* in items; NULL for row-major */
    uint64_t byte_offset;
} dl_tensor;

typedef struct dl_managed {
    dl_tensor tensor;
    void *context;
    void (*deleter)(struct dl_managed *self);
} dl_managed;

typedef struct dl_versioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct dl_versioned *self);
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

/* A library's __dlpack_c_exchange_api__. Its functions return 0, or set a Python exception. */
typedef struct dl_exchange {
    uint32_t major, minor;
    const struct dl_exchange *older;
    void (*unused[3])(void);
    int (*describe)(void *object, dl_tensor *tensor); /* may be NULL */
    int (*current_stream)(int32_t device_type, int32_t device_index, void **stream);
} dl_exchange;

#endif
