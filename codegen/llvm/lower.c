#include "llvm/lower.h"

#include "llvm/floats.h"

#include <weft/dialect/kernel.h>

enum { MAX_LANES = 1024 };

static LLVMTypeRef lower_float_type(const Build *b, WeftFloatFormat format) {
  switch (format) {
  case WEFT_FLOAT_F64: return LLVMDoubleTypeInContext(b->context);
  case WEFT_FLOAT_F32: return LLVMFloatTypeInContext(b->context);
  case WEFT_FLOAT_F16:
  case WEFT_FLOAT_BF16: return int_type(b, 16);
  default: return NULL;
  }
}

static LLVMTypeRef lower_vector_type(const Build *b, const WeftType *type) {
  if (weft_type_rank(type) != 1 || type->shaped.scalable.count) return NULL;
  int64_t lanes = weft_type_size(type, 0);
  LLVMTypeRef lane = weft_type_is_scalar(type->element) ? lower_type(b, type->element) : NULL;
  return lane && lanes >= 1 && lanes <= MAX_LANES ? LLVMVectorType(lane, lanes) : NULL;
}

LLVMTypeRef lower_type(const Build *b, const WeftType *type) {
  if (weft_type_is_int_or_index(type)) {
    uint32_t width = type->width;
    bool whole = width == 1 || width == 8 || width == 16 || width == 32 || width == 64;
    return whole ? int_type(b, width) : NULL;
  }
  if (weft_type_is_float(type)) return lower_float_type(b, type->format);
  if (weft_type_is_vector(type)) return lower_vector_type(b, type);
  if (weft_type_is(type, &weft_kernel_ptr_def))
    return LLVMPointerTypeInContext(b->context, b->target->hooks->global_space);
  if (weft_type_is(type, &weft_kernel_shared_ptr_def))
    return LLVMPointerTypeInContext(b->context, b->target->hooks->shared_space);
  return NULL;
}

static WeftStatus check_type(const Build *b, const WeftOp *op, const WeftType *type) {
  if (lower_type(b, type)) return WEFT_OK;
  return weft_op_error(op,
                       "has the type %s, but kernels compute only with i1, i8, i16, i32, i64, f16, "
                       "bf16, f32, f64 and vectors of them",
                       weft_type_text(type));
}

static Values new_values(const Build *b, size_t count) {
  return (Values){WEFT_NEW_ARRAY(b->arena, LLVMValueRef, count), count};
}

static Values operands_of(const Lowering *l, const WeftOp *op) {
  Values values = new_values(l->b, op->num_operands);
  for (size_t i = 0; i < values.count; i++)
    values.items[i] = weft_map_get(&l->values, weft_op_operand(op, i));
  return values;
}

static void widen_operands(const Site *site) {
  for (size_t i = 0; i < site->args.count; i++) {
    const WeftType *type = weft_type_element(weft_op_operand_type(site->op, i));
    if (weft_type_is_float(type))
      site->args.items[i] = float_widen(site->b, site->args.items[i], type->format);
  }
}

static void round_results(const Site *site) {
  for (size_t i = 0; i < site->results.count; i++) {
    const WeftType *type = weft_type_element(weft_op_result_type(site->op, i));
    if (weft_type_is_float(type))
      site->results.items[i] = float_convert(site->b, site->results.items[i], type->format);
  }
}

static WeftStatus lower_op(Lowering *l, const WeftOp *op) {
  const Rule *rule = weft_map_get(&l->rules, weft_op_def(op));
  if (!rule) return weft_op_error(op, "cannot run in a kernel: there is no lowering for it");
  if (rule->flags & RULE_GPU_ONLY && !target_is_gpu(l->b->target))
    return weft_op_error(op, "needs a GPU; was 'lower-kernels' run for another target than cpu?");
  WEFT_FOR_EACH (result, weft_op_results(op)) WEFT_TRY(check_type(l->b, op, result->type));

  Site site = {l, l->b, rule, op, operands_of(l, op), new_values(l->b, op->num_results)};
  if (rule->flags & RULE_WIDENS) widen_operands(&site);
  if (rule->value)
    site.results.items[0] = rule->value(&site);
  else
    WEFT_TRY(rule->lower(&site));
  if (rule->flags & RULE_WIDENS) round_results(&site);

  for (size_t i = 0; i < op->num_results; i++)
    weft_map_put(&l->values, weft_op_result(op, i), site.results.items[i]);
  return WEFT_OK;
}

WeftStatus lower_block(Lowering *lowering, const WeftBlock *block, Values arguments,
                       Values *yielded) {
  for (size_t i = 0; i < block->num_arguments; i++)
    weft_map_put(&lowering->values, weft_block_argument(block, i), arguments.items[i]);
  for (const WeftOp *op = block->first; op != block->last; op = op->next)
    WEFT_TRY(lower_op(lowering, op));
  *yielded = operands_of(lowering, block->last);
  return WEFT_OK;
}

static void index_rules(Lowering *l) {
  const Rule *const lists[] = {ARITH_RULES, MATH_RULES, SCF_RULES, KERNEL_RULES};
  for (size_t i = 0; i < WEFT_COUNT(lists); i++)
    for (const Rule *rule = lists[i]; rule->op; rule++) weft_map_put(&l->rules, rule->op, rule);
}

static int64_t optional_int(const WeftOp *op, unsigned field) {
  return weft_op_attr(op, field) ? weft_op_int(op, field) : 0;
}

static WeftStatus describe_frame(const Build *b, const WeftOp *kernel, Frame *frame) {
  WeftValues arguments = weft_block_arguments(weft_kernel_body(kernel));
  frame->max_threads = optional_int(kernel, WEFT_KERNEL_MAX_THREADS);
  frame->min_blocks = optional_int(kernel, WEFT_KERNEL_MIN_BLOCKS);
  bool reports = false;
  WEFT_FOR_NESTED_OPS (op, kernel) {
    reports |= weft_op_is(op, &weft_kernel_report_op);
    frame->streams_stores |=
        weft_op_is(op, &weft_kernel_store_op) && weft_op_attr(op, WEFT_ACCESS_STREAMING);
  }
  frame->param_count = arguments.count + reports;
  frame->params = WEFT_NEW_ARRAY(b->arena, LLVMValueRef, frame->param_count);
  frame->param_types = WEFT_NEW_ARRAY(b->arena, LLVMTypeRef, frame->param_count);
  for (size_t i = 0; i < frame->param_count; i++) {
    const WeftType *type = i < arguments.count ? arguments.items[i]->type
                                               : weft_kernel_ptr_type(weft_op_context(kernel));
    WEFT_TRY(check_type(b, kernel, type));
    frame->param_types[i] = lower_type(b, type);
  }
  return WEFT_OK;
}

WeftStatus lower_kernel(const Build *b, const WeftOp *kernel, const char *name) {
  Lowering l = {.b = b, .frame.name = name, .values = {b->arena}, .rules = {b->arena}};
  index_rules(&l);
  WEFT_TRY(describe_frame(b, kernel, &l.frame));
  b->target->hooks->open_frame(b, &l.frame);
  Values params = {l.frame.params, l.frame.param_count}, returned;
  WEFT_TRY(lower_block(&l, weft_kernel_body(kernel), params, &returned));
  b->target->hooks->close_frame(b, &l.frame);
  return WEFT_OK;
}
