#include "api/python/native/view.h"

#include "api/python/native/dlpack.h"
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

/* Rows are packed, and so is the first axis unless `stride` is given. */
static bool lay_out(tensor *array, PyObject *shape, int64_t stride)
{
    if (PyTuple_Size(shape) > MAX_AXES) {
        PyErr_Format(PyExc_ValueError, "an array can have at most %d axes", MAX_AXES);
        return false;
    }
    array->axes = (int)PyTuple_Size(shape);
    int64_t packed = array->item_bytes;
    for (int axis = array->axes; axis-- > 0; packed *= array->shape[axis]) {
        array->shape[axis] = PyLong_AsLongLong(PyTuple_GetItem(shape, axis));
        array->strides[axis] = axis == 0 && stride ? stride : packed;
    }
    return !PyErr_Occurred();
}

static PyObject *view_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords))
{
    result *owner;
    tensor array = {0};
    PyObject *dtype;
    PyObject *shape;
    long long stride;
    int kind;
    int on_device;
    int is_writable;
    if (!PyArg_ParseTuple(args, "O!O&OCiO!Lpp", result_type, &owner, parse_address, &array.data,
                          &dtype, &kind, &array.item_bytes, &PyTuple_Type, &shape, &stride,
                          &on_device, &is_writable) ||
        !lay_out(&array, shape, stride)) {
        return NULL;
    }
    array.kind = (char)kind;
    array.cuda_index = on_device ? owner->source->cuda_index : -1;
    array.is_writable = is_writable;
    view *self = (view *)PyType_GenericAlloc(type, 0);
    if (self) {
        self->owner = (result *)Py_NewRef((PyObject *)owner);
        self->dtype = Py_NewRef(dtype);
        self->shape = Py_NewRef(shape);
        self->array = array;
    }
    return (PyObject *)self;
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
        (consumer != Py_None && !(parse_address(consumer, (void *)&stream) &&
                                  join_unless_destroyed(self->owner->source, stream)))) {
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
    {Py_tp_new, view_new},    {Py_tp_dealloc, view_dealloc},      {Py_tp_methods, methods},
    {Py_tp_members, members}, {Py_bf_getbuffer, view_get_buffer}, {0},
};

PyType_Spec view_spec = {"slabvox._native.View", sizeof(view), 0,
                         Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
