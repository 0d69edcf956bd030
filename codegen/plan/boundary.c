// Values that cross between a plan and its embedder: arguments, results, and those of custom ops.
#include "plan/emitter.h"
#include "plan/leftovers.h"

#include <weft/dialect/coll.h>
#include <weft/dialect/hop.h>
#include <weft/dialect/nd.h>

DLDataType weft_dtype_of(const WeftType *element) {
  if (weft_type_is_i1(element)) return (DLDataType){WEFT_DL_BOOL, 8, 1};
  if (!weft_type_is_float(element)) return (DLDataType){kDLInt, element->width, 1};
  return (DLDataType){element->format == WEFT_FLOAT_BF16 ? kDLBfloat : kDLFloat, element->width, 1};
}

WeftRunKind kind_of(const WeftType *type) {
  if (weft_type_is_memref(type)) return WEFT_RUN_TENSOR;
  if (weft_type_is_float(type)) return WEFT_RUN_FLOAT;
  if (weft_type_is_i1(type)) return WEFT_RUN_BOOL;
  return weft_type_is_scalar(type) ? WEFT_RUN_INT : WEFT_RUN_FUTURE;
}

bool is_plannable(const WeftType *type) {
  if (weft_type_is_scalar(type)) return type->width >= 1 && type->width <= 64;
  return weft_type_satisfies(weft_coll_payload(type), &weft_nd_memref);
}

static const WeftReg *expected_regs(Emitter *e, WeftInts known) {
  WeftReg *regs = WEFT_NEW_ARRAY(e->scratch, WeftReg, known.count);
  for (size_t i = 0; i < known.count; i++)
    regs[i] = known.items[i] == WEFT_DYNAMIC ? WEFT_ANY_REG : constant(e, known.items[i]);
  return regs;
}

static WeftPlanPattern pattern_for(Emitter *e, const WeftValue *value) {
  const WeftType *type = weft_coll_payload(value->type);
  if (!weft_type_is_memref(type)) return (WeftPlanPattern){kind_of(type)};
  return (WeftPlanPattern){
      .kind = kind_of(value->type),
      .dtype = weft_dtype_of(type->element),
      .rank = weft_type_rank(type),
      .sizes = expected_regs(e, weft_type_shape(type)),
      .strides = type->shaped.layout ? expected_regs(e, static_strides(e->scratch, type)) : NULL,
      .any_device = !weft_map_has(&e->accesses.touched, value),
      .written = weft_map_has(&e->accesses.written, value),
  };
}

// Outside the plan, each integer has 64 bits and each float is a double.
static void bind_entering(Emitter *e, const WeftValue *value, Binding binding) {
  const WeftType *type = value->type;
  if (binding.kind == WEFT_RUN_FLOAT)
    binding.scalar = convert_float(e, binding.scalar, weft_type_f64(type->context), type);
  if (binding.kind == WEFT_RUN_INT) binding.scalar = narrow_integer(e, binding.scalar, type);
  bind_owned(e, value, binding);
}

static const Binding *leaving(Emitter *e, WeftUses uses) {
  Binding *bindings = WEFT_NEW_ARRAY(e->scratch, Binding, uses.count);
  for (size_t i = 0; i < uses.count; i++) {
    const WeftType *type = uses.items[i].value->type;
    bindings[i] = *binding_of(e, uses.items[i].value);
    if (weft_type_is_float(type))
      bindings[i].scalar = convert_float(e, bindings[i].scalar, type, weft_type_f64(type->context));
  }
  return bindings;
}

void emit_arguments(Emitter *e, const WeftBlock *entry) {
  WeftValues arguments = weft_block_arguments(entry);
  Binding *bindings = WEFT_NEW_ARRAY(e->scratch, Binding, arguments.count);
  for (size_t i = 0; i < arguments.count; i++) {
    WeftPlanPattern pattern = pattern_for(e, arguments.items[i]);
    bindings[i] = weft_plan_argument(e->plan, &pattern);
  }
  for (size_t i = 0; i < arguments.count; i++) bind_entering(e, arguments.items[i], bindings[i]);
}

void emit_return(Emitter *e, const WeftOp *op) {
  weft_plan_return(e->plan, leaving(e, weft_op_operands(op)), op->num_operands);
}

// The embedder gets one operand for each parameter, where the op has them flat.
static Bindings call_operands(Emitter *e, const WeftOp *op) {
  const Binding *flat = leaving(e, weft_op_operands(op));
  size_t count = weft_hop_parameter_count(op);
  Binding *operands = WEFT_NEW_ARRAY(e->scratch, Binding, count);
  for (size_t i = 0; i < count; i++) {
    WeftHopParameter parameter = weft_hop_parameter(op, i);
    if (parameter.is_list)
      operands[i] = (Binding){WEFT_RUN_LIST, .items = flat, .item_count = parameter.count};
    else
      operands[i] = parameter.count ? *flat : (Binding){WEFT_RUN_NONE};
    flat += parameter.count;
  }
  return (Bindings){operands, count};
}

WeftStatus emit_call(Emitter *e, const WeftOp *op) {
  const WeftOp *callee = weft_hop_callee(op);
  if (weft_op_body(callee, 0)) return report_leftover(op);
  const char *target = weft_string_copy(e->scratch, weft_hop_target(callee)).data;
  Bindings operands = call_operands(e, op);
  WeftPlanPattern *patterns = WEFT_NEW_ARRAY(e->scratch, WeftPlanPattern, op->num_results);
  Binding *results = WEFT_NEW_ARRAY(e->scratch, Binding, op->num_results);
  for (size_t i = 0; i < op->num_results; i++) patterns[i] = pattern_for(e, weft_op_result(op, i));
  weft_plan_call(e->plan, target, operands.items, operands.count, patterns, results,
                 op->num_results);
  for (size_t i = 0; i < op->num_results; i++) bind_entering(e, weft_op_result(op, i), results[i]);
  note_step(e, WEFT_STEP_CALL, target);
  return WEFT_OK;
}
