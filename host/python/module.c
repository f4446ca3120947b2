#include "native.h"

PyObject *raise_status(enum upend_status status, const struct upend_error *err)
{
    PyObject *errors = PyImport_ImportModule("upend._errors");
    if (errors)
        Py_XDECREF(PyObject_CallMethod(errors, "raise_status", "iy", (int)status, err->message));
    Py_XDECREF(errors);
    return NULL;
}

int convert_string(PyObject *object, void *string)
{
    *(char **)string = NULL;
    return object == Py_None || PyBytes_AsStringAndSize(object, string, NULL) == 0;
}

int convert_strings(PyObject *object, void *strings)
{
    const Py_ssize_t count = PyTuple_Size(object);
    if (count < 0)
        return 0;
    char **items = (char **)PyMem_Calloc((size_t)count, sizeof *items);
    if (!items)
        return PyErr_NoMemory() != NULL;
    *(struct upend_strings *)strings = (struct upend_strings){(const char *const *)items, (size_t)count};
    for (Py_ssize_t i = 0; i < count; i++)
        if (PyBytes_AsStringAndSize(PyTuple_GetItem(object, i), &items[i], NULL) != 0)
            return 0;
    return 1;
}

void strings_free(struct upend_strings strings)
{
    PyMem_Free((void *)strings.items);
}

int convert_input(PyObject *object, void *result)
{
    struct upend_input *input = result;
    int hidden, follow, separate, strict;
    if (!PyArg_ParseTuple(object, "O&O&O&O&O&O&O&O&pppp", convert_strings, &input->paths, convert_strings,
                          &input->include, convert_strings, &input->exclude, convert_strings,
                          &input->text_fields, convert_string, &input->id_field, convert_string,
                          &input->format, convert_string, &input->encoding, convert_string, &input->root,
                          &hidden, &follow, &separate, &strict))
        return 0;
    input->hidden = hidden;
    input->follow = follow;
    input->separate_invalid_bytes = separate;
    input->strict = strict;
    return 1;
}

void input_free(const struct upend_input *input)
{
    strings_free(input->paths);
    strings_free(input->include);
    strings_free(input->exclude);
    strings_free(input->text_fields);
}

#define METHOD(name)                                                                                         \
    {                                                                                                        \
#name, native_##name, METH_VARARGS, NULL                                                             \
    }

static PyMethodDef methods[] = {
    METHOD(build),        METHOD(add),        METHOD(delete),        METHOD(merge), METHOD(files),
    METHOD(takes_column), METHOD(table_kind), METHOD(limit_threads), METHOD(open),  METHOD(stats),
    METHOD(show),         METHOD(verify),     METHOD(search),        METHOD(count), METHOD(search_many),
    METHOD(postings),     METHOD(lengths),    METHOD(matrix),        METHOD(ids),   METHOD(next_row),
    METHOD(terms),        METHOD(devices),    METHOD(check_output),  {0},
};

PyMODINIT_FUNC PyInit__native(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "upend._native", .m_size = -1,
                                     .m_methods = methods};
    PyObject *module = PyModule_Create(&definition);
    if (module &&
        (PyModule_AddStringConstant(module, "VERSION", upend_version()) != 0 ||
         PyModule_AddStringMacro(module, UPEND_MESSAGE_TABLE) != 0 ||
         PyModule_AddStringMacro(module, UPEND_MESSAGE_RUNS_KEPT) != 0 || !search_add_types(module)))
        Py_CLEAR(module);
    return module;
}
