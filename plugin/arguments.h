/* Checks what hosts pass in. A check that fails says why in `error`, calling the value `name`. */
#ifndef PLUGIN_ARGUMENTS_H
#define PLUGIN_ARGUMENTS_H

#include "hashcore/device.h"
#include "slabvox.h"

#define MAX_VIEW_BYTES ((uint64_t)1 << 47) /* all the addresses that a process has */

#define FORMAT_BIT(format) (1U << (format))

static inline bool is_usable(const void *pointer, size_t alignment)
{
    return pointer && (uintptr_t)pointer % alignment == 0;
}

static inline bool check_aligned(hc_error *error, const void *pointer, size_t alignment,
                                 const char *name)
{
    if (!pointer) {
        hc_fail(error, HC_BAD_ARGUMENT, "%s is NULL", name);
    } else if (!is_usable(pointer, alignment)) {
        hc_fail(error, HC_BAD_ARGUMENT, "%s is misaligned: its address must be a multiple of %zu",
                name, alignment);
    }
    return is_usable(pointer, alignment);
}

/* The macros go by the type that the pointer points to. An optional one may be NULL. */
#define CHECK_POINTER(error, pointer, name)                                                        \
    check_aligned(error, (const void *)(pointer), __alignof__(*(pointer)), name)
#define CHECK_OPTIONAL(error, pointer, name) (!(pointer) || CHECK_POINTER(error, pointer, name))

/* Whether or not the call has succeeded, so that it leaves nothing stale in the host's variable. */
#define SET_OUTPUT(pointer, value)                                                                 \
    ((void)(is_usable((const void *)(pointer), __alignof__(*(pointer))) && (*(pointer) = (value))))

/* A struct that begins with struct_size. A longer one, from a later header, will do as output; as
 * input, only if it asks for nothing new. */
#define CHECK_OUTPUT_STRUCT(error, given, name)                                                    \
    (CHECK_POINTER(error, given, name) && check_output_size(error, given, sizeof *(given), name))
#define CHECK_INPUT_STRUCT(error, given, name)                                                     \
    (CHECK_POINTER(error, given, name) && check_input_size(error, given, sizeof *(given), name))
bool check_output_size(hc_error *error, const void *given, size_t size, const char *name);
bool check_input_size(hc_error *error, const void *given, size_t size, const char *name);

/* Fills in a checked output struct, keeping its struct_size. */
void write_struct(void *given, const void *value, size_t size);

bool check_at_most(hc_error *error, uint64_t value, uint64_t limit, const char *name);

/* Replaces zero by `standard`, and refuses what then lies outside the range. */
bool check_number(hc_error *error, double *value, double standard, double least, double most,
                  const char *name);

bool check_memory(hc_device *device, svx_memory memory, const char *name);
hc_space space_of(svx_memory memory);

bool check_image_size(hc_error *error, uint32_t width, uint32_t height, const char *name);

/* `formats` holds the FORMAT_BIT of each that is allowed. */
bool check_format(hc_error *error, svx_format format, uint32_t formats, const char *name);
bool check_image(hc_device *device, const svx_image *image, uint32_t formats, const char *name,
                 hc_rows *rows);

/* The same for pixels of `size` components, each of the image's format. */
bool check_image_of(hc_device *device, const svx_image *image, uint32_t formats, uint32_t size,
                    const char *name, hc_rows *rows);

/* Gives the first `count` elements, which the array must have. Pinned ones count as HC_HOST. */
bool check_array(hc_device *device, const svx_array *array, svx_format format, uint64_t count,
                 const char *name, hc_rows *rows);

/* The same for all elements of the input that a call's other arrays go by. */
bool check_whole_array(hc_device *device, const svx_array *array, svx_format format,
                       const char *name, hc_rows *rows);

typedef struct output_array {
    const svx_array *array;
    svx_format format;
    const char *name;
} output_array;

/* The same for each of `outputs`, up to a zeroed one, into consecutive `rows`. It leaves out those
 * whose data is NULL. */
bool check_outputs(hc_device *device, const output_array *outputs, uint64_t count, hc_rows *rows);

/* As check_array, for elements whose size the format does not tell. */
typedef struct element_type {
    uint32_t formats; /* FORMAT_BIT of each that is allowed */
    size_t bytes, alignment;
} element_type;

bool check_array_of(hc_device *device, const svx_array *array, element_type type, uint64_t count,
                    const char *name, hc_rows *rows);

/* The format to check an array of positions against. */
svx_format position_format(const svx_array *array);

size_t format_bytes(svx_format format);

#endif
