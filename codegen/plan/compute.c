// Kernel launches and matrix products.
#include "plan/emitter.h"
#include "llvm/gpu.h"

#include <weft/dialect/kernel.h>
#include <weft/dialect/nd.h>

typedef struct {
  WeftPlanKernel id;
  WEFT_ARRAY(const char *) messages; // of its kernel.report ops
} Launchable;

static const Launchable *declare_kernel(Emitter *e, const WeftOp *func) {
  void **slot = weft_map_slot(&e->launched, func);
  if (*slot) return *slot;
  Launchable *kernel = *slot = WEFT_NEW(e->scratch, Launchable);
  *kernel = (Launchable){weft_plan_kernel(e->plan, weft_symbol_name(func)), {e->scratch}};
  WEFT_FOR_NESTED_OPS (op, func)
    if (weft_op_is(op, &weft_kernel_report_op))
      WEFT_PUSH(&kernel->messages, weft_op_attr(op, WEFT_REPORT_MESSAGE)->string.data);
  WEFT_PUSH(&e->kernels, (PlannedKernel){func, kernel->id});
  return kernel;
}

static WeftPlace argument_place(const Emitter *e, const WeftValue *value) {
  return weft_type_is_memref(value->type) ? tensor_of(e, value)->place
                                          : (WeftPlace){.offset = reg_of(e, value)};
}

static void note_launch(Emitter *e, const WeftOp *op, const WeftOp *func) {
  if (weft_op_attr(func, WEFT_KERNEL_LAZY)) return;
  const WeftAttr *reason = weft_op_find_attr(op, "weft.copy");
  if (reason && reason->kind == WEFT_ATTR_STRING)
    note_step(e, WEFT_STEP_COPY, reason->string.data);
  else
    note_step(e, WEFT_STEP_KERNEL, weft_symbol_name(func));
}

WeftStatus emit_launch(Emitter *e, const WeftOp *op) {
  const WeftOp *func = weft_symbol_lookup(op, weft_op_attr(op, WEFT_LAUNCH_KERNEL));
  const Launchable *kernel = declare_kernel(e, func);
  WEFT_ARRAY(WeftPlace) args = {e->scratch};
  for (size_t i = WEFT_LAUNCH_READS; i < op->num_operands; i++)
    WEFT_PUSH(&args, argument_place(e, weft_op_operand(op, i)));
  if (kernel->messages.count) {
    WeftReg word = weft_plan_error_word(e->plan, kernel->messages.items, kernel->messages.count);
    WEFT_PUSH(&args, (WeftPlace){.offset = word});
  }
  WeftPlanLaunch launch = {
      .kernel = kernel->id,
      .args = args.items,
      .arg_count = args.count,
      .blocks = reg_of(e, weft_op_operand(op, WEFT_LAUNCH_BLOCKS)),
      .work = reg_of(e, weft_op_operand(op, WEFT_LAUNCH_WORK)),
      .threads = {reg_of(e, weft_op_operand(op, WEFT_LAUNCH_THREADS))},
      .cluster = reg_of(e, weft_op_operand(op, WEFT_LAUNCH_CLUSTER)),
      .shared_bytes = reg_of(e, weft_op_operand(op, WEFT_LAUNCH_SHARED_BYTES)),
      .dependent = gpu_launches_early(e->target),
  };
  weft_plan_launch(e->plan, &launch);
  note_launch(e, op, func);
  return WEFT_OK;
}

static WeftPlanMatrix matrix_of(const WeftPlanTensor *tensor) {
  const WeftReg *strides = tensor->strides + tensor->rank - 2;
  WeftReg batch_stride = tensor->rank == 3 ? tensor->strides[0] : (WeftReg){0};
  return (WeftPlanMatrix){tensor->place, batch_stride, strides[0], strides[1]};
}

WeftStatus emit_matmul(Emitter *e, const WeftOp *op) {
  const WeftPlanTensor *lhs = tensor_of(e, weft_op_field_operand(op, WEFT_MATMUL_LHS));
  const WeftPlanTensor *rhs = tensor_of(e, weft_op_field_operand(op, WEFT_MATMUL_RHS));
  const WeftPlanTensor *out = tensor_of(e, weft_op_field_operand(op, WEFT_MATMUL_INTO));
  const WeftValue *bias = weft_op_field_operand(op, WEFT_MATMUL_BIAS);
  WeftPlanMatmul matmul = {
      .dtype = lhs->dtype,
      .out_dtype = out->dtype,
      .batch = out->rank == 3 ? out->sizes[0] : constant(e, 1),
      .m = out->sizes[out->rank - 2],
      .n = out->sizes[out->rank - 1],
      .k = lhs->sizes[lhs->rank - 1],
      .lhs = matrix_of(lhs),
      .rhs = matrix_of(rhs),
      .out = matrix_of(out),
      .bias = bias ? tensor_of(e, bias)->place : (WeftPlace){{0}},
      .allow_tf32 = weft_op_attr(op, WEFT_MATMUL_TF32),
  };
  weft_plan_matmul(e->plan, &matmul);
  note_step(e, WEFT_STEP_MATMUL, weft_dtype_name(lhs->dtype).text);
  return WEFT_OK;
}
