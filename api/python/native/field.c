#include "api/python/native/field.h"

/* A tensor as elements of one format. */
typedef struct elements {
    char *data;
    svx_format format;
    int64_t bytes; /* of one */
    int axes;      /* that count them */
} elements;

static svx_format with_red_and_blue_swapped(svx_format format)
{
    switch (format) {
    case SVX_FORMAT_RGB8:
        return SVX_FORMAT_BGR8;
    case SVX_FORMAT_RGBA8:
        return SVX_FORMAT_BGRA8;
    default:
        return format;
    }
}

/* Takes the last axes for one element, if they hold just so many components, packed. */
static bool split_axes(const tensor *array, long components, elements *split)
{
    split->axes = array->axes;
    split->bytes = array->item_bytes;
    while (split->bytes < components * array->item_bytes && split->axes > 0) {
        const int axis = --split->axes;
        if (array->shape[axis] != 1 && array->strides[axis] != split->bytes) {
            return false;
        }
        split->bytes *= array->shape[axis];
    }
    return split->bytes == components * array->item_bytes;
}

/* image[..., ::-1], as users of OpenCV write, is the same memory in the other order. */
static bool split_reversed_colors(const tensor *array, bool blue_first, elements *split)
{
    const int last = array->axes - 1;
    if (last < 0 || array->shape[last] != 3 || array->strides[last] != -1) {
        return false;
    }
    *split = (elements){array->data - 2, blue_first ? SVX_FORMAT_RGB8 : SVX_FORMAT_BGR8, 3, last};
    return true;
}

/* The one stride of some axes, or -1 if they have none that keeps the elements apart. */
static int64_t common_stride(const tensor *array, int first, int end, int64_t least)
{
    int64_t stride = least;
    int64_t count = 1;
    for (int axis = end - 1; axis >= first; axis--) {
        if (array->shape[axis] > 1 && count == 1) {
            stride = array->strides[axis];
        } else if (array->shape[axis] > 1 && array->strides[axis] != stride * count) {
            return -1;
        }
        count *= array->shape[axis];
    }
    if (count == 0) {
        return least;
    }
    return stride >= least && stride % array->item_bytes == 0 ? stride : -1;
}

static bool fill_array(const tensor *array, const elements *split, svx_array *to, fitting *fit)
{
    const int64_t stride = common_stride(array, 0, split->axes, split->bytes);
    *to = (svx_array){split->data, fit->memory, split->format, (uint64_t)fit->count,
                      (uint64_t)stride};
    return stride >= 0;
}

static bool fill_image(const tensor *array, const elements *split, svx_image *to, fitting *fit)
{
    const bool is_plane = split->axes == 2 || (split->axes == 3 && array->shape[2] == 1);
    if (!is_plane || array->shape[0] > UINT32_MAX || array->shape[1] > UINT32_MAX ||
        common_stride(array, 1, 2, split->bytes) != split->bytes) {
        return false;
    }
    const int64_t stride = common_stride(array, 0, 1, array->shape[1] * split->bytes);
    *to = (svx_image){split->data,
                      fit->memory,
                      split->format,
                      (uint32_t)array->shape[1],
                      (uint32_t)array->shape[0],
                      (uint64_t)stride};
    return stride >= 0;
}

static bool fill_pose(const tensor *array, double pose[16])
{
    if (array->kind != 'f' || array->item_bytes < (int)sizeof(float) || array->cuda_index >= 0 ||
        array->axes != 2 || array->shape[0] != 4 || array->shape[1] != 4) {
        return false;
    }
    for (int i = 0; i < 16; i++) {
        const void *item = array->data + i / 4 * array->strides[0] + i % 4 * array->strides[1];
        pose[i] = array->item_bytes == sizeof(float) ? *(const float *)item : *(const double *)item;
    }
    return true;
}

static bool fill_as(PyObject *choice, field_form form, const tensor *array, void *to, fitting *fit)
{
    if (item_as_long(choice, CHOICE_KIND) != array->kind ||
        item_as_long(choice, CHOICE_ITEM_BYTES) != array->item_bytes) {
        return false;
    }
    const svx_format format = (svx_format)item_as_long(choice, CHOICE_FORMAT);
    elements split = {.data = array->data,
                      .format = fit->blue_first ? with_red_and_blue_swapped(format) : format};
    const bool may_be_reversed = format == SVX_FORMAT_RGB8 && form == FORM_IMAGE;
    if (!split_axes(array, item_as_long(choice, CHOICE_COMPONENTS), &split) &&
        !(may_be_reversed && split_reversed_colors(array, fit->blue_first, &split))) {
        return false;
    }
    fit->axes = split.axes;
    fit->count = 1;
    for (int axis = 0; axis < split.axes; axis++) {
        fit->count *= array->shape[axis];
    }
    return form == FORM_IMAGE ? fill_image(array, &split, to, fit)
                              : fill_array(array, &split, to, fit);
}

bool field_fill(PyObject *field, const tensor *array, char *base, fitting *fit)
{
    const field_form form = (field_form)item_as_long(field, FIELD_FORM);
    void *to = base + item_as_long(field, FIELD_OFFSET);
    if (array->kind == '?' || array->item_bytes == 0 ||
        (uintptr_t)array->data % (uintptr_t)array->item_bytes != 0 ||
        (form == FORM_OUTPUT && !array->is_writable)) {
        return false;
    }
    if (form == FORM_POSE) {
        return fill_pose(array, to);
    }
    PyObject *choices = PyTuple_GetItem(field, FIELD_CHOICES);
    for (Py_ssize_t i = 0; i < PyTuple_Size(choices); i++) {
        if (fill_as(PyTuple_GetItem(choices, i), form, array, to, fit)) {
            return true;
        }
    }
    return false;
}

bool field_fill_pinhole(PyObject *field, PyObject *object, char *base)
{
    enum { NUMBERS = 4 };
    double *to = (void *)(base + item_as_long(field, FIELD_OFFSET));
    bool fits = PyTuple_Check(object) && PyTuple_Size(object) == NUMBERS;
    for (int i = 0; fits && i < NUMBERS; i++) {
        PyObject *number = PyTuple_GetItem(object, i);
        fits = PyFloat_Check(number);
        to[i] = fits ? PyFloat_AsDouble(number) : 0;
    }
    return fits;
}
