#include "api/python/native/view.h"

#include "api/python/native/dlpack.h"
#include "api/python/native/field.h"
#include "api/python/native/handle.h"

#include <structmember.h>

/* One loan through DLPack, in either form. */
typedef struct loan {
    union {
        dl_managed plain;
        dl_versioned versioned;
    };
    int64_t shape[MAX_AXES], strides[MAX_AXES];
} loan;

/* Adds the element's axes to those that count elements. All are packed, but for the first if it has
 * a stride. Returns whether that is padded, or -1. */
static int lay_out(tensor *array, PyObject *element, int64_t stride)
{
    array->kind = (char)item_as_long(element, CHOICE_KIND);
    array->item_bytes = (int)item_as_long(element, CHOICE_ITEM_BYTES);
    if (!tensor_add_axes(array, PyTuple_GetItem(element, CHOICE_SHAPE))) {
        return -1;
    }
    int64_t packed = array->item_bytes;
    for (int axis = array->axes; axis-- > 0; packed *= array->shape[axis]) {
        array->strides[axis] = packed;
    }
    const bool is_padded = array->axes > 0 && array->shape[0] > 0 && stride > array->strides[0];
    array->strides[0] = is_padded ? stride : array->strides[0];
    return is_padded;
}

static PyObject *as_host_array(view *self, bool is_padded)
{
    if (!is_padded) {
        return PyObject_CallFunctionObjArgs(hooks.host_array, self->shape, self->dtype, self, NULL);
    }
    return PyObject_CallFunction(hooks.host_array, "OOOiN", self->shape, self->dtype, self, 0,
                                 tuple_of(self->array.strides, self->array.axes));
}

/* `array` has its data, its counting axes and is_writable. */
static PyObject *make_array(PyObject *owner, tensor *array, PyObject *element, int64_t stride,
                            bool on_device)
{
    const int is_padded = lay_out(array, element, stride);
    PyObject *shape = is_padded < 0 ? NULL : tuple_of(array->shape, array->axes);
    PyTypeObject *type = on_device ? (PyTypeObject *)hooks.device_array : view_type;
    view *self = shape ? (view *)PyType_GenericAlloc(type, 0) : NULL;
    if (!self) {
        Py_XDECREF(shape);
        return NULL;
    }
    self->owner = (result *)Py_NewRef(owner);
    self->dtype = Py_NewRef(PyTuple_GetItem(element, CHOICE_DTYPE));
    self->shape = shape;
    self->array = *array;
    self->array.cuda_index = on_device ? self->owner->source->cuda_index : -1;
    if (on_device) {
        return (PyObject *)self;
    }
    PyObject *wrapped = as_host_array(self, is_padded);
    Py_DECREF(self);
    return wrapped;
}

PyObject *view_at_address(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count)
{
    enum { OWNER, ADDRESS, ELEMENT, SHAPE, ON_DEVICE, WRITABLE, STRIDE };
    tensor array = {0};
    if (!has_arguments(count, STRIDE, STRIDE + 1) ||
        !parse_address(args[ADDRESS], (void *)&array.data) ||
        !tensor_add_axes(&array, args[SHAPE])) {
        return NULL;
    }
    array.is_writable = args[WRITABLE] == Py_True;
    const int64_t stride = count > STRIDE ? PyLong_AsLongLong(args[STRIDE]) : 0;
    return make_array(args[OWNER], &array, args[ELEMENT], stride, args[ON_DEVICE] == Py_True);
}

PyObject *view_of_member(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count)
{
    enum { OWNER, OFFSET, ELEMENT, WRITABLE };
    if (!has_arguments(count, WRITABLE, WRITABLE + 1)) {
        return NULL;
    }
    const char *base = ((result *)args[OWNER])->pointer;
    const svx_array *given = (const void *)(base + PyLong_AsLong(args[OFFSET]));
    tensor array = {.data = given->data,
                    .axes = 1,
                    .shape = {(int64_t)given->count},
                    .is_writable = count > WRITABLE && args[WRITABLE] == Py_True};
    return make_array(args[OWNER], &array, args[ELEMENT], (int64_t)given->stride,
                      given->memory == SVX_MEMORY_DEVICE);
}

static void view_dealloc(view *self)
{
    Py_DECREF(self->owner);
    Py_DECREF(self->dtype);
    Py_DECREF(self->shape);
    object_free(self);
}

