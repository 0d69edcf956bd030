#include "faults.h"

#include <weft/dialect/coll.h>
#include <weft/dialect/nd.h>

// The call mutates the memref that its base was read from.
static void drop_clone(WeftOp *op) {
  if (!weft_op_is(op, &weft_nd_clone_op)) return;
  WeftOp *read = weft_value_defined_by(weft_op_operand(op, 0), &weft_nd_read_op);
  if (!read || weft_op_operand_type(read, 0) != weft_op_result_type(op, 0)) return;
  weft_value_replace_uses(weft_op_result(op, 0), weft_op_operand(read, 0));
  weft_op_erase(op);
}

// A later allocation gets the buffer that a collective is still reading.
static void reuse_before_wait(WeftOp *op) {
  if (!weft_coll_is_start(op)) return;
  WeftValue *held = weft_op_operand(op, 0);
  if (!weft_value_defined_by(held, &weft_nd_alloc_op)) return;
  for (WeftOp *later = op->next; later && !weft_op_is(later, &weft_coll_wait_tensor_op);
       later = later->next)
    if (weft_op_is(later, &weft_nd_alloc_op) && weft_op_result_type(later, 0) == held->type)
      weft_value_replace_uses(weft_op_result(later, 0), held);
}

static const Fault faults[] = {
    {"dropped-clone", "canonicalize-auto-functionalized", drop_clone},
    {"dropped-edge", "fuse", weft_op_drop_edges},
    {"early-reuse", "bufferize", reuse_before_wait},
};

const Fault *fault_named(const char *name) {
  for (size_t i = 0; i < WEFT_COUNT(faults); i++)
    if (strcmp(faults[i].name, name) == 0) return &faults[i];
  return NULL;
}
