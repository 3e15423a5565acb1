#include "api/python/native/call.h"

#include "api/python/native/field.h"
#include "api/python/native/handle.h"
#include "api/python/native/slot.h"
#include "api/python/native/view.h"

enum { MAX_STRUCTS = 10, MAX_ARRAYS = MAX_STREAMS };

/* The items of a Layout, and of what its `make` returns. */
enum { LAYOUT_MAKE, LAYOUT_BYTES, LAYOUT_IS_SIZED, LAYOUT_SPARES };
enum { MADE_CDATA, MADE_ADDRESS };

/* Which host arrays count as page-locked. */
typedef enum pinning { PIN_KNOWN, PIN_NONE, PIN_ALL } pinning;

typedef struct lent_struct {
    PyObject *made;
    PyObject *cdata; /* borrowed from `made` */
    char *address;
} lent_struct;

typedef struct call {
    PyObject base;
    handle *target; /* NULL for a slot that makes one */
    pinning pinned;
    int struct_count, array_count;
    stream_set streams;
    tensor latest; /* its axes are those that count elements */
    lent_struct structs[MAX_STRUCTS];
    tensor_hold arrays[MAX_ARRAYS];
} call;

static bool has_room(int count, int most)
{
    if (count == most) {
        PyErr_SetString(PyExc_ValueError, "too many arrays for one call");
    }
    return count < most;
}

/* ---- Structs ---- */

/* Structs are reused, since making one and finding its address costs more than the call. */
static lent_struct *lend_struct(call *self, PyObject *layout)
{
    PyObject *spares = PyTuple_GetItem(layout, LAYOUT_SPARES);
    if (!spares || !has_room(self->struct_count, MAX_STRUCTS)) {
        return NULL;
    }
    const Py_ssize_t last = PyList_Size(spares) - 1;
    PyObject *made = NULL;
    for (Py_ssize_t i = 0; !made && i <= last; i++) {
        made = PyList_GetItem(spares, i);
        made = Py_REFCNT(made) == 1 ? Py_NewRef(made) : NULL; /* else another call has it */
    }
    if (!made) {
        made = PyObject_CallNoArgs(PyTuple_GetItem(layout, LAYOUT_MAKE));
        if (!made || PyList_Append(spares, made) < 0) {
            Py_XDECREF(made);
            return NULL;
        }
    }
    lent_struct *lent = &self->structs[self->struct_count++];
    *lent = (lent_struct){made, PyTuple_GetItem(made, MADE_CDATA),
                          PyLong_AsVoidPtr(PyTuple_GetItem(made, MADE_ADDRESS))};
    const uint32_t bytes = (uint32_t)item_as_long(layout, LAYOUT_BYTES);
    memset(lent->address, 0, bytes);
    if (PyTuple_GetItem(layout, LAYOUT_IS_SIZED) == Py_True) {
        memcpy(lent->address, &bytes, sizeof bytes);
    }
    return lent;
}

static PyObject *call_struct(call *self, PyObject *layout)
{
    const lent_struct *lent = lend_struct(self, layout);
    return lent ? Py_NewRef(lent->cdata) : NULL;
}

/* NULL if it is no struct of this call's. */
static char *find_struct(const call *self, const PyObject *cdata)
{
    for (int i = 0; i < self->struct_count; i++) {
        if (self->structs[i].cdata == cdata) {
            return self->structs[i].address;
        }
    }
    return NULL;
}

static char *address_of(const call *self, const PyObject *cdata)
{
    char *address = find_struct(self, cdata);
    if (!address) {
        PyErr_SetString(PyExc_ValueError, "the struct is not this call's");
    }
    return address;
}

/* ---- Arrays ---- */

static svx_memory memory_of(const call *self, const tensor *array)
{
    if (array->cuda_index >= 0) {
        return SVX_MEMORY_DEVICE;
    }
    return self->pinned == PIN_ALL || (self->pinned == PIN_KNOWN && address_is_pinned(array->data))
               ? SVX_MEMORY_PINNED
               : SVX_MEMORY_HOST;
}

