#include "rewrite/worklist.h"

#include <weft/ir.h>

// Rules that need more rewrites than this are taken to go round in circles.
enum { REWRITES_PER_OP = 64, SPARE_REWRITES = 100000 };

static WeftTypes convert_types(WeftConverter *converter, WeftArena *arena, WeftTypes types) {
  const WeftType **converted = WEFT_NEW_ARRAY(arena, const WeftType *, types.count);
  for (size_t i = 0; i < types.count; i++)
    converted[i] = weft_converter_type(converter, types.items[i]);
  return (WeftTypes){converted, types.count};
}

const WeftType *weft_converter_type(WeftConverter *converter, const WeftType *type) {
  if (!converter->conversion->convert_type) return type;
  if (type->kind != WEFT_TYPE_FUNCTION)
    return converter->conversion->convert_type(type, converter->user);
  WeftArena *scratch = converter->rw->scratch;
  return weft_type_function(type->context, convert_types(converter, scratch, type->function.inputs),
                            convert_types(converter, scratch, type->function.results));
}

static bool stays(WeftConverter *converter, const WeftType *type) {
  return weft_converter_type(converter, type) == type;
}

static const WeftType *type_in_attr(const WeftOp *op, unsigned field) {
  const WeftAttr *attr = weft_op_attr(op, field);
  return attr && attr->kind == WEFT_ATTR_TYPE ? attr->type : NULL;
}

static bool all_types_stay(WeftConverter *converter, const WeftOp *op) {
  WEFT_FOR_EACH (use, weft_op_operands(op))
    if (!stays(converter, use->value->type)) return false;
  WEFT_FOR_EACH (result, weft_op_results(op))
    if (!stays(converter, result->type)) return false;
  for (unsigned i = 0; i < op->info->attr_count; i++)
    if (type_in_attr(op, i) && !stays(converter, type_in_attr(op, i))) return false;
  for (size_t i = 0; i < op->num_regions; i++)
    WEFT_FOR_BLOCKS (block, weft_op_region(op, i))
      WEFT_FOR_EACH (argument, weft_block_arguments(block))
        if (!stays(converter, (*argument)->type)) return false;
  return true;
}

static bool lists_op(const WeftOpDef *const *list, const WeftOp *op) {
  while (list && *list && *list != weft_op_def(op)) list++;
  return list && *list;
}

static bool lists_dialect(const WeftDialectDef *const *list, const WeftOp *op) {
  while (list && *list && *list != op->info->dialect) list++;
  return list && *list;
}

static bool is_cast(const WeftOp *op) {
  return weft_op_is(op, &weft_builtin_unrealized_conversion_cast_op) && op->num_operands == 1 &&
         op->num_results == 1;
}

static bool is_legal(WeftConverter *converter, const WeftOp *op) {
  const WeftConversion *conversion = converter->conversion;
  WeftLegality stated =
      conversion->legality ? conversion->legality(op, converter->user) : WEFT_LEGALITY_UNSTATED;
  if (is_cast(op)) return true;
  if (stated) return stated == WEFT_LEGAL;
  if (lists_op(conversion->legal_ops, op)) return true;
  if (lists_op(conversion->illegal_ops, op) || lists_dialect(conversion->illegal_dialects, op))
    return false;
  return (!conversion->full || lists_dialect(conversion->legal_dialects, op)) &&
         all_types_stay(converter, op);
}

static WeftValue *converted_value(WeftConverter *converter, WeftValue *value) {
  const WeftType *type = weft_converter_type(converter, value->type);
  if (type == value->type) return value;
  const WeftOp *cast = weft_value_op(value);
  if (is_cast(cast) && weft_op_operand_type(cast, 0) == type) return weft_op_operand(cast, 0);
  return rewriter_cast(value, type);
}

// Gives a value its converted type, while its users go on seeing the old one.
static void retype(WeftConverter *converter, WeftValue *value) {
  const WeftType *type = weft_converter_type(converter, value->type);
  if (type == value->type) return;
  WeftValue *old = rewriter_cast(value, value->type);
  WEFT_FOR_USES_SAFE (use, value)
    if (use->user != weft_value_op(old)) weft_use_set(use, old);
  weft_value_set_type(value, type);
}

