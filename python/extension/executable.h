// weft._C.Executable: a compiled graph. weft.translator.Translation describes most of its fields.
#ifndef WEFT_PYTHON_EXECUTABLE_H
#define WEFT_PYTHON_EXECUTABLE_H

#include "callbacks.h"

#include <weft/compiler.h>

typedef struct {
  Py_ssize_t *items;
  Py_ssize_t count;
} Positions;

typedef struct {
  PyObject ob_base;
  PyObject *keywords; // of the constructor; what follows borrows from them
  Device *device;
  PyObject *constants;
  Py_ssize_t input_count;
  Positions arguments, outputs;
  const char *argument_kinds, *result_kinds;
  PythonOp *ops;
  PythonGroup *groups;
  Py_ssize_t group_count;
  WeftExecutable *compiled;
  WeftProgram *program;
  WeftSignature signature;
} Executable;

#define DEVICE_CAPSULE "weft.device"

PyObject *create_executable_type(void);
// Takes one list of inputs, which it empties so that the run can free them early.
PyObject *call_executable(PyObject *object, PyObject *args, PyObject *keywords);

#endif
