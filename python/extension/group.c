// A PyTorch process group as a communicator. Collectives go straight to the group's NCCL
// communicator if it has one, and otherwise through weft.groups.
#include "callbacks.h"

static PyObject *count_tuple(const int64_t *counts, int size) {
  return tuple_from_ints(counts, counts ? size : 0);
}

// The fields of weft.groups.Transfer.
static PyObject *transfer_tuple(const WeftTransfer *transfer, int size) {
  PyObject *input = object_from_tensor(&transfer->input, KIND_TENSOR);
  PyObject *output = input ? object_from_tensor(&transfer->output, KIND_TENSOR) : NULL;
  return Py_BuildValue("ssNNiNN", weft_transfer_kind_name(transfer->kind),
                       weft_combiner_name(transfer->combiner), input, output, transfer->peer,
                       count_tuple(transfer->send_counts, size),
                       count_tuple(transfer->recv_counts, size));
}

// A run that is failing waits too, and its exception takes precedence.
static WeftStatus wait_in_python(void *state, WEFT_UNUSED void *stream, WeftRunError *error) {
  PyGILState_STATE gil = PyGILState_Ensure();
  PyObject *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  PyObject *none = PyObject_CallNoArgs(state);
  WeftStatus status = none ? WEFT_OK : fail_with_exception(error);
  Py_XDECREF(none);
  Py_DECREF((PyObject *)state);
  if (type) PyErr_Restore(type, value, traceback);
  PyGILState_Release(gil);
  return status;
}

static WeftStatus start_in_python(PythonGroup *group, const WeftTransfer *transfers, size_t count,
                                  WeftFuture *future, WeftRunError *error) {
  PyObject *list = PyList_New((Py_ssize_t)count);
  for (size_t i = 0; list && i < count; i++) {
    PyObject *transfer = transfer_tuple(&transfers[i], group->communicator.size);
    if (transfer)
      PyList_SetItem(list, (Py_ssize_t)i, transfer);
    else
      Py_CLEAR(list);
  }
  PyObject *wait = list ? PyObject_CallMethod(group->group, "start", "N", list) : NULL;
  if (!wait) return fail_with_exception(error);
  *future = (WeftFuture){.wait = wait_in_python, .state = wait};
  return WEFT_OK;
}

// Asked before each start, since PyTorch may have created or destroyed its communicator.
static WeftStatus borrow_nccl(PythonGroup *group, WeftRunError *error) {
  PyObject *address = PyObject_CallMethod(group->group, "nccl_communicator", NULL);
  void *nccl_comm = address ? PyLong_AsVoidPtr(address) : NULL;
  Py_XDECREF(address);
  if (PyErr_Occurred()) return fail_with_exception(error);
  if (nccl_comm == group->nccl_comm) return WEFT_OK;
  python_group_finish(group);
  if (!nccl_comm) return WEFT_OK;
  WeftNcclOptions options = {0};
  group->borrowed =
      weft_nccl_communicator_borrow(group->device->runtime, &options, nccl_comm, error);
  if (!group->borrowed) return WEFT_FAILED;
  group->nccl_comm = nccl_comm;
  return WEFT_OK;
}

static WeftStatus start(WeftCommunicator *self, const WeftTransfer *transfers, size_t count,
                        const char *label, void *stream, WeftFuture *future, WeftRunError *error) {
  PythonGroup *group = (PythonGroup *)self;
  PyGILState_STATE gil = PyGILState_Ensure();
  WeftStatus status =
      group->device->id.device_type == kDLCUDA ? borrow_nccl(group, error) : WEFT_OK;
  WeftCommunicator *nccl = group->borrowed;
  if (status == WEFT_OK && !nccl) status = start_in_python(group, transfers, count, future, error);
  PyGILState_Release(gil);
  if (status != WEFT_OK || !nccl) return status;
  return nccl->start(nccl, transfers, count, label, stream, future, error);
}

WeftStatus python_group_init(PythonGroup *group, PyObject *description, const Device *device,
                             WeftNamedGroup *named) {
  *group = (PythonGroup){.communicator.start = start, .device = device};
  named->communicator = &group->communicator;
  bool parsed = PyArg_ParseTuple(description, "siiO", &named->name, &group->communicator.rank,
                                 &group->communicator.size, &group->group);
  return parsed ? WEFT_OK : WEFT_FAILED;
}

void python_group_finish(PythonGroup *group) {
  if (group->borrowed) weft_communicator_destroy(group->borrowed);
  group->borrowed = NULL;
  group->nccl_comm = NULL;
}
