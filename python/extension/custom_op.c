#include "callbacks.h"

static PyObject *operand_tuple(const PythonOp *op, const WeftCustomCall *call) {
  PyObject *operands = PyTuple_New((Py_ssize_t)call->operand_count);
  for (size_t i = 0; operands && i < call->operand_count; i++) {
    PyObject *operand = object_from_value(&call->operands[i], (Kind)op->operand_kinds[i]);
    if (operand)
      PyTuple_SetItem(operands, (Py_ssize_t)i, operand);
    else
      Py_CLEAR(operands);
  }
  return operands;
}

static WeftStatus adopt_results(const PythonOp *op, const WeftCustomCall *call, PyObject *results) {
  for (size_t i = 0; i < call->result_count; i++) {
    PyObject *result = PyTuple_GetItem(results, (Py_ssize_t)i);
    if (!result) return WEFT_FAILED;
    WEFT_TRY(adopt_result(result, (Kind)op->result_kinds[i], op->device->id, &call->results[i]));
  }
  return WEFT_OK;
}

// PyTorch works on the current stream, which is that of the run.
static WeftStatus call_python(void *state, const WeftCustomCall *call) {
  const PythonOp *op = state;
  PyGILState_STATE gil = PyGILState_Ensure();
  PyObject *operands = operand_tuple(op, call);
  PyObject *results = operands ? PyObject_CallObject(op->function, operands) : NULL;
  WeftStatus status = results ? adopt_results(op, call, results) : WEFT_FAILED;
  Py_XDECREF(results);
  Py_XDECREF(operands);
  PyGILState_Release(gil);
  return status == WEFT_OK ? WEFT_OK : fail_with_exception(call->error);
}

WeftStatus python_op_init(PythonOp *op, PyObject *description, const Device *device,
                          WeftNamedCustomOp *named) {
  op->device = device;
  named->op = (WeftCustomOp){.call = call_python, .state = op};
  bool parsed = PyArg_ParseTuple(description, "sOss", &named->name, &op->function,
                                 &op->operand_kinds, &op->result_kinds);
  return parsed ? WEFT_OK : WEFT_FAILED;
}