/* 1 if the object is now in the field, 0 if it does not fit as it is, and -1 on an exception. */
static int try_fill(call *self, char *base, PyObject *field, PyObject *object, fitting *fit)
{
    if (item_as_long(field, FIELD_FORM) == FORM_PINHOLE) {
        return field_fill_pinhole(field, object, base);
    }
    if (!has_room(self->array_count, MAX_ARRAYS) || !has_room(self->streams.count, MAX_STREAMS)) {
        return -1;
    }
    tensor_hold *hold = &self->arrays[self->array_count];
    tensor *array = &self->latest;
    const bool is_read = tensor_read(object, array, hold, &self->streams);
    fit->memory = memory_of(self, array);
    if (!is_read || !field_fill(field, array, base, fit)) {
        tensor_hold_clear(hold);
        return is_read ? 0 : -1;
    }
    self->array_count++;
    array->axes = fit->axes;
    if (array->cuda_index >= 0 && self->target && PyObject_TypeCheck(object, view_type)) {
        result *owner = ((view *)object)->owner;
        owner->is_shared |= owner->source != self->target->life;
    }
    return 1;
}

/* The elements that an array must have. */
typedef struct demand {
    int64_t count;   /* negative for any */
    PyObject *shape; /* a tuple, or NULL */
} demand;

/* From a count or a shape. */
static demand demand_of(PyObject *given)
{
    if (!PyTuple_Check(given)) {
        return (demand){PyLong_AsLongLong(given), NULL};
    }
    demand wanted = {1, given};
    for (Py_ssize_t axis = PyTuple_Size(given); axis-- > 0;) {
        wanted.count *= item_as_long(given, axis);
    }
    return wanted;
}

/* Another number of axes is a reshaped array, but the same in other lengths is a transposed one. */
static bool is_transposed(const tensor *array, PyObject *shape)
{
    if (!shape || array->axes < 2 || array->axes != PyTuple_Size(shape)) {
        return false;
    }
    int axis = 0;
    while (axis < array->axes && array->shape[axis] == item_as_long(shape, axis)) {
        axis++;
    }
    return axis < array->axes;
}

static bool meets(const tensor *array, int64_t count, demand wanted, PyObject *field)
{
    if (wanted.count >= 0 && count != wanted.count) {
        PyErr_Format(PyExc_ValueError, "%S has %lld elements, but must have %lld",
                     PyTuple_GetItem(field, FIELD_NAME), (long long)count, (long long)wanted.count);
        return false;
    }
    if (is_transposed(array, wanted.shape)) {
        PyErr_Format(PyExc_ValueError, "the elements of %S must have the shape %R",
                     PyTuple_GetItem(field, FIELD_NAME), wanted.shape);
        return false;
    }
    return true;
}

/* The number of elements, or -1. */
static int64_t fill(call *self, char *base, PyObject *field, PyObject *object, demand wanted,
                    bool blue_first)
{
    fitting fit = {.blue_first = blue_first};
    int filled = try_fill(self, base, field, object, &fit);
    if (filled == 0) {
        PyObject *converted = PyObject_CallFunctionObjArgs(hooks.convert, object, field, NULL);
        filled = converted ? try_fill(self, base, field, converted, &fit) : -1;
        Py_XDECREF(converted);
    }
    if (filled == 0) {
        PyErr_Format(PyExc_ValueError, "%S has a layout in memory that cannot be used",
                     PyTuple_GetItem(field, FIELD_NAME));
    }
    return filled > 0 && meets(&self->latest, fit.count, wanted, field) ? fit.count : -1;
}

static PyObject *call_fill(call *self, PyObject *const *args, Py_ssize_t count)
{
    char *base = has_arguments(count, 3, 5) ? address_of(self, args[0]) : NULL;
    if (!base) {
        return NULL;
    }
    const demand wanted = count > 3 ? demand_of(args[3]) : (demand){.count = -1};
    const int blue_first = count > 4 ? PyObject_IsTrue(args[4]) : 0;
    const int64_t elements =
        PyErr_Occurred() ? -1 : fill(self, base, args[1], args[2], wanted, blue_first);
    return elements < 0 ? NULL : PyLong_FromLongLong(elements);
}

