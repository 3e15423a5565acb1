#include "api/python/native/handle.h"

#include "api/python/native/call.h"
#include "api/python/native/result.h"

PyObject *raise_error(const svx_error *error)
{
    Py_XDECREF(PyObject_CallFunction(hooks.fail, "iy", error->status, error->message));
    return NULL;
}

bool order_unless_destroyed(life *self, stream_order order, void *stream)
{
    if (!self->pointer || life_shares_stream(self, stream) || !life_is_here(self)) {
        return true;
    }
    svx_error error;
    life_enter_anyway(self);
    PyThreadState *thread = PyEval_SaveThread();
    const svx_status status = life_order(self, order, stream, &error);
    PyEval_RestoreThread(thread);
    life_leave(self);
    return status == SVX_OK || raise_error(&error);
}

static PyObject *handle_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords))
{
    life given = {0};
    PyObject *pointer;
    int forking;
    if (!PyArg_ParseTuple(args, "UOO&O&O&iO", &given.name, &pointer, parse_address, &given.pointer,
                          parse_address, &given.destroy, parse_address, &given.release, &forking,
                          &given.needs)) {
        return NULL;
    }
    life *made = life_new();
    handle *self = made ? (handle *)PyType_GenericAlloc(type, 0) : NULL;
    if (!self) {
        PyMem_Free(made);
        return PyErr_NoMemory();
    }
    made->name = Py_NewRef(given.name);
    made->needs = Py_NewRef(given.needs);
    made->pointer = given.pointer;
    made->destroy = given.destroy;
    made->release = given.release;
    made->forking = (fork_rule)forking;
    self->life = made;
    self->pointer = Py_NewRef(pointer);
    return (PyObject *)self;
}

static void handle_dealloc(handle *self)
{
    life_close(self->life);
    life_unref(self->life);
    Py_DECREF(self->pointer);
    object_free(self);
}

static PyObject *handle_call(PyObject *self, PyObject *const *args, Py_ssize_t count)
{
    return has_arguments(count, 0, 1) ? call_begin(self, count ? PyLong_AsLong(args[0]) : 0) : NULL;
}

/* For a result that a callback was given. */
static PyObject *handle_adopt(handle *self, PyObject *address)
{
    void *pointer;
    return parse_address(address, (void *)&pointer) ? result_new(self->life, pointer) : NULL;
}

static PyObject *handle_close(handle *self, PyObject *Py_UNUSED(none))
{
    life_close(self->life);
    return new_none();
}

static PyObject *handle_place_on_gpu(handle *self, PyObject *args)
{
    life *own = self->life;
    int follows;
    if (!PyArg_ParseTuple(args, "iO&pO&O&", &own->cuda_index, parse_address, &own->stream, &follows,
                          parse_address, &own->order_slots[ORDER_FOLLOW], parse_address,
                          &own->order_slots[ORDER_PRECEDE])) {
        return NULL;
    }
    own->follows_default_stream = follows;
    own->forking = FORK_NEVER;
    return new_none();
}

static PyObject *handle_pin(handle *self, PyObject *Py_UNUSED(none))
{
    if (!life_enter(self->life)) {
        return NULL;
    }
    PyObject *pin = result_new(self->life, NULL);
    life_leave(self->life);
    return pin;
}

static PyObject *show_report(svx_ticket ticket, const svx_error *error,
                             const svx_frame_report *report)
{
    const svx_pixel_counts *pixels = &report->pixels;
    const char *text = error->status == SVX_OK ? report->warning : error->message;
    return Py_BuildValue("KiN(KKKKK)KK", ticket, error->status, PyUnicode_DecodeFSDefault(text),
                         pixels->used, pixels->invalid, pixels->too_near, pixels->too_far,
                         pixels->flying, report->blocks_touched, report->blocks_new);
}

/* Here, since every frame is looked at. */
static PyObject *handle_wait(handle *self, PyObject *const *args, Py_ssize_t count)
{
    svx_status (*wait)(svx_map *, svx_ticket, svx_frame_report *, svx_error *);
    if (!has_arguments(count, 3, 3) || !parse_address(args[0], (void *)&wait)) {
        return NULL;
    }
    svx_ticket ticket = PyLong_AsUnsignedLongLong(args[1]);
    const svx_ticket last = PyErr_Occurred() ? 0 : PyLong_AsUnsignedLongLong(args[2]);
    if (PyErr_Occurred() || !life_enter(self->life)) {
        return NULL;
    }
    svx_map *map = self->life->pointer;
    svx_frame_report report = {.struct_size = sizeof report};
    svx_error error;
    PyThreadState *thread = PyEval_SaveThread();
    while (wait(map, ticket, &report, &error) == SVX_OK && !report.warning[0] && ticket < last) {
        ticket++;
    }
    PyEval_RestoreThread(thread);
    life_leave(self->life);
    return show_report(ticket, &error, &report);
}

static PyObject *handle_closed(handle *self, void *Py_UNUSED(closure))
{
    return PyBool_FromLong(self->life->closed);
}

static PyMethodDef methods[] = {
    {"call", METHOD(handle_call), METH_FASTCALL, NULL},
    {"adopt", METHOD(handle_adopt), METH_O, NULL},
    {"close", METHOD(handle_close), METH_NOARGS, NULL},
    {"place_on_gpu", METHOD(handle_place_on_gpu), METH_VARARGS, NULL},
    {"pin", METHOD(handle_pin), METH_NOARGS, NULL},
    {"wait", METHOD(handle_wait), METH_FASTCALL, NULL},
    {0},
};

static PyGetSetDef properties[] = {{.name = "closed", .get = (getter)handle_closed}, {0}};

static PyType_Slot slots[] = {
    {Py_tp_new, handle_new},
    {Py_tp_dealloc, handle_dealloc},
    {Py_tp_methods, methods},
    {Py_tp_getset, properties},
    {0},
};

PyType_Spec handle_spec = {"slabvox._native.Handle", sizeof(handle), 0, Py_TPFLAGS_DEFAULT, slots};
