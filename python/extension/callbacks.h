// Where a running program calls Python: for custom ops and for collectives.
// All of it needs the GIL, but for the callbacks themselves, which take it.
#ifndef WEFT_PYTHON_CALLBACKS_H
#define WEFT_PYTHON_CALLBACKS_H

#include "values.h"

#include <weft/runtime/program.h>

// Borrows from the tuple (target, function, operand kinds, result kinds) that describes it.
typedef struct {
  PyObject *function; // takes the operands, and returns a tuple
  const char *operand_kinds, *result_kinds;
  const Device *device;
} PythonOp;

WeftStatus python_op_init(PythonOp *op, PyObject *description, const Device *device,
                          WeftNamedCustomOp *named);

// Borrows from the tuple (name, rank, size, weft.groups.Group) that describes it.
typedef struct {
  WeftCommunicator communicator;
  PyObject *group;
  const Device *device;
  void *nccl_comm;            // PyTorch's, once it has one
  WeftCommunicator *borrowed; // around `nccl_comm`
} PythonGroup;

WeftStatus python_group_init(PythonGroup *group, PyObject *description, const Device *device,
                             WeftNamedGroup *named);
// Accepts a group that is all zeros.
void python_group_finish(PythonGroup *group);

#endif
