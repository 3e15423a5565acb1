#include "plugin/arguments.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_STRUCT_BYTES = 4096 };

static const struct {
    const char *name;
    size_t component_bytes, components;
} formats_known[] = {
    [SVX_FORMAT_U8] = {"U8", 1, 1},       [SVX_FORMAT_U16] = {"U16", 2, 1},
    [SVX_FORMAT_F32] = {"F32", 4, 1},     [SVX_FORMAT_I32X3] = {"I32X3", 4, 3},
    [SVX_FORMAT_U32X3] = {"U32X3", 4, 3}, [SVX_FORMAT_F32X3] = {"F32X3", 4, 3},
    [SVX_FORMAT_RGB8] = {"RGB8", 1, 3},   [SVX_FORMAT_BGR8] = {"BGR8", 1, 3},
    [SVX_FORMAT_RGBA8] = {"RGBA8", 1, 4}, [SVX_FORMAT_BGRA8] = {"BGRA8", 1, 4},
    [SVX_FORMAT_U32] = {"U32", 4, 1},     [SVX_FORMAT_ROW] = {"ROW", 1, 0},
    [SVX_FORMAT_F64X3] = {"F64X3", 8, 3}, [SVX_FORMAT_PIECE] = {"PIECE", 4, sizeof(svx_piece) / 4},
};

size_t format_bytes(svx_format format)
{
    return formats_known[format].component_bytes * formats_known[format].components;
}

static uint32_t struct_size_of(const void *given)
{
    uint32_t size = 0;
    memcpy(&size, given, sizeof size);
    return size;
}

bool check_output_size(hc_error *error, const void *given, size_t size, const char *name)
{
    uint32_t claimed = struct_size_of(given);
    return (claimed >= size && claimed <= MAX_STRUCT_BYTES) ||
           hc_fail(error, HC_BAD_ARGUMENT, "%s.struct_size is %u; set it to the struct's size, %zu",
                   name, claimed, size);
}

bool check_input_size(hc_error *error, const void *given, size_t size, const char *name)
{
    if (!check_output_size(error, given, size, name)) {
        return false;
    }
    for (size_t i = size; i < struct_size_of(given); i++) {
        if (((const char *)given)[i] != 0) {
            return hc_fail(error, HC_BAD_ARGUMENT,
                           "%s.struct_size takes in fields that this version of the plugin does "
                           "not know, and they are not zero",
                           name);
        }
    }
    return true;
}

void write_struct(void *given, const void *value, size_t size)
{
    const size_t skip = sizeof(uint32_t);
    memcpy((char *)given + skip, (const char *)value + skip, size - skip);
}

bool check_at_most(hc_error *error, uint64_t value, uint64_t limit, const char *name)
{
    return value <= limit ||
           hc_fail(error, HC_BAD_ARGUMENT, "%s is %" PRIu64 ", but can be at most %" PRIu64, name,
                   value, limit);
}

bool check_number(hc_error *error, double *value, double standard, double least, double most,
                  const char *name)
{
    if (*value == 0) {
        *value = standard;
    }
    return (*value >= least && *value <= most) ||
           hc_fail(error, HC_BAD_ARGUMENT, "%s is %g, but must be from %g to %g", name, *value,
                   least, most);
}

hc_space space_of(svx_memory memory)
{
    return memory == SVX_MEMORY_DEVICE   ? HC_DEVICE
           : memory == SVX_MEMORY_PINNED ? HC_PINNED
                                         : HC_HOST;
}

bool check_memory(hc_device *device, svx_memory memory, const char *name)
{
    if (memory > SVX_MEMORY_PINNED) {
        return hc_fail(&device->error, HC_BAD_ARGUMENT,
                       "%s has memory space %u, which is not host, device or pinned", name, memory);
    }
    return memory != SVX_MEMORY_DEVICE || device->target == HC_CUDA ||
           hc_fail(&device->error, HC_BAD_ARGUMENT,
                   "%s is marked as device memory, but the work is done on the CPU", name);
}

bool check_format(hc_error *error, svx_format format, uint32_t formats, const char *name)
{
    if (format < G_N_ELEMENTS(formats_known) && formats & FORMAT_BIT(format)) {
        return true;
    }
    char allowed[100] = "";
    for (size_t known = 0; known < G_N_ELEMENTS(formats_known); known++) {
        if (formats & FORMAT_BIT(known)) {
            (void)g_strlcat(allowed, allowed[0] ? " or " : "", sizeof allowed);
            (void)g_strlcat(allowed, formats_known[known].name, sizeof allowed);
        }
    }
    return hc_fail(error, HC_BAD_ARGUMENT, "%s has format %u, but must be %s", name, format,
                   allowed);
}

