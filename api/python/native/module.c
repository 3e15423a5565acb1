#include "api/python/native/call.h"
#include "api/python/native/handle.h"
#include "api/python/native/view.h"

python_hooks hooks;
PyTypeObject *handle_type, *result_type, *view_type, *call_type;

static PyObject *set_hooks(PyObject *Py_UNUSED(module), PyObject *args)
{
    if (!PyArg_ParseTuple(args, "O!OOOOOOO", &PyTuple_Type, &hooks.error_layout, &hooks.fail,
                          &hooks.convert, &hooks.producer_of, &hooks.closed_error,
                          &hooks.host_array, &hooks.device_array, &hooks.slot_addresses)) {
        return NULL;
    }
    Py_INCREF(args); /* which keeps them all for good */
    return new_none();
}

static PyObject *call_without_handle(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
    return call_begin(NULL, 0);
}

static PyObject *begin_exit(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
    life_begin_exit();
    return new_none();
}

static PyMethodDef functions[] = {
    {"set_hooks", set_hooks, METH_VARARGS, NULL},
    {"call_without_handle", call_without_handle, METH_NOARGS, NULL},
    {"view", METHOD(view_at_address), METH_FASTCALL, NULL},
    {"view_of", METHOD(view_of_member), METH_FASTCALL, NULL},
    {"begin_exit", begin_exit, METH_NOARGS, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "slabvox._native", .m_size = -1,
                                 .m_methods = functions};

static bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type)
{
    *type = (PyTypeObject *)PyType_FromSpec(spec);
    return *type && PyModule_AddType(module, *type) == 0;
}

PyMODINIT_FUNC PyInit__native(void)
{
    if (!life_watch_forks()) {
        return PyErr_NoMemory();
    }
    PyObject *module = PyModule_Create(&definition);
    if (module &&
        !(add_type(module, &handle_spec, &handle_type) &&
          add_type(module, &result_spec, &result_type) &&
          add_type(module, &view_spec, &view_type) && add_type(module, &call_spec, &call_type))) {
        Py_CLEAR(module);
    }
    return module;
}
