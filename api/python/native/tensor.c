#include "api/python/native/tensor.h"

#include "api/python/native/dlpack.h"
#include "api/python/native/view.h"

/* The items of a Producer. */
enum { PRODUCER_EXCHANGE, PRODUCER_EXPORT, PRODUCER_STREAM };

static PyObject *producers; /* by type */

static void add_stream(stream_set *set, void *stream)
{
    for (int i = 0; i < set->count; i++) {
        if (set->streams[i] == stream) {
            return;
        }
    }
    set->streams[set->count++] = stream;
}

static char kind_of_format(const char *format)
{
    format += *format == '@' || *format == '=' || *format == (PY_LITTLE_ENDIAN ? '<' : '>');
    static const char formats[] = "BHILQbhilqefd?";
    static const char kinds[] = "uuuuuiiiiifffb";
    const char *found = format[0] && !format[1] ? strchr(formats, *format) : NULL;
    return (char)(found ? kinds[found - formats] : '?');
}

static bool read_buffer(PyObject *object, tensor *array, tensor_hold *hold)
{
    Py_buffer *buffer = &hold->buffer;
    if (!PyObject_CheckBuffer(object) || PyObject_GetBuffer(object, buffer, PyBUF_RECORDS_RO) < 0) {
        PyErr_Clear(); /* conversion says what is wrong */
        return true;
    }
    if (buffer->ndim > MAX_AXES) {
        return true;
    }
    array->data = buffer->buf;
    array->kind = kind_of_format(buffer->format ? buffer->format : "B");
    array->item_bytes = (int)buffer->itemsize;
    array->axes = buffer->ndim;
    array->is_writable = !buffer->readonly;
    int64_t packed = buffer->itemsize;
    for (int axis = buffer->ndim; axis-- > 0; packed *= buffer->shape[axis]) {
        array->shape[axis] = buffer->shape[axis];
        array->strides[axis] = buffer->strides ? buffer->strides[axis] : packed;
    }
    return true;
}

static bool read_dl_tensor(const dl_tensor *given, tensor *array)
{
    const int32_t device = given->device_type;
    if (device != DL_CPU && device != DL_CUDA && device != DL_CUDA_HOST) {
        PyErr_Format(PyExc_TypeError,
                     "an array is on DLPack's device type %d, but must be in host memory or in "
                     "CUDA memory that is not managed",
                     device);
        return false;
    }
    if (given->axes > MAX_AXES || given->lanes != 1 || given->code >= strlen(DL_KINDS)) {
        return true;
    }
    array->data = given->data ? (char *)given->data + given->byte_offset : NULL;
    array->kind = DL_KINDS[given->code];
    array->item_bytes = given->bits / 8;
    array->axes = given->axes;
    array->cuda_index = device == DL_CUDA ? given->device_index : -1;
    int64_t packed = 1;
    for (int axis = given->axes; axis-- > 0; packed *= given->shape[axis]) {
        array->shape[axis] = given->shape[axis];
        array->strides[axis] = (given->strides ? given->strides[axis] : packed) * array->item_bytes;
    }
    return true;
}

static bool read_exchanged(PyObject *object, const dl_exchange *exchange, tensor *array,
                           stream_set *streams)
{
    dl_tensor given;
    if (exchange->describe(object, &given) != 0 || !read_dl_tensor(&given, array)) {
        return false;
    }
    array->is_writable = true;
    if (array->cuda_index >= 0) {
        void *stream = NULL;
        if (exchange->current_stream(DL_CUDA, array->cuda_index, &stream) != 0) {
            return false;
        }
        add_stream(streams, stream);
    }
    return true;
}

static bool ask_for_stream(PyObject *producer, int cuda_index, stream_set *streams)
{
    PyObject *ask = PyTuple_GetItem(producer, PRODUCER_STREAM);
    if (ask == Py_None) { /* its export has made the default stream wait */
        streams->is_partial = true;
        add_stream(streams, NULL);
    } else if (streams->last_asked != producer) {
        void *stream;
        PyObject *answer = PyObject_CallFunction(ask, "i", cuda_index);
        const bool parsed = answer && parse_address(answer, (void *)&stream);
        Py_XDECREF(answer);
        if (!parsed) {
            return false;
        }
        streams->last_asked = producer;
        add_stream(streams, stream);
    }
    return true;
}

bool tensor_add_axes(tensor *array, PyObject *lengths)
{
    const Py_ssize_t count = PyTuple_Size(lengths);
    if (array->axes + count > MAX_AXES) {
        PyErr_Format(PyExc_ValueError, "an array can have at most %d axes", MAX_AXES);
        return false;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        array->shape[array->axes++] = PyLong_AsLongLong(PyTuple_GetItem(lengths, i));
    }
    return !PyErr_Occurred();
}