bool weft_convert_structure(WeftConverter *converter, WeftOp *op, WeftValues operands) {
  if (all_types_stay(converter, op)) return false;
  for (size_t i = 0; i < operands.count; i++) weft_op_set_operand(op, i, operands.items[i]);
  WEFT_FOR_EACH (result, weft_op_results(op)) retype(converter, result);
  for (unsigned i = 0; i < op->info->attr_count; i++)
    if (type_in_attr(op, i))
      weft_op_set_attr(op, i, weft_attr_type(weft_converter_type(converter, type_in_attr(op, i))));
  for (size_t i = 0; i < op->num_regions; i++)
    WEFT_FOR_BLOCKS (block, weft_op_region(op, i))
      WEFT_FOR_EACH (argument, weft_block_arguments(block)) retype(converter, *argument);
  return true;
}

static bool apply_rules(WeftConverter *converter, WeftOp *op) {
  WeftValue **operands = WEFT_NEW_ARRAY(converter->rw->scratch, WeftValue *, op->num_operands);
  for (size_t i = 0; i < op->num_operands; i++)
    operands[i] = converted_value(converter, weft_op_operand(op, i));
  for (const WeftConversionRule *rule = converter->conversion->rules; rule && rule->pattern;
       rule++) {
    if (rule->root && rule->root != weft_op_def(op)) continue;
    weft_rewriter_before(converter->rw, op);
    if (rule->pattern(converter, op, (WeftValues){operands, op->num_operands})) return true;
  }
  return false;
}

static WeftStatus convert_ops(WeftConverter *converter, Worklist *list) {
  worklist_fill(list);
  size_t budget = list->stack.count * REWRITES_PER_OP + SPARE_REWRITES;
  for (WeftOp *op; (op = worklist_pop(list)); weft_arena_reset(converter->rw->scratch)) {
    if (is_legal(converter, op)) continue;
    if (!budget--)
      return weft_op_error(op, "is converted again and again: the rules do not converge");
    if (!apply_rules(converter, op))
      return weft_op_error(op, "is illegal here, and no rule converts it");
    worklist_push(list, op);
  }
  return WEFT_OK;
}

// The value of the cast's own type that it comes from through at most one other cast, or NULL.
static WeftValue *cast_origin(const WeftOp *cast) {
  const WeftType *type = weft_op_result_type(cast, 0);
  WeftValue *value = weft_op_operand(cast, 0);
  if (value->type != type && is_cast(weft_value_op(value)))
    value = weft_op_operand(weft_value_op(value), 0);
  return value->type == type && value != weft_op_result(cast, 0) ? value : NULL;
}

static void cancel_casts(WeftRewriter *rw) {
  worklist_fill(rw->worklist);
  for (WeftOp *op; (op = worklist_pop(rw->worklist));) {
    if (!is_cast(op)) continue;
    if (!weft_op_has_uses(op))
      weft_rewriter_erase(rw, op);
    else if (cast_origin(op))
      weft_rewriter_replace(rw, op, cast_origin(op));
  }
}

static WeftStatus materialize_casts(WeftConverter *converter, WeftOp *root) {
  const WeftConversion *conversion = converter->conversion;
  WEFT_FOR_NESTED_OPS_SAFE (op, root) {
    if (!is_cast(op)) continue;
    WeftValue *input = weft_op_operand(op, 0), *value = NULL;
    const WeftType *type = weft_op_result_type(op, 0);
    if (conversion->materialize)
      value = conversion->materialize(weft_rewriter_before(converter->rw, op), input, type,
                                      converter->user);
    if (value)
      weft_rewriter_replace(converter->rw, op, value);
    else if (conversion->full)
      return weft_error(type->context, op->loc,
                        "nothing converts this %s to the %s that its users need",
                        weft_type_text(input->type), weft_type_text(type));
  }
  return WEFT_OK;
}

WeftStatus weft_convert(WeftOp *root, const WeftConversion *conversion, void *user) {
  WeftContext *ctx = weft_op_context(root);
  WeftArena *arena = weft_scratch_begin(ctx);
  Worklist list = {root, {arena}};
  WeftRewriter rw;
  rewriter_init(&rw, ctx, weft_scratch_begin(ctx));
  rw.built.arena = arena;
  rw.worklist = &list;
  rw.bridges_types = true;
  WeftConverter converter = {conversion, &rw, user};
  WeftStatus status = convert_ops(&converter, &list);
  if (status == WEFT_OK) {
    cancel_casts(&rw);
    status = materialize_casts(&converter, root);
  }
  worklist_abandon(&list);
  weft_scratch_end(ctx, arena);
  return status;
}
