/* Fitting a tensor into a field of one of the ABI's structs. */
#ifndef API_PYTHON_NATIVE_FIELD_H
#define API_PYTHON_NATIVE_FIELD_H

#include "api/python/native/tensor.h"

/* The first items of a Field, and the values of its form. */
enum { FIELD_NAME, FIELD_OFFSET, FIELD_FORM, FIELD_CHOICES };
typedef enum field_form { FORM_INPUT, FORM_OUTPUT, FORM_IMAGE, FORM_POSE, FORM_PINHOLE } field_form;

/* The items of a Choice. */
enum {
    CHOICE_KIND,
    CHOICE_ITEM_BYTES,
    CHOICE_COMPONENTS,
    CHOICE_FORMAT,
    CHOICE_DTYPE,
    CHOICE_SHAPE
};

typedef struct fitting {
    svx_memory memory; /* given */
    bool blue_first;   /* given */
    int axes;          /* those of the tensor that count elements */
    int64_t count;
} fitting;

/* Writes the svx_array, svx_image or pose into the struct at `base`. False, with no exception, if
 * the field cannot express the tensor. */
bool field_fill(PyObject *field, const tensor *array, char *base, fitting *fit);

/* The same for fx, fy, cx and cy, from a tuple of four floats. */
bool field_fill_pinhole(PyObject *field, PyObject *object, char *base);

#endif