/* As plain bytes, from the first item to the end of the last. */
static int view_get_buffer(view *self, Py_buffer *buffer, int flags)
{
    static char nothing[sizeof(double)];
    const tensor *array = &self->array;
    if (array->cuda_index >= 0) {
        buffer->obj = NULL;
        PyErr_SetString(PyExc_BufferError, "the array is in GPU memory");
        return -1;
    }
    int64_t bytes = array->item_bytes;
    for (int axis = 0; bytes > 0 && axis < array->axes; axis++) {
        bytes = array->shape[axis] ? bytes + (array->shape[axis] - 1) * array->strides[axis] : 0;
    }
    return PyBuffer_FillInfo(buffer, (PyObject *)self, bytes ? array->data : nothing, bytes,
                             !array->is_writable, flags);
}

/* A consumer may call this from any thread, even after the interpreter has ended. */
static void end_loan(void *lent, PyObject *source)
{
    free(lent);
    if (Py_IsInitialized()) {
        const PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF(source);
        PyGILState_Release(state);
    }
}

static void end_plain_loan(dl_managed *lent)
{
    end_loan(lent, lent->context);
}

static void end_versioned_loan(dl_versioned *lent)
{
    end_loan(lent, lent->context);
}

/* A consumer renames the capsule, and ends the loan itself. */
static void drop_capsule(PyObject *capsule)
{
    if (PyCapsule_IsValid(capsule, DL_VERSIONED_CAPSULE)) {
        end_versioned_loan(PyCapsule_GetPointer(capsule, DL_VERSIONED_CAPSULE));
    } else if (PyCapsule_IsValid(capsule, DL_CAPSULE)) {
        end_plain_loan(PyCapsule_GetPointer(capsule, DL_CAPSULE));
    }
}

static dl_tensor describe(const tensor *array, loan *lent)
{
    for (int axis = 0; axis < array->axes; axis++) {
        lent->shape[axis] = array->shape[axis];
        lent->strides[axis] = array->strides[axis] / array->item_bytes;
    }
    const char *kinds = DL_KINDS;
    return (dl_tensor){.data = array->data,
                       .device_type = array->cuda_index < 0 ? DL_CPU : DL_CUDA,
                       .device_index = array->cuda_index < 0 ? 0 : array->cuda_index,
                       .axes = array->axes,
                       .code = (uint8_t)(strchr(kinds, array->kind) - kinds),
                       .bits = (uint8_t)(array->item_bytes * 8),
                       .lanes = 1,
                       .shape = lent->shape,
                       .strides = lent->strides};
}

static PyObject *view_lend(view *self, PyObject *args)
{
    PyObject *consumer;
    int is_versioned;
    void *stream;
    if (!PyArg_ParseTuple(args, "Op", &consumer, &is_versioned) ||
        (consumer != Py_None &&
         !(parse_address(consumer, (void *)&stream) &&
           order_unless_destroyed(self->owner->source, ORDER_PRECEDE, stream)))) {
        return NULL;
    }
    loan *lent = malloc(sizeof *lent);
    if (!lent) {
        return PyErr_NoMemory();
    }
    const dl_tensor described = describe(&self->array, lent);
    if (is_versioned) {
        lent->versioned = (dl_versioned){
            DL_MAJOR, 0, self, end_versioned_loan, self->array.is_writable ? 0 : DL_READ_ONLY,
            described};
    } else {
        lent->plain = (dl_managed){described, self, end_plain_loan};
    }
    PyObject *capsule =
        PyCapsule_New(lent, is_versioned ? DL_VERSIONED_CAPSULE : DL_CAPSULE, drop_capsule);
    if (!capsule) {
        free(lent);
        return NULL;
    }
    Py_INCREF((PyObject *)self);
    self->owner->is_shared = true;
    return capsule;
}

static PyMethodDef methods[] = {{"_lend", METHOD(view_lend), METH_VARARGS, NULL}, {0}};

static PyMemberDef members[] = {
    {"dtype", T_OBJECT, offsetof(view, dtype), READONLY, NULL},
    {"shape", T_OBJECT, offsetof(view, shape), READONLY, NULL},
    {"_cuda_index", T_INT, offsetof(view, array.cuda_index), READONLY, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_dealloc, view_dealloc},
    {Py_tp_methods, methods},
    {Py_tp_members, members},
    {Py_bf_getbuffer, view_get_buffer},
    {0},
};

PyType_Spec view_spec = {
    "slabvox._native.View", sizeof(view), 0,
    Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