static bool read_attributes(PyObject *given, tensor *array)
{
    enum { ADDRESS, CUDA_INDEX, KIND, ITEM_BYTES, SHAPE, STRIDES };
    array->axes = 0;
    if (!parse_address(PyTuple_GetItem(given, ADDRESS), (void *)&array->data) ||
        !tensor_add_axes(array, PyTuple_GetItem(given, SHAPE))) {
        return false;
    }
    for (int axis = 0; axis < array->axes; axis++) {
        array->strides[axis] = item_as_long(PyTuple_GetItem(given, STRIDES), axis);
    }
    array->cuda_index = (int)item_as_long(given, CUDA_INDEX);
    array->kind = (char)PyUnicode_ReadChar(PyTuple_GetItem(given, KIND), 0);
    array->item_bytes = (int)item_as_long(given, ITEM_BYTES);
    array->is_writable = true;
    return !PyErr_Occurred();
}

/* The capsule is held but not consumed, so its own destructor ends the loan. */
static bool read_capsule(PyObject *capsule, PyObject *producer, tensor *array)
{
    const dl_tensor *given;
    if (PyCapsule_IsValid(capsule, DL_VERSIONED_CAPSULE)) {
        const dl_versioned *managed = PyCapsule_GetPointer(capsule, DL_VERSIONED_CAPSULE);
        if (managed->major != DL_MAJOR) {
            PyErr_Format(PyExc_TypeError, "an array has DLPack version %u", managed->major);
            return false;
        }
        given = &managed->tensor;
        array->is_writable = !(managed->flags & (DL_READ_ONLY | DL_IS_COPY));
    } else {
        given = PyCapsule_GetPointer(capsule, DL_CAPSULE);
        /* This form cannot say. The libraries that tell their stream have no read-only arrays. */
        array->is_writable = PyTuple_GetItem(producer, PRODUCER_STREAM) != Py_None;
    }
    return given && read_dl_tensor(given, array);
}

static bool read_exported(PyObject *object, PyObject *producer, tensor *array, tensor_hold *hold,
                          stream_set *streams)
{
    PyObject *export = PyTuple_GetItem(producer, PRODUCER_EXPORT);
    PyObject *exported = PyObject_CallFunctionObjArgs(export, object, NULL);
    if (!exported) {
        return false;
    }
    bool is_read;
    if (PyTuple_Check(exported)) {
        is_read = read_attributes(exported, array);
        Py_DECREF(exported);
    } else {
        Py_DECREF(hold->object);
        hold->object = exported;
        is_read = read_capsule(exported, producer, array);
    }
    return is_read &&
           (array->cuda_index < 0 || ask_for_stream(producer, array->cuda_index, streams));
}

/* A borrowed Producer, or None for the buffer protocol. */
static PyObject *producer_of(PyObject *object)
{
    PyObject *type = (PyObject *)Py_TYPE(object);
    if (!producers && !(producers = PyDict_New())) {
        return NULL;
    }
    PyObject *producer = PyDict_GetItem(producers, type);
    if (!producer) {
        PyObject *found = PyObject_CallFunctionObjArgs(hooks.producer_of, type, NULL);
        const bool stored =
            found && (PyDict_GetItem(producers, type) || !PyDict_SetItem(producers, type, found));
        Py_XDECREF(found);
        producer = stored ? PyDict_GetItem(producers, type) : NULL;
    }
    return producer;
}

static const dl_exchange *exchange_of(PyObject *producer)
{
    PyObject *capsule = PyTuple_GetItem(producer, PRODUCER_EXCHANGE);
    const dl_exchange *exchange = PyCapsule_IsValid(capsule, DL_EXCHANGE_CAPSULE)
                                      ? PyCapsule_GetPointer(capsule, DL_EXCHANGE_CAPSULE)
                                      : NULL;
    while (exchange && exchange->major != DL_MAJOR) {
        exchange = exchange->older;
    }
    return exchange && exchange->describe ? exchange : NULL;
}

bool tensor_read(PyObject *object, tensor *array, tensor_hold *hold, stream_set *streams)
{
    array->kind = '?';
    array->cuda_index = -1;
    *hold = (tensor_hold){.object = Py_NewRef(object)};
    PyObject *producer = producer_of(object);
    if (!producer) {
        return false;
    }
    if (producer != Py_None) {
        const dl_exchange *exchange = exchange_of(producer);
        return exchange ? read_exchanged(object, exchange, array, streams)
                        : read_exported(object, producer, array, hold, streams);
    }
    if (!PyObject_TypeCheck(object, view_type)) {
        return read_buffer(object, array, hold);
    }
    const view *own = (const view *)object;
    *array = own->array;
    if (array->cuda_index >= 0 && own->owner->source->pointer) {
        add_stream(streams, own->owner->source->stream);
        hold->stream_owner = own->owner->source;
        hold->stream_owner->pins++;
    }
    return true;
}

void tensor_hold_clear(tensor_hold *hold)
{
    if (hold->buffer.obj) {
        PyBuffer_Release(&hold->buffer);
    }
    if (hold->stream_owner) {
        life_unpin(hold->stream_owner);
    }
    Py_CLEAR(hold->object);
}

PyObject *tuple_of(const int64_t *numbers, int count)
{
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *number = PyLong_FromLongLong(numbers[i]);
        if (!number || PyTuple_SetItem(tuple, i, number) < 0) {
            Py_CLEAR(tuple);
        }
    }
    return tuple;
}
