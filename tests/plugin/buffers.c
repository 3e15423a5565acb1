#include "tests/plugin/buffers.h"

#include <string.h>

svx_memory last_memory(void)
{
    return suite_uses_cuda() ? SVX_MEMORY_DEVICE : SVX_MEMORY_HOST;
}

#if SLABVOX_HAS_CUDA
static void dawdle(void *unused G_GNUC_UNUSED)
{
    g_usleep(20000);
}
#endif

void hold_up_stream(void *stream G_GNUC_UNUSED)
{
    if (suite_uses_cuda()) {
        assert_cuda(cudaLaunchHostFunc(stream, dawdle, NULL));
    }
}

size_t format_size(svx_format format)
{
    static const size_t sizes[] = {
        [SVX_FORMAT_U8] = 1,     [SVX_FORMAT_U16] = 2,    [SVX_FORMAT_F32] = 4,
        [SVX_FORMAT_I32X3] = 12, [SVX_FORMAT_U32X3] = 12, [SVX_FORMAT_F32X3] = 12,
        [SVX_FORMAT_RGB8] = 3,   [SVX_FORMAT_BGR8] = 3,   [SVX_FORMAT_RGBA8] = 4,
        [SVX_FORMAT_BGRA8] = 4,  [SVX_FORMAT_U32] = 4,    [SVX_FORMAT_I32] = 4,
        [SVX_FORMAT_U64] = 8,    [SVX_FORMAT_F64X3] = 24, [SVX_FORMAT_PIECE] = sizeof(svx_piece)};
    return format < G_N_ELEMENTS(sizes) ? sizes[format] : 0;
}

/* No padding follows the last row, so that sanitizers see an access past it. */
static size_t span(size_t rows, size_t row_size, size_t stride)
{
    return rows ? (rows - 1) * (stride ? stride : row_size) + row_size : 0;
}

static uint8_t *padded_copy(svx_memory memory, const uint8_t *source, size_t rows, size_t row_size,
                            size_t padding, size_t offset)
{
    size_t size = MAX(offset + span(rows, row_size, row_size + padding), 1);
    uint8_t *copy = g_malloc(size);
    memset(copy, FILLER, size);
    for (size_t row = 0; source && row < rows; row++) {
        memcpy(copy + offset + row * (row_size + padding), source + row * row_size, row_size);
    }
    if (memory == SVX_MEMORY_PINNED && suite_uses_cuda()) {
        void *pinned = NULL;
        assert_cuda(cudaMallocHost(&pinned, size));
        assert_cuda(cudaMemcpy(pinned, copy, size, cudaMemcpyHostToHost));
        g_free(copy);
        return pinned;
    }
    if (memory != SVX_MEMORY_DEVICE) {
        return copy;
    }
    void *on_device = NULL;
    assert_cuda(cudaMalloc(&on_device, size));
    assert_cuda(cudaMemcpy(on_device, copy, size, cudaMemcpyHostToDevice));
    g_free(copy);
    return on_device;
}

static void overwrite_and_free(svx_memory memory, void *data, size_t size)
{
    if (memory == SVX_MEMORY_DEVICE) {
        assert_cuda(cudaMemsetAsync(data, 0, size, NULL));
        assert_cuda(cudaFree(data));
        return;
    }
    explicit_bzero(data, size); /* the compiler would drop a memset before a free */
    if (memory == SVX_MEMORY_PINNED && suite_uses_cuda()) {
        assert_cuda(cudaFreeHost(data));
    } else {
        g_free(data);
    }
}

placed_array placed_new(placed_array shape, const void *elements, size_t padding)
{
    svx_array *view = &shape.view;
    size_t size = shape.element_bytes;
    view->data = padded_copy(view->memory, elements, view->count, size, padding, shape.offset) +
                 shape.offset;
    view->stride = padding ? size + padding : 0;
    return shape;
}

static size_t placed_span(placed_array array)
{
    return span(array.view.count, array.element_bytes, array.view.stride);
}

void placed_free(placed_array array)
{
    if (array.view.data) {
        overwrite_and_free(array.view.memory, (uint8_t *)array.view.data - array.offset,
                           array.offset + placed_span(array));
    }
}

