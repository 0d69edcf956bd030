// The ops of nd on memrefs, and those that ask about an array.
#include "machine.h"

static void run_dim(Machine *m, const WeftOp *op) {
  give_scalar(m, op, (Scalar){array_operand(m, op, 0)->sizes[weft_op_int(op, WEFT_DIM_AXIS)]});
}

static void run_stride(Machine *m, const WeftOp *op) {
  give_scalar(m, op, (Scalar){array_operand(m, op, 0)->strides[weft_op_int(op, WEFT_DIM_AXIS)]});
}

static void run_item(Machine *m, const WeftOp *op) {
  give_scalar(m, op, array_item(m, array_operand(m, op, 0)));
}

static void run_alloc(Machine *m, const WeftOp *op) {
  give_array(m, op,
             array_create_poisoned(m, weft_op_result_type(op, 0)->element,
                                   list_indices(m, op, WEFT_ND_SIZES),
                                   list_indices(m, op, WEFT_ND_STRIDES)));
}

static void run_view(Machine *m, const WeftOp *op) {
  int64_t offset = list_indices(m, op, WEFT_VIEW_OFFSET).items[0];
  give_array(m, op,
             array_restride(m, array_operand(m, op, 0), weft_op_result_type(op, 0)->element, offset,
                            list_indices(m, op, WEFT_ND_SIZES),
                            list_indices(m, op, WEFT_ND_STRIDES)));
}

static void run_copy(Machine *m, const WeftOp *op) {
  give_array(m, op,
             array_clone(m, array_operand(m, op, 0), list_indices(m, op, WEFT_COPY_STRIDES)));
}

static void run_read(Machine *m, const WeftOp *op) {
  give_array(m, op, array_clone(m, array_operand(m, op, 0), (WeftInts){0}));
}

static void run_write(Machine *m, const WeftOp *op) {
  array_copy(m, array_operand(m, op, WEFT_WRITE_TO), array_operand(m, op, WEFT_WRITE_VALUE));
}

static void run_constant(Machine *m, const WeftOp *op) {
  Array *array =
      array_clone(m, constant_array(m, weft_op_attr(op, WEFT_CONSTANT_DATA)), (WeftInts){0});
  array->is_read_only = true;
  give_array(m, op, array);
}

static void run_release(Machine *m, const WeftOp *op) {
  Value value = value_of(m, weft_op_operand(op, 0));
  value.is_released = true;
  bind_value(m, weft_op_operand(op, 0), value);
}

const Handler memory_handlers[] = {
    {&weft_nd_dim_op, run_dim},         {&weft_nd_stride_op, run_stride},
    {&weft_nd_item_op, run_item},       {&weft_nd_alloc_op, run_alloc},
    {&weft_nd_view_op, run_view},       {&weft_nd_to_memref_op, run_copy},
    {&weft_nd_clone_op, run_copy},      {&weft_nd_read_op, run_read},
    {&weft_nd_write_op, run_write},     {&weft_nd_constant_op, run_constant},
    {&weft_nd_release_op, run_release}, {0},
};
