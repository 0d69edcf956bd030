// One call of an executable: from a list of inputs to a list of outputs.
#include "executable.h"

// Borrowed from the inputs, or from the constants that follow them.
static PyObject *pooled(const Executable *self, PyObject *inputs, Py_ssize_t position) {
  if (position < self->input_count) return PyList_GetItem(inputs, position);
  return PyTuple_GetItem(self->constants, position - self->input_count);
}

// The outputs, as far as they are inputs or constants.
static PyObject *begin_outputs(const Executable *self, PyObject *inputs) {
  PyObject *outputs = PyList_New(self->outputs.count);
  for (Py_ssize_t i = 0; outputs && i < self->outputs.count; i++) {
    Py_ssize_t source = self->outputs.items[i];
    PyList_SetItem(outputs, i, Py_NewRef(source < 0 ? pooled(self, inputs, ~source) : Py_None));
  }
  return outputs;
}

// Takes the results over. `objects` is room for one each.
static WeftStatus finish_outputs(const Executable *self, const WeftRunValue *results,
                                 PyObject **objects, PyObject *outputs) {
  size_t count = self->signature.result_count;
  bool failed = false;
  for (size_t i = 0; i < count; i++) {
    objects[i] = failed ? NULL : object_from_result(&results[i], (Kind)self->result_kinds[i]);
    if (failed && results[i].kind == WEFT_RUN_TENSOR)
      Py_XDECREF((PyObject *)results[i].tensor.storage);
    failed = !objects[i];
  }
  for (Py_ssize_t i = 0; !failed && i < self->outputs.count; i++) {
    Py_ssize_t source = self->outputs.items[i];
    if (source >= 0) PyList_SetItem(outputs, i, Py_NewRef(objects[source]));
  }
  for (size_t i = 0; i < count; i++) Py_XDECREF(objects[i]);
  return failed ? WEFT_FAILED : WEFT_OK;
}

static PyObject *storage_of(const WeftRunValue *value) {
  return value->kind == WEFT_RUN_TENSOR ? value->tensor.storage : NULL;
}

// Each tensor argument ends up with a reference. Those that have the last one donate it.
static WeftStatus take_arguments(const Executable *self, PyObject *inputs, WeftRunValue *values) {
  Py_ssize_t count = self->arguments.count;
  for (Py_ssize_t i = 0; i < count; i++) {
    PyObject *object = pooled(self, inputs, self->arguments.items[i]);
    WEFT_TRY(
        value_from_object(object, (Kind)self->argument_kinds[i], self->device->id, &values[i]));
  }
  for (Py_ssize_t i = 0; i < count; i++) Py_XINCREF(storage_of(&values[i]));
  PyList_SetSlice(inputs, 0, self->input_count, NULL); // emptying a list cannot fail
  for (Py_ssize_t i = 0; i < count; i++)
    values[i].donated = storage_of(&values[i]) && Py_REFCNT(storage_of(&values[i])) == 1;
  return WEFT_OK;
}

static WeftStatus run_program(const Executable *self, const WeftRun *run) {
  WeftRunError error;
  PyThreadState *thread = PyEval_SaveThread();
  WeftStatus status = weft_program_run(self->program, run, &error);
  PyEval_RestoreThread(thread);
  if (status != WEFT_OK && !PyErr_Occurred()) PyErr_Format(PyExc_RuntimeError, "%s", error.message);
  return status;
}

static WeftStatus run_with_room(const Executable *self, PyObject *inputs, PyObject *outputs,
                                void *stream, void *room) {
  const WeftSignature *signature = &self->signature;
  WeftRunValue *arguments = room, *results = arguments + signature->argument_count;
  int64_t *dims = (int64_t *)(results + signature->result_count);
  PyObject **objects = (PyObject **)(dims + signature->result_dim_count);
  WEFT_TRY(take_arguments(self, inputs, arguments));
  WeftRun run = {.arguments = arguments,
                 .argument_count = signature->argument_count,
                 .results = results,
                 .result_dims = dims,
                 .stream = stream};
  bool failed = run_program(self, &run) || finish_outputs(self, results, objects, outputs);
  for (size_t i = 0; i < signature->argument_count; i++)
    if (!arguments[i].donated) Py_XDECREF(storage_of(&arguments[i]));
  return failed ? WEFT_FAILED : WEFT_OK;
}

static PyObject *call_on_stream(const Executable *self, PyObject *inputs, void *stream) {
  const WeftSignature *signature = &self->signature;
  size_t bytes = (signature->argument_count + signature->result_count) * sizeof(WeftRunValue) +
                 signature->result_dim_count * sizeof(int64_t) +
                 signature->result_count * sizeof(PyObject *);
  void *room = PyMem_Malloc(bytes);
  PyObject *outputs = room ? begin_outputs(self, inputs) : PyErr_NoMemory();
  if (outputs && run_with_room(self, inputs, outputs, stream, room)) Py_CLEAR(outputs);
  PyMem_Free(room);
  return outputs;
}

static void restore_gpu(long gpu) {
  PyObject *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  exchange_gpu(&gpu);
  PyErr_Restore(type, value, traceback);
}

// PyTorch allocates on the current GPU.
static PyObject *call_on_gpu(const Executable *self, PyObject *inputs) {
  DLDevice device = self->device->id;
  long other = device.device_id;
  void *stream;
  if (current_stream(device, &stream) || exchange_gpu(&other)) return NULL;
  PyObject *outputs = call_on_stream(self, inputs, stream);
  if (other != device.device_id) restore_gpu(other);
  return outputs;
}

PyObject *call_executable(PyObject *object, PyObject *args, PyObject *keywords) {
  const Executable *self = (Executable *)object;
  bool is_single = PyTuple_Size(args) == 1 && !(keywords && PyDict_Size(keywords));
  PyObject *inputs = is_single ? PyTuple_GetItem(args, 0) : NULL;
  if (!inputs || !PyList_Check(inputs) || PyList_Size(inputs) != self->input_count)
    return PyErr_Format(PyExc_TypeError, "expected one list of %zd inputs", self->input_count);
  bool is_gpu = self->device->id.device_type == kDLCUDA;
  return is_gpu ? call_on_gpu(self, inputs) : call_on_stream(self, inputs, NULL);
}