void *placed_read(placed_array array)
{
    const svx_array view = array.view;
    size_t size = placed_span(array);
    uint8_t *copy = g_malloc0(size + 1);
    if (size > 0 && view.memory != SVX_MEMORY_DEVICE) {
        memcpy(copy, view.data, size);
    } else if (size > 0) {
        assert_cuda(cudaMemcpy(copy, view.data, size, cudaMemcpyDeviceToHost));
    }
    for (size_t from = 0, to = 0; view.stride > array.element_bytes && from < size; from++) {
        if (from % view.stride < array.element_bytes) {
            copy[to++] = copy[from];
        } else {
            assert_int_equal(copy[from], FILLER);
        }
    }
    return copy;
}

static placed_array placed(svx_array array)
{
    return (placed_array){array, format_size(array.format), 0};
}

svx_array host_array(void *data, svx_format format, size_t count)
{
    return (svx_array){data, SVX_MEMORY_HOST, format, count, 0};
}

svx_array array_new(svx_memory memory, svx_format format, const void *elements, size_t count,
                    size_t padding)
{
    return placed_new(placed((svx_array){NULL, memory, format, count, 0}), elements, padding).view;
}

void array_free(svx_array array)
{
    placed_free(placed(array));
}

void *array_read(svx_array array)
{
    return placed_read(placed(array));
}

void assert_arrays_equal(svx_array a, svx_array b)
{
    assert_int_equal(a.count, b.count);
    assert_int_equal(a.format, b.format);
    g_autofree void *first = array_read(a);
    g_autofree void *second = array_read(b);
    assert_true(memcmp(first, second, a.count * format_size(a.format)) == 0);
}

void assert_array_is(svx_array array, svx_format format, svx_memory memory)
{
    assert_int_equal(array.format, format);
    assert_int_equal(array.memory, memory);
    assert_true(array.stride == 0 || array.stride == format_size(format));
}

vec3 vector_at(svx_array array, size_t index)
{
    const float *xyz = (const float *)array.data + 3 * index;
    return (vec3){xyz[0], xyz[1], xyz[2]};
}

svx_array vectors_new(svx_memory memory, const vec3 *vectors, size_t count, size_t gaps)
{
    g_autofree float *floats = g_new(float, 3 * count);
    for (size_t i = 0; i < 3 * count; i++) {
        floats[i] = (float)vec3_at(vectors[i / 3], (int)(i % 3));
    }
    return array_new(memory, SVX_FORMAT_F32X3, floats, count, gaps * sizeof(float));
}

uint32_t placement_count(void)
{
    return suite_uses_cuda() ? 8 : 2;
}

placement placement_number(uint32_t number)
{
    return (placement){.input = number & 2 ? SVX_MEMORY_DEVICE : SVX_MEMORY_HOST,
                       .output = number & 4 ? SVX_MEMORY_DEVICE : SVX_MEMORY_HOST,
                       .gaps = number & 1};
}

uint8_t *colors_as(svx_format format, const uint8_t *rgb, size_t count)
{
    bool blue_first = format == SVX_FORMAT_BGR8 || format == SVX_FORMAT_BGRA8;
    size_t channels = format_size(format);
    uint8_t *colors = g_malloc_n(count, channels);
    for (size_t i = 0; i < count; i++, rgb += 3) {
        const uint8_t color[4] = {rgb[blue_first ? 2 : 0], rgb[1], rgb[blue_first ? 0 : 2],
                                  (uint8_t)i};
        memcpy(colors + i * channels, color, channels);
    }
    return colors;
}

svx_image image_new(svx_image shape, const void *pixels, size_t padding)
{
    size_t row_size = shape.width * format_size(shape.format);
    shape.data = padded_copy(shape.memory, pixels, shape.height, row_size, padding, 0);
    shape.row_stride = padding ? row_size + padding : 0;
    return shape;
}

void image_free(svx_image image)
{
    size_t size = span(image.height, image.width * format_size(image.format), image.row_stride);
    overwrite_and_free(image.memory, (void *)image.data, size);
}