static PyObject *call_fill_each(call *self, PyObject *const *args, Py_ssize_t count)
{
    char *base = has_arguments(count, 4, 4) ? address_of(self, args[0]) : NULL;
    if (!base) {
        return NULL;
    }
    PyObject *fields = args[1];
    PyObject *objects = args[2];
    const demand wanted = demand_of(args[3]);
    const Py_ssize_t length = PyTuple_Size(fields);
    if (PyErr_Occurred()) {
        return NULL;
    }
    if (!PyTuple_Check(objects) || PyTuple_Size(objects) < length) {
        return PyErr_Format(PyExc_TypeError, "out must be a tuple like the result, of %zd arrays",
                            length);
    }
    for (Py_ssize_t i = 0; i < length; i++) {
        PyObject *object = PyTuple_GetItem(objects, i);
        if (object != Py_None &&
            fill(self, base, PyTuple_GetItem(fields, i), object, wanted, false) < 0) {
            return NULL;
        }
    }
    return new_none();
}

static PyObject *call_shape(call *self, void *Py_UNUSED(closure))
{
    return tuple_of(self->latest.shape, self->latest.axes);
}

static PyObject *call_on_device(call *self, void *Py_UNUSED(closure))
{
    return PyBool_FromLong(self->array_count > 0 && self->latest.cuda_index >= 0);
}

static PyObject *call_must_wait(call *self, void *Py_UNUSED(closure))
{
    return PyBool_FromLong(self->streams.is_partial);
}

static PyObject *call_held(call *self, PyObject *Py_UNUSED(none))
{
    PyObject *held = PyTuple_New(self->array_count);
    for (int i = 0; held && i < self->array_count; i++) {
        (void)PyTuple_SetItem(held, i, Py_NewRef(self->arrays[i].object));
    }
    return held;
}

/* ---- Running ---- */

static bool order_streams(const call *self, stream_order order)
{
    for (int i = 0; self->target && i < self->streams.count; i++) {
        if (!order_unless_destroyed(self->target->life, order, self->streams.streams[i])) {
            return false;
        }
    }
    return true;
}

/* For arguments of any type. cffi releases the GIL. */
static bool call_through_cffi(call *self, PyObject *const *args, Py_ssize_t count,
                              const handle *other)
{
    const lent_struct *error = lend_struct(self, hooks.error_layout);
    const Py_ssize_t first = self->target ? 0 : 1;
    PyObject *all = error ? PyTuple_New(count + 1 - first) : NULL;
    if (!all) {
        return false;
    }
    for (Py_ssize_t i = first; i < count; i++) {
        PyObject *given = i == 0 ? self->target->pointer : args[i];
        given = other && given == (const PyObject *)other ? other->pointer : given;
        (void)PyTuple_SetItem(all, i - first, Py_NewRef(given));
    }
    (void)PyTuple_SetItem(all, count - first, Py_NewRef(error->cdata));
    PyObject *status = PyObject_Call(args[0], all, NULL);
    Py_DECREF(all);
    if (!status) {
        return false;
    }
    const bool succeeded = PyLong_AsLong(status) == SVX_OK;
    Py_DECREF(status);
    return succeeded || raise_error((const svx_error *)(void *)error->address);
}

/* Calls args[0] with the target, the other arguments and an error. */
static bool call_slot(call *self, PyObject *const *args, Py_ssize_t count, const handle *other)
{
    void *pointers[MAX_POINTERS] = {self->target ? self->target->life->pointer : NULL};
    bool are_pointers = self->target && count <= MAX_POINTERS;
    for (Py_ssize_t i = 1; are_pointers && i < count; i++) {
        pointers[i] = find_struct(self, args[i]);
        are_pointers = pointers[i];
    }
    return are_pointers ? slot_call(args[0], pointers, count)
                        : call_through_cffi(self, args, count, other);
}

