// weft._C: the call path of the torch.compile backend. It uses only Python's stable ABI.
#include "executable.h"

static void close_device(PyObject *capsule) {
  Device *device = PyCapsule_GetPointer(capsule, DEVICE_CAPSULE);
  if (device->runtime) weft_device_destroy(device->runtime);
  PyMem_Free(device);
}

static PyObject *open_device(WEFT_UNUSED PyObject *module, PyObject *args) {
  int gpu;
  WeftDeviceOptions options = {0};
  if (!PyArg_ParseTuple(args, "is", &gpu, &options.blas_library)) return NULL;
  options.id = gpu < 0 ? (DLDevice){kDLCPU, 0} : (DLDevice){kDLCUDA, gpu};
  Device *device = PyMem_Malloc(sizeof *device);
  PyObject *capsule = device ? PyCapsule_New(device, DEVICE_CAPSULE, close_device) : NULL;
  if (!capsule) {
    PyMem_Free(device);
    return PyErr_NoMemory();
  }
  WeftRunError error;
  *device = (Device){torch_allocator(), weft_device_create(&options, &error), options.id};
  if (device->runtime) return capsule;
  Py_DECREF(capsule);
  return PyErr_Format(PyExc_RuntimeError, "%s", error.message);
}

static int populate(PyObject *module) {
  PyObject *type = import_torch() ? NULL : create_executable_type();
  int status = type ? PyModule_AddObjectRef(module, "Executable", type) : -1;
  Py_XDECREF(type);
  return status;
}

static PyMethodDef functions[] = {
    {"open_device", open_device, METH_VARARGS,
     "open_device(gpu, blas_library): a GPU by its number, or the CPU for -1."},
    {0},
};

static PyModuleDef_Slot slots[] = {{Py_mod_exec, populate}, {0}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "weft._C", .m_methods = functions,
                                 .m_slots = slots};

PyMODINIT_FUNC PyInit__C(void);
PyMODINIT_FUNC PyInit__C(void) { return PyModuleDef_Init(&definition); }
