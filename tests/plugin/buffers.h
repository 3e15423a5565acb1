/* Buffers in any memory space, so that one test serves all. */
#ifndef TESTS_PLUGIN_BUFFERS_H
#define TESTS_PLUGIN_BUFFERS_H

#include "data/vec3.h"
#include "tests/plugin/rig.h"

#if SLABVOX_HAS_CUDA
#include <cuda_runtime_api.h>
#define assert_cuda(call) assert_int_equal(call, cudaSuccess)
#else
#define assert_cuda(call) fail_msg("%s needs a build with CUDA", #call)
#endif

enum { FILLER = 0x5A }; /* the byte in padding and in buffers not yet written */

/* Tests loop over the memory spaces from SVX_MEMORY_HOST to this one. */
svx_memory last_memory(void);

/* Makes later work on a CUDA stream late, so that what fails to wait for it shows. */
void hold_up_stream(void *stream);

size_t format_size(svx_format format); /* bytes */

/* A view of the caller's own memory. */
svx_array host_array(void *data, svx_format format, size_t count);

/* A copy of `elements`, or all filler if that is NULL, with `padding` bytes after each element. */
svx_array array_new(svx_memory memory, svx_format format, const void *elements, size_t count,
                    size_t padding);
void array_free(svx_array array);

/* The elements without padding, in host memory for g_free. Fails if padding was written to. */
void *array_read(svx_array array);

/* The same for elements of any size, which start `offset` bytes into their allocation. */
typedef struct placed_array {
    svx_array view;
    size_t element_bytes, offset;
} placed_array;

placed_array placed_new(placed_array shape, const void *elements, size_t padding);
void placed_free(placed_array array); /* takes one that is all zero */
void *placed_read(placed_array array);

void assert_arrays_equal(svx_array a, svx_array b);

/* For an array that the plugin made: it says what it holds and where, and has no padding. */
void assert_array_is(svx_array array, svx_format format, svx_memory memory);

vec3 vector_at(svx_array array, size_t index); /* of unpadded F32X3 in host memory */

/* An array for array_free, with `gaps` unused floats after each vector. */
svx_array vectors_new(svx_memory memory, const vec3 *vectors, size_t count, size_t gaps);

/* Where a call's arrays lie, and how many unused components follow each element. */
typedef struct placement {
    svx_memory input, output;
    size_t gaps;
} placement;

/* Number 0 is unpadded host memory. */
uint32_t placement_count(void);
placement placement_number(uint32_t number);

/* RGB in another format, for g_free. Grey is the red channel, and alpha is anything. */
uint8_t *colors_as(svx_format format, const uint8_t *rgb, size_t count);

/* A copy of unpadded `pixels`, with `padding` bytes after each row. */
svx_image image_new(svx_image shape, const void *pixels, size_t padding);

/* Overwrites the image first, as a host that reuses its buffers would. */
void image_free(svx_image image);

#endif
