// Creates, describes and destroys executables. call.c runs them.
#include "executable.h"

#include <stdlib.h>
#include <string.h>

static void *zeroed_array(Py_ssize_t count, size_t size) {
  void *items = PyMem_Calloc((size_t)count, size);
  return items ? items : PyErr_NoMemory();
}

static WeftStatus read_positions(PyObject *tuple, Positions *positions) {
  positions->count = PyTuple_Size(tuple);
  if (!(positions->items = zeroed_array(positions->count, sizeof(Py_ssize_t)))) return WEFT_FAILED;
  for (Py_ssize_t i = 0; i < positions->count; i++)
    positions->items[i] = PyLong_AsSsize_t(PyTuple_GetItem(tuple, i));
  return PyErr_Occurred() ? WEFT_FAILED : WEFT_OK;
}

// The caller frees `load->custom_ops`.
static WeftStatus read_ops(Executable *self, PyObject *tuple, WeftLoadOptions *load) {
  Py_ssize_t count = PyTuple_Size(tuple);
  WeftNamedCustomOp *named = zeroed_array(count, sizeof *named);
  load->custom_ops = named;
  load->custom_op_count = (size_t)count;
  if (!named || !(self->ops = zeroed_array(count, sizeof(PythonOp)))) return WEFT_FAILED;
  for (Py_ssize_t i = 0; i < count; i++)
    WEFT_TRY(python_op_init(&self->ops[i], PyTuple_GetItem(tuple, i), self->device, &named[i]));
  return WEFT_OK;
}

// The caller frees `load->groups`.
static WeftStatus read_groups(Executable *self, PyObject *tuple, WeftLoadOptions *load) {
  Py_ssize_t count = PyTuple_Size(tuple);
  WeftNamedGroup *named = zeroed_array(count, sizeof *named);
  load->groups = named;
  load->group_count = (size_t)count;
  if (!named || !(self->groups = zeroed_array(count, sizeof(PythonGroup)))) return WEFT_FAILED;
  self->group_count = count;
  for (Py_ssize_t i = 0; i < count; i++) {
    PyObject *description = PyTuple_GetItem(tuple, i);
    WEFT_TRY(python_group_init(&self->groups[i], description, self->device, &named[i]));
  }
  return WEFT_OK;
}

static WeftStatus compile(Executable *self, const char *text, const WeftCompileOptions *options) {
  char *errors = NULL;
  PyThreadState *thread = PyEval_SaveThread();
  self->compiled = weft_compile_text((WeftString){text, strlen(text)}, "<graph>", options, &errors);
  PyEval_RestoreThread(thread);
  if (!self->compiled) {
    errors ? PyErr_Format(PyExc_RuntimeError, "%s", errors) : PyErr_NoMemory();
    free(errors);
    return WEFT_FAILED;
  }
  self->program = weft_executable_program(self->compiled);
  self->signature = weft_program_signature(self->program);
  return WEFT_OK;
}

static WeftStatus initialize(Executable *self, PyObject *args, PyObject *keywords) {
  static char *const names[] = {"text",      "device",      "custom_ops",     "groups",
                                "constants", "arguments",   "argument_kinds", "result_kinds",
                                "outputs",   "input_count", "pass_options",   "dump_dir",
                                "cache_dir", "spmd",        "cuda_graphs",    NULL};
  const char *text;
  PyObject *device, *ops, *groups, *arguments, *outputs;
  int spmd, cuda_graphs;
  WeftCompileOptions options = {0};
  PyTypeObject *tuple = &PyTuple_Type;
  if (!PyArg_ParseTupleAndKeywords(
          args, keywords, "$sOO!O!O!O!ssO!nszzpp", (char **)names, &text, &device, tuple, &ops,
          tuple, &groups, tuple, &self->constants, tuple, &arguments, &self->argument_kinds,
          &self->result_kinds, tuple, &outputs, &self->input_count, &options.pipeline.pass_options,
          &options.pipeline.dump_dir, &options.cache_dir, &spmd, &cuda_graphs))
    return WEFT_FAILED;
  if (!(self->keywords = PyDict_Copy(keywords))) return WEFT_FAILED;
  if (!(self->device = PyCapsule_GetPointer(device, DEVICE_CAPSULE))) return WEFT_FAILED;
  WEFT_TRY(read_positions(arguments, &self->arguments));
  WEFT_TRY(read_positions(outputs, &self->outputs));
  options.pipeline.spmd = spmd;
  options.load.device = self->device->runtime;
  options.load.allocator = &self->device->allocator;
  options.load.no_graphs = !cuda_graphs;
  bool failed = read_ops(self, ops, &options.load) || read_groups(self, groups, &options.load) ||
                compile(self, text, &options);
  PyMem_Free((void *)options.load.custom_ops);
  PyMem_Free((void *)options.load.groups);
  return failed ? WEFT_FAILED : WEFT_OK;
}

static PyObject *create(PyTypeObject *type, PyObject *args, PyObject *keywords) {
  PyObject *self = PyType_GenericAlloc(type, 0);
  if (self && initialize((Executable *)self, args, keywords)) Py_CLEAR(self);
  return self;
}

static void destroy(PyObject *object) {
  Executable *self = (Executable *)object;
  weft_executable_destroy(self->compiled);
  for (Py_ssize_t i = 0; i < self->group_count; i++) python_group_finish(&self->groups[i]);
  PyMem_Free(self->groups);
  PyMem_Free(self->ops);
  PyMem_Free(self->arguments.items);
  PyMem_Free(self->outputs.items);
  Py_XDECREF(self->keywords);
  PyTypeObject *type = Py_TYPE(object);
  PyObject_Free(object);
  Py_DECREF((PyObject *)type);
}

static PyObject *summarize(PyObject *self, WEFT_UNUSED PyObject *none) {
  const WeftSummary *summary = weft_executable_summary(((Executable *)self)->compiled);
  PyObject *steps = PyList_New((Py_ssize_t)summary->steps.count);
  for (size_t i = 0; steps && i < summary->steps.count; i++) {
    const WeftStepSummary *step = &summary->steps.items[i];
    PyObject *item =
        Py_BuildValue("sss", weft_step_kind_name(step->kind), step->name, step->location);
    if (item)
      PyList_SetItem(steps, (Py_ssize_t)i, item);
    else
      Py_CLEAR(steps);
  }
  return Py_BuildValue("Nns", steps, (Py_ssize_t)summary->kernels_compiled, summary->text);
}

static PyObject *writes(PyObject *object, PyObject *input) {
  const Executable *self = (Executable *)object;
  Py_ssize_t position = PyLong_AsSsize_t(input), i = 0;
  if (PyErr_Occurred()) return NULL;
  while (i < self->arguments.count && self->arguments.items[i] != position) i++;
  return PyBool_FromLong(i < self->arguments.count &&
                         weft_program_writes_argument(self->program, (size_t)i));
}

PyObject *create_executable_type(void) {
  static const PyMethodDef methods[] = {
      {"summary", summarize, METH_NOARGS, "The steps, the count of kernels compiled, and a text."},
      {"writes", writes, METH_O, "Whether a call may write to the input at this position."},
      {0},
  };
  PyType_Slot slots[] = {
      {Py_tp_new, create},
      {Py_tp_dealloc, destroy},
      {Py_tp_call, call_executable},
      {Py_tp_methods, (void *)methods},
      {Py_tp_doc, "A compiled graph. Call it with one list of inputs, which it empties."},
      {0},
  };
  PyType_Spec spec = {"weft._C.Executable", sizeof(Executable), 0, Py_TPFLAGS_DEFAULT, slots};
  return PyType_FromSpec(&spec);
}