/* A call that fails may have queued work all the same. */
static bool precede_streams(const call *self, bool succeeded)
{
    if (succeeded) {
        return order_streams(self, ORDER_PRECEDE);
    }
    PyObject *type;
    PyObject *value;
    PyObject *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    (void)order_streams(self, ORDER_PRECEDE);
    PyErr_Restore(type, value, traceback);
    return false;
}

typedef enum ending { END_COMPLETE, END_QUEUED, END_WITH_RESULT } ending;

static PyObject *run_entered(call *self, PyObject *const *args, Py_ssize_t count, ending end)
{
    const handle *other = count > 1 && Py_TYPE(args[1]) == handle_type ? (handle *)args[1] : NULL;
    const char *result_place = end == END_WITH_RESULT ? address_of(self, args[count - 1]) : "";
    if (!result_place || !order_streams(self, ORDER_FOLLOW) ||
        (other && !life_enter(other->life))) {
        return NULL;
    }
    bool succeeded = call_slot(self, args, count, other);
    if (other) {
        life_leave(other->life);
    }
    if (end == END_QUEUED) {
        succeeded = precede_streams(self, succeeded);
    }
    if (succeeded && end == END_WITH_RESULT && self->target) {
        return result_new(self->target->life, *(const void *const *)(const void *)result_place);
    }
    return succeeded ? new_none() : NULL;
}

/* From entering to leaving, no Python code runs but the slot's callback, so Ctrl-C cannot come
 * between them. */
static PyObject *run(call *self, PyObject *const *args, Py_ssize_t count, ending end)
{
    if (!has_arguments(count, 1, PY_SSIZE_T_MAX) ||
        (self->target && !life_enter(self->target->life))) {
        return NULL;
    }
    PyObject *outcome = run_entered(self, args, count, end);
    if (self->target) {
        life_leave(self->target->life);
    }
    return outcome;
}

static PyObject *call_run(call *self, PyObject *const *args, Py_ssize_t count)
{
    return run(self, args, count, END_QUEUED);
}

static PyObject *call_read(call *self, PyObject *const *args, Py_ssize_t count)
{
    return run(self, args, count, END_COMPLETE);
}

static PyObject *call_take(call *self, PyObject *const *args, Py_ssize_t count)
{
    return run(self, args, count, END_WITH_RESULT);
}

/* ---- The type ---- */

PyObject *call_begin(PyObject *target, long pinned)
{
    call *self = PyObject_Malloc(sizeof *self);
    if (!self) {
        return PyErr_NoMemory();
    }
    memset(self, 0, offsetof(call, structs)); /* the rest is large, and set as it is used */
    self->target = (handle *)Py_XNewRef(target);
    self->pinned = (pinning)pinned;
    return PyObject_Init((PyObject *)self, call_type);
}

static void call_dealloc(call *self)
{
    for (int i = 0; i < self->array_count; i++) {
        tensor_hold_clear(&self->arrays[i]);
    }
    for (int i = 0; i < self->struct_count; i++) {
        Py_DECREF(self->structs[i].made);
    }
    Py_XDECREF((PyObject *)self->target);
    object_free(self);
}

static PyMethodDef methods[] = {
    {"struct", METHOD(call_struct), METH_O, NULL},
    {"fill", METHOD(call_fill), METH_FASTCALL, NULL},
    {"fill_each", METHOD(call_fill_each), METH_FASTCALL, NULL},
    {"held", METHOD(call_held), METH_NOARGS, NULL},
    {"run", METHOD(call_run), METH_FASTCALL, NULL},
    {"read", METHOD(call_read), METH_FASTCALL, NULL},
    {"take", METHOD(call_take), METH_FASTCALL, NULL},
    {0},
};

static PyGetSetDef properties[] = {
    {.name = "shape", .get = (getter)call_shape},
    {.name = "on_device", .get = (getter)call_on_device},
    {.name = "must_wait", .get = (getter)call_must_wait},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_dealloc, call_dealloc}, {Py_tp_methods, methods}, {Py_tp_getset, properties}, {0}};

PyType_Spec call_spec = {"slabvox._native.Call", sizeof(call), 0,
                         Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
