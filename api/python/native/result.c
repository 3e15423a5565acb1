#include "api/python/native/result.h"

#include <structmember.h>

static result *pinned_buffers;

/* Another library may still have work queued on it, on streams that are not known here. */
static void release(life *source, const void *pointer, bool is_shared)
{
    const bool follows = is_shared && source->pointer && source->cuda_index >= 0;
    life_enter_anyway(source);
    source->pins -= !pointer;
    PyThreadState *thread = PyEval_SaveThread();
    if (follows) {
        (void)life_order(source, ORDER_FOLLOW, SVX_EVERY_STREAM, NULL);
    }
    source->release(pointer);
    PyEval_RestoreThread(thread);
    life_leave(source);
}

PyObject *result_new(life *source, const void *pointer)
{
    result *self = (result *)PyType_GenericAlloc(result_type, 0);
    source->pins += !pointer;
    if (!self) {
        release(source, pointer, false);
        return NULL;
    }
    source->references++;
    self->source = source;
    self->pointer = pointer;
    self->process = life_process();
    return (PyObject *)self;
}

static void result_dealloc(result *self)
{
    if (self->pinned_link) {
        *self->pinned_link = self->next_pinned;
        if (self->next_pinned) {
            self->next_pinned->pinned_link = self->pinned_link;
        }
    }
    /* A forked child leaves its parent's results alone: their source may be locked for good. */
    if (self->process == life_process() && Py_IsInitialized()) {
        release(self->source, self->pointer, self->is_shared);
    }
    if (self->weak_references) {
        PyObject_ClearWeakRefs((PyObject *)self);
    }
    life_unref(self->source);
    object_free(self);
}

static PyObject *result_note_pinned(result *self, PyObject *Py_UNUSED(none))
{
    if (self->source->cuda_index >= 0 && !self->pinned_link) {
        self->is_shared = true;
        self->next_pinned = pinned_buffers;
        if (pinned_buffers) {
            pinned_buffers->pinned_link = &self->next_pinned;
        }
        self->pinned_link = &pinned_buffers;
        pinned_buffers = self;
    }
    return new_none();
}

bool address_is_pinned(const void *address)
{
    for (const result *item = pinned_buffers; item; item = item->next_pinned) {
        const svx_buffer *buffer = item->pointer;
        if ((uintptr_t)address - (uintptr_t)buffer->data < buffer->bytes) {
            return true;
        }
    }
    return false;
}

static PyMethodDef methods[] = {{"note_pinned", METHOD(result_note_pinned), METH_NOARGS, NULL},
                                {0}};

static PyMemberDef members[] = {
    {"__weaklistoffset__", T_PYSSIZET, offsetof(result, weak_references), READONLY, NULL}, {0}};

static PyType_Slot slots[] = {
    {Py_tp_dealloc, result_dealloc}, {Py_tp_methods, methods}, {Py_tp_members, members}, {0}};

PyType_Spec result_spec = {"slabvox._native.Result", sizeof(result), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
