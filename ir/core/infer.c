// Result types from a table: its constraints, `same_as`, traits and hook.
#include "core/rules.h"

#include <weft/builder.h>
#include <weft/diagnostics.h>
#include <weft/text.h>

typedef struct {
  const WeftOpInfo *info;
  WeftInference facts;
  const WeftAttr *attrs[WEFT_MAX_ATTRS];
  uint32_t ends[WEFT_MAX_OPERANDS];
} Inferrer;

static void gather_operands(Inferrer *inferrer, const WeftOpSpec *spec) {
  WeftFieldLayout layout = inferrer->info->operands;
  const uint32_t *sizes = spec->operand_sizes;
  uint32_t group_sizes[WEFT_MAX_OPERANDS];
  WeftValues operands = spec->operands;
  if (!operands.count) {
    WEFT_ARRAY(WeftValue *) all = {inferrer->facts.results.arena};
    for (size_t i = 0; i < layout.count; i++) {
      WEFT_FOR_EACH (value, spec->groups[i]) WEFT_PUSH(&all, *value);
      group_sizes[i] = (uint32_t)spec->groups[i].count;
    }
    operands = (WeftValues){all.items, all.count};
    sizes = group_sizes;
  }
  inferrer->facts.operands = operands;
  if (layout_recorded_ends(layout))
    layout_fill_ends(layout, inferrer->info->def->operands, sizes, operands.count, inferrer->ends);
}

static WeftValues operand_group(const Inferrer *inferrer, unsigned field) {
  WeftValues all = inferrer->facts.operands;
  Segment segment = layout_segment(inferrer->info->operands, inferrer->ends, all.count, field);
  return (WeftValues){segment.count ? all.items + segment.start : NULL, segment.count};
}

static bool parts_meet_table(const Inferrer *inferrer) {
  const WeftOpInfo *info = inferrer->info;
  for (unsigned i = 0; i < info->operands.count; i++)
    WEFT_FOR_EACH (value, operand_group(inferrer, i))
      if (!weft_type_satisfies((*value)->type, info->def->operands[i].type)) return false;
  for (size_t i = 0; i < info->attr_count; i++) {
    const WeftAttrField *field = &info->def->attrs[i];
    const WeftAttr *attr = inferrer->attrs[i];
    if (attr ? !weft_attr_satisfies(attr, field->kind) : !(field->flags & WEFT_OPTIONAL))
      return false;
  }
  return true;
}

// The type of a result field that holds one value, or NULL.
static const WeftType *single_type(const Inferrer *inferrer, unsigned field) {
  const WeftOpInfo *info = inferrer->info;
  FieldRef source = info->rules->result_same_as[field];
  if (source.sort == RESULT_FIELD) source = info->rules->result_same_as[field = source.index];
  if (source.sort == OPERAND_FIELD) {
    WeftValues group = operand_group(inferrer, source.index);
    return group.count ? group.items[0]->type : NULL;
  }
  if (source.sort == ATTR_FIELD)
    return inferrer->attrs[source.index] ? inferrer->attrs[source.index]->type : NULL;
  const WeftTypeConstraint *constraint = info->def->results[field].type;
  if (constraint && constraint->only) return constraint->only(info->context);
  if (info->traits & WEFT_SAME_TYPES && inferrer->facts.operands.count)
    return inferrer->facts.operands.items[0]->type;
  for (unsigned i = 0; i < info->operands.count; i++) {
    FieldRef target = info->rules->operand_same_as[i];
    WeftValues group = operand_group(inferrer, i);
    if (target.sort == RESULT_FIELD && target.index == field && group.count)
      return group.items[0]->type;
  }
  return NULL;
}

static bool infer_field(Inferrer *inferrer, unsigned field) {
  if (field_is_variable(inferrer->info->def->results[field].flags)) {
    FieldRef source = inferrer->info->rules->result_same_as[field];
    if (source.sort != OPERAND_FIELD) return true;
    WEFT_FOR_EACH (value, operand_group(inferrer, source.index))
      WEFT_PUSH(&inferrer->facts.results, (*value)->type);
    return true;
  }
  const WeftType *type = single_type(inferrer, field);
  WEFT_PUSH(&inferrer->facts.results, type);
  return type != NULL;
}

static bool infer(Inferrer *inferrer) {
  const WeftOpInfo *info = inferrer->info;
  if (!layout_admits(info->operands, info->def->operands, inferrer->ends,
                     inferrer->facts.operands.count))
    return false;
  if (info->def->infer) return parts_meet_table(inferrer) && info->def->infer(&inferrer->facts);
  for (unsigned i = 0; i < info->results.count; i++)
    if (!infer_field(inferrer, i)) return false;
  return true;
}

bool weft_infer_types(WeftArena *arena, const WeftOpInfo *info, const WeftOpSpec *spec,
                      WeftTypes *types) {
  Inferrer inferrer;
  inferrer.info = info;
  inferrer.facts = (WeftInference){info->context, .attrs = inferrer.attrs, .results = {arena}};
  for (size_t i = 0; i < info->attr_count; i++)
    inferrer.attrs[i] = spec->attrs[i] ? spec->attrs[i] : info->attr_defaults[i];
  gather_operands(&inferrer, spec);
  if (!infer(&inferrer)) return false;
  *types = (WeftTypes){inferrer.facts.results.items, inferrer.facts.results.count};
  return true;
}

static WeftStatus compare_with_inferred(WeftOp *op, WeftArena *scratch) {
  WeftInference facts = {
      weft_op_context(op), weft_op_operand_values(scratch, op), weft_op_attrs(op), {scratch}};
  if (!weft_op_def(op)->infer(&facts)) return weft_op_error(op, "failed to infer its result types");
  if (facts.results.count != op->num_results)
    return weft_op_error(op, "must have %zu results, but has %u", facts.results.count,
                         op->num_results);
  for (size_t i = 0; i < op->num_results; i++)
    if (facts.results.items[i] != weft_op_result_type(op, i))
      return weft_op_error(op, "result #%zu must be %s, but is %s", i,
                           weft_type_text(facts.results.items[i]),
                           weft_type_text(weft_op_result_type(op, i)));
  return WEFT_OK;
}

WeftStatus verify_inferred_types(WeftOp *op) {
  WeftArena *scratch = weft_scratch_begin(weft_op_context(op));
  WeftStatus status = compare_with_inferred(op, scratch);
  weft_scratch_end(weft_op_context(op), scratch);
  return status;
}
