// Tensor ops that run as one unit.
#include <weft/dialect/kernel.h>
#include <weft/dialect/nd.h>

// The type that stands for an operand within the body.
static const WeftType *inner_type(const WeftType *type) {
  return weft_type_is_memref(type) ? weft_nd_contents(type) : type;
}

static bool stands_for(const WeftType *inner, const WeftType *outer) {
  if (!weft_type_is_memref(outer)) return inner == outer;
  return weft_type_is_tensor(inner) && inner->element == outer->element &&
         weft_type_shapes_compatible(inner, outer);
}

static WeftStatus verify_inputs(WeftOp *op, bool on_memory) {
  WeftUses inputs = weft_op_operand_group(op, WEFT_FUSED_INPUTS);
  WeftValues arguments = weft_block_arguments(weft_kernel_body(op));
  if (inputs.count != arguments.count)
    return weft_op_error(op, "has %zu inputs, but its body takes %zu", inputs.count,
                         arguments.count);
  for (size_t i = 0; i < inputs.count; i++) {
    const WeftType *outer = inputs.items[i].value->type, *inner = arguments.items[i]->type;
    const WeftTypeConstraint *shaped = on_memory ? &weft_nd_memref : &weft_nd_tensor;
    if (!weft_type_is_scalar(outer) && !weft_type_satisfies(outer, shaped))
      return weft_op_error(op, "input %zu must be a scalar or %s, but is %s", i, shaped->summary,
                           weft_type_text(outer));
    if (!stands_for(inner, outer))
      return weft_op_error(op, "input %zu is %s, but the body takes %s", i, weft_type_text(outer),
                           weft_type_text(inner));
  }
  return WEFT_OK;
}

static WeftStatus verify_outputs(WeftOp *op) {
  WeftUses into = weft_op_operand_group(op, WEFT_FUSED_INTO);
  const WeftOp *yield = weft_kernel_body(op)->last;
  if (into.count && op->num_results) return weft_op_error(op, "has both results and 'into'");
  if (yield->num_operands != into.count + op->num_results)
    return weft_op_error(op, "has %zu outputs, but its body yields %u",
                         into.count + op->num_results, yield->num_operands);
  for (size_t i = 0; i < yield->num_operands; i++) {
    const WeftType *outer = into.count ? into.items[i].value->type : weft_op_result_type(op, i);
    if (!stands_for(weft_op_operand_type(yield, i), outer))
      return weft_op_error(op, "output %zu is %s, but the body yields %s", i, weft_type_text(outer),
                           weft_type_text(weft_op_operand_type(yield, i)));
  }
  return WEFT_OK;
}

static WeftStatus verify_fused(WeftOp *op) {
  WEFT_TRY(verify_inputs(op, weft_op_operand_group(op, WEFT_FUSED_INTO).count != 0));
  return verify_outputs(op);
}

const WeftOpDef weft_kernel_fused_op = {
    .name = "kernel.fused",
    .doc = "Computes its body's tensor ops together, with no memory for what lies between them.",
    .operands = {[WEFT_FUSED_INPUTS] = {"inputs", NULL, WEFT_VARIADIC, WEFT_READ},
                 [WEFT_FUSED_INTO] = {"into", &weft_nd_memref, WEFT_VARIADIC, WEFT_WRITE}},
    .results = {{"results", &weft_nd_tensor, WEFT_VARIADIC}},
    .regions = {{"body", &weft_kernel_yield_op}},
    .traits = WEFT_ISOLATED | WEFT_SINGLE_BLOCK,
    .format = "` ` `(` $inputs `)` (`into` ` ` `(` $into^ `:` type($into) `)`)? attr-dict `:` "
              "functional-type($inputs, $results) $body",
    .verify_regions = verify_fused,
};

const WeftOpDef weft_kernel_yield_op = {
    .name = "kernel.yield",
    .doc = "Gives the outputs of a kernel.fused.",
    .operands = {{"values", &weft_nd_tensor, WEFT_VARIADIC}},
    .traits = WEFT_TERMINATOR | WEFT_PURE,
    .parents = {&weft_kernel_fused_op},
    .format = "attr-dict ($values^ `:` type($values))?",
};

static WeftOp *build_into(WeftBuilder *b, WeftValues inputs, WeftValues into) {
  return WEFT_BUILD(b, weft_kernel_fused_op,
                    .groups = {[WEFT_FUSED_INPUTS] = inputs, [WEFT_FUSED_INTO] = into});
}

WeftOp *weft_kernel_fused_into(WeftBuilder *b, WeftOp *fused, WeftValues inputs, WeftValues into) {
  WeftOp *op = build_into(b, inputs, into);
  weft_op_set_extra_attrs(op, fused->extra_attrs);
  weft_region_take_blocks(weft_op_region(op, 0), weft_op_region(fused, 0));
  return op;
}

WeftOp *weft_kernel_copy(WeftBuilder *b, WeftValue *from, WeftValue *to) {
  WeftOp *op = build_into(b, WEFT_VALUES(from), WEFT_VALUES(to));
  WeftBuilder body =
      weft_builder_in_new_block(b, weft_op_region(op, 0), WEFT_TYPES(inner_type(from->type)));
  WEFT_BUILD(&body, weft_kernel_yield_op, .operands = weft_block_arguments(body.block));
  return op;
}