/* `rows` has its data, count, bytes and stride as the host gave them. */
static bool check_rows(hc_device *device, svx_memory memory, size_t alignment, const char *name,
                       hc_rows *rows)
{
    hc_error *error = &device->error;
    rows->space = space_of(memory);
    rows->stride = rows->stride ? rows->stride : rows->bytes;
    if (!check_memory(device, memory, name)) {
        return false;
    }
    if (rows->count == 0) {
        return true;
    }
    if (!rows->data) {
        return hc_fail(error, HC_BAD_ARGUMENT, "%s.data is NULL", name);
    }
    if (rows->stride < rows->bytes || rows->stride > MAX_VIEW_BYTES / rows->count) {
        return hc_fail(
            error, HC_BAD_ARGUMENT,
            "%s has a stride of %zu bytes, which cannot separate %zu pieces of %zu bytes", name,
            rows->stride, rows->count, rows->bytes);
    }
    if (((uintptr_t)rows->data | rows->stride) % alignment != 0) {
        return hc_fail(error, HC_BAD_ARGUMENT,
                       "%s is misaligned: its address and stride must be multiples of %zu bytes",
                       name, alignment);
    }
    if ((rows->count - 1) * rows->stride + rows->bytes > UINTPTR_MAX - (uintptr_t)rows->data) {
        return hc_fail(error, HC_BAD_ARGUMENT, "%s runs past the end of memory", name);
    }
    return hc_check_space(device, rows, name);
}

bool check_image_size(hc_error *error, uint32_t width, uint32_t height, const char *name)
{
    return (MIN(width, height) >= 1 && MAX(width, height) <= SVX_MAX_IMAGE_SIDE) ||
           hc_fail(error, HC_BAD_ARGUMENT,
                   "%s has a size of %ux%u, but width and height must be from 1 to %d", name, width,
                   height, SVX_MAX_IMAGE_SIDE);
}

bool check_image(hc_device *device, const svx_image *image, uint32_t formats, const char *name,
                 hc_rows *rows)
{
    return check_image_of(device, image, formats, 1, name, rows);
}

bool check_image_of(hc_device *device, const svx_image *image, uint32_t formats, uint32_t size,
                    const char *name, hc_rows *rows)
{
    if (!check_format(&device->error, image->format, formats, name) ||
        !check_image_size(&device->error, image->width, image->height, name)) {
        return false;
    }
    *rows = (hc_rows){.data = (void *)image->data,
                      .count = image->height,
                      .bytes = image->width * format_bytes(image->format) * size,
                      .stride = image->row_stride};
    return check_rows(device, image->memory, formats_known[image->format].component_bytes, name,
                      rows);
}

bool check_array(hc_device *device, const svx_array *array, svx_format format, uint64_t count,
                 const char *name, hc_rows *rows)
{
    const element_type type = {FORMAT_BIT(format), format_bytes(format),
                               formats_known[format].component_bytes};
    return check_array_of(device, array, type, count, name, rows);
}

svx_format position_format(const svx_array *array)
{
    return array->format == SVX_FORMAT_F64X3 ? SVX_FORMAT_F64X3 : SVX_FORMAT_F32X3;
}

bool check_whole_array(hc_device *device, const svx_array *array, svx_format format,
                       const char *name, hc_rows *rows)
{
    return CHECK_POINTER(&device->error, array, name) &&
           (array->count <= INT32_MAX || hc_fail(&device->error, HC_BAD_ARGUMENT,
                                                 "%s.count is %" PRIu64 ", but can be at most %d",
                                                 name, array->count, INT32_MAX)) &&
           check_array(device, array, format, array->count, name, rows);
}

bool check_outputs(hc_device *device, const output_array *outputs, uint64_t count, hc_rows *rows)
{
    for (; outputs->array; outputs++, rows++) {
        if (outputs->array->data &&
            !check_array(device, outputs->array, outputs->format, count, outputs->name, rows)) {
            return false;
        }
    }
    return true;
}

bool check_array_of(hc_device *device, const svx_array *array, element_type type, uint64_t count,
                    const char *name, hc_rows *rows)
{
    if (!CHECK_POINTER(&device->error, array, name) ||
        !check_format(&device->error, array->format, type.formats, name)) {
        return false;
    }
    if (array->count < count) {
        return hc_fail(&device->error, HC_BAD_ARGUMENT,
                       "%s has a count of %" PRIu64 ", but needs %" PRIu64 " elements", name,
                       array->count, count);
    }
    *rows = (hc_rows){
        .data = array->data, .count = count, .bytes = type.bytes, .stride = array->stride};
    const bool sound = check_rows(device, array->memory, type.alignment, name, rows);
    /* Kernels would work on pinned memory in place, slowly and after the call has returned. */
    rows->space = rows->space == HC_PINNED ? HC_HOST : rows->space;
    return sound;
}
