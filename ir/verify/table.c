// The checks that follow from an op's table.
#include "core/rules.h"

#include <weft/diagnostics.h>
#include <weft/flow.h>
#include <weft/text.h>
#include <weft/verifier.h>

// An op's operands or its results, so that one piece of code checks either.
typedef struct {
  const char *noun;
  const WeftValueField *fields;
  const FieldRef *same_as;
  WeftFieldLayout layout;
  const uint32_t *ends;
  size_t total;
  const WeftUse *uses; // or else
  const WeftValue *results;
} Values;

static inline Values operands_of(const WeftOp *op) {
  const WeftOpInfo *info = op->info;
  return (Values){"operand",           info->def->operands, info->rules->operand_same_as,
                  info->operands,      op_operand_ends(op), op->num_operands,
                  .uses = op->operands};
}

static inline Values results_of(const WeftOp *op) {
  const WeftOpInfo *info = op->info;
  return (Values){
      "result",           info->def->results, info->rules->result_same_as,         info->results,
      op_result_ends(op), op->num_results,    .results = weft_op_results(op).items};
}

static inline const WeftType *type_at(const Values *values, size_t index) {
  return values->results ? values->results[index].type : values->uses[index].value->type;
}

static inline Segment segment_of(const Values *values, unsigned field) {
  return layout_segment(values->layout, values->ends, values->total, field);
}

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

static WeftStatus refuse_count(const WeftOp *op, const char *noun, const char *bound, size_t wanted,
                               size_t found) {
  return weft_op_error(op, "requires %s%zu %s%s, but has %zu", bound, wanted, noun, plural(wanted),
                       found);
}

static WeftStatus refuse_value_count(const WeftOp *op, const Values *values) {
  WeftFieldLayout layout = values->layout;
  if (layout.variable_count > 1)
    return weft_op_error(op, "has %sSegmentSizes that do not fit its fields and its %zu %s%s",
                         values->noun, values->total, values->noun, plural(values->total));
  if (!layout.variable_count)
    return refuse_count(op, values->noun, "", layout.count, values->total);
  if (values->total > layout.count)
    return refuse_count(op, values->noun, "at most ", layout.count, values->total);
  return refuse_count(op, values->noun, "at least ", layout.count - 1, values->total);
}

static inline WeftStatus check_values(const WeftOp *op, const Values *values) {
  if (!layout_admits(values->layout, values->fields, values->ends, values->total))
    return refuse_value_count(op, values);
  for (unsigned field = 0; field < values->layout.count; field++) {
    const WeftTypeConstraint *constraint = values->fields[field].type;
    if (!constraint) continue;
    Segment segment = segment_of(values, field);
    for (size_t i = segment.start; i < segment.start + segment.count; i++)
      if (!weft_type_satisfies(type_at(values, i), constraint))
        return weft_op_error(op, "%s #%zu must be %s, but is %s", values->noun, i,
                             constraint->summary, weft_type_text(type_at(values, i)));
  }
  return WEFT_OK;
}

static WeftStatus check_attrs(const WeftOp *op) {
  for (unsigned i = 0; i < op->info->attr_count; i++) {
    const WeftAttrField *field = &weft_op_def(op)->attrs[i];
    const WeftAttr *attr = weft_op_attr(op, i);
    if (attr && attr == op->info->attr_defaults[i]) continue;
    if (!attr && !(field->flags & WEFT_OPTIONAL))
      return weft_op_error(op, "requires attribute '%s'", field->name);
    if (attr && !weft_attr_satisfies(attr, field->kind))
      return weft_op_error(op, "attribute '%s' must be %s, but is %s", field->name,
                           field->kind->summary, weft_attr_text(attr));
  }
  return WEFT_OK;
}

static WeftStatus check_same_type(const WeftOp *op, const Values *values, size_t index,
                                  const WeftType *wanted, const char *source) {
  if (type_at(values, index) == wanted) return WEFT_OK;
  return weft_op_error(op, "%s #%zu must have the type of '%s', %s, but has %s", values->noun,
                       index, source, weft_type_text(wanted),
                       weft_type_text(type_at(values, index)));
}

static WeftStatus check_field_same_as(const WeftOp *op, const Values *values, unsigned field) {
  FieldRef ref = values->same_as[field];
  const char *name = values->fields[field].same_as;
  Segment own = segment_of(values, field);
  if (ref.sort == ATTR_FIELD) {
    const WeftAttr *attr = weft_op_attr(op, ref.index);
    for (size_t i = 0; attr && i < own.count; i++)
      WEFT_TRY(check_same_type(op, values, own.start + i, attr->type, name));
    return WEFT_OK;
  }
  Values others = ref.sort == OPERAND_FIELD ? operands_of(op) : results_of(op);
  Segment other = segment_of(&others, ref.index);
  bool pairwise = values->fields[field].flags & others.fields[ref.index].flags & WEFT_VARIADIC;
  if (pairwise && own.count != other.count)
    return weft_op_error(op, "must have as many '%s' as '%s', %zu, but has %zu",
                         values->fields[field].name, name, other.count, own.count);
  for (size_t i = 0; other.count && i < own.count; i++)
    WEFT_TRY(check_same_type(op, values, own.start + i,
                             type_at(&others, other.start + (pairwise ? i : 0)), name));
  return WEFT_OK;
}

static WeftStatus check_same_as(const WeftOp *op, const Values *values) {
  for (unsigned field = 0; field < values->layout.count; field++)
    if (values->same_as[field].sort) WEFT_TRY(check_field_same_as(op, values, field));
  return WEFT_OK;
}

static inline WeftStatus check_all_have_type(const WeftOp *op, const Values *values,
                                             const WeftType *type) {
  for (size_t i = 0; i < values->total; i++)
    if (type_at(values, i) != type)
      return weft_op_error(op, "requires the same type for all operands%s, but has %s and %s",
                           weft_op_has_trait(op, WEFT_SAME_TYPES) ? " and results" : "",
                           weft_type_text(type), weft_type_text(type_at(values, i)));
  return WEFT_OK;
}

static bool is_container(const WeftType *type) {
  return weft_type_is_tensor(type) || weft_type_is_vector(type);
}

static WeftStatus check_shape(const WeftOp *op, const WeftType *model, const WeftType *type) {
  if (type == model || (type->kind == model->kind && weft_type_shapes_compatible(type, model)))
    return WEFT_OK;
  return weft_op_error(op, "is elementwise, so %s and %s must have the same kind and shape",
                       weft_type_text(model), weft_type_text(type));
}

// Scalar operands may stand beside containers, as the condition of a select does.
static WeftStatus check_elementwise(const WeftOp *op) {
  const WeftType *model = NULL;
  WEFT_FOR_EACH (use, weft_op_operands(op)) {
    if (!is_container(use->value->type)) continue;
    if (!model) model = use->value->type;
    WEFT_TRY(check_shape(op, model, use->value->type));
  }
  WEFT_FOR_EACH (result, weft_op_results(op)) {
    if (model) WEFT_TRY(check_shape(op, model, result->type));
    if (!model && is_container(result->type))
      return weft_op_error(op, "is elementwise, so it cannot make %s of scalars",
                           weft_type_text(result->type));
  }
  return WEFT_OK;
}

static WeftStatus check_types(const WeftOp *op) {
  Values operands = operands_of(op), results = results_of(op);
  WEFT_TRY(check_values(op, &operands));
  WEFT_TRY(check_values(op, &results));
  if (op->info->rules->has_same_as) {
    WEFT_TRY(check_same_as(op, &operands));
    WEFT_TRY(check_same_as(op, &results));
  }
  if (weft_op_has_trait(op, WEFT_SAME_TYPES | WEFT_SAME_OPERAND_TYPES) && op->num_operands) {
    WEFT_TRY(check_all_have_type(op, &operands, weft_op_operand_type(op, 0)));
    if (weft_op_has_trait(op, WEFT_SAME_TYPES))
      return check_all_have_type(op, &results, weft_op_operand_type(op, 0));
  }
  return weft_op_has_trait(op, WEFT_ELEMENTWISE) ? check_elementwise(op) : WEFT_OK;
}

static WeftStatus check_count(const WeftOp *op, const char *noun, size_t found, size_t fields,
                              unsigned last_flags) {
  if (!(last_flags & WEFT_VARIADIC))
    return found == fields ? WEFT_OK : refuse_count(op, noun, "", fields, found);
  return found + 1 >= fields ? WEFT_OK : refuse_count(op, noun, "at least ", fields - 1, found);
}

static WeftStatus check_region(const WeftOp *op, size_t index, const WeftRegionField *field) {
  const WeftRegion *region = weft_op_region(op, index);
  if (!region->first && !(field->flags & WEFT_OPTIONAL))
    return weft_op_error(op, "region #%zu ('%s') must have a block", index, field->name);
  if (weft_op_has_trait(op, WEFT_SINGLE_BLOCK | WEFT_SYMBOL_TABLE | WEFT_GRAPH_REGIONS) &&
      region->first != region->last)
    return weft_op_error(op, "region #%zu ('%s') must have only one block", index, field->name);
  WEFT_FOR_BLOCKS (block, region) {
    if (!field->terminator || weft_op_is(block->last, field->terminator)) continue;
    if (block->last && block->last->num_successors) continue;
    weft_op_error(op, "region #%zu ('%s') must end with '%s'", index, field->name,
                  field->terminator->name);
    return WEFT_FAILED;
  }
  return WEFT_OK;
}

static WeftStatus check_regions(const WeftOp *op) {
  const WeftRegionField *fields = weft_op_def(op)->regions;
  size_t count = op->info->region_count;
  WEFT_TRY(check_count(op, "region", op->num_regions, count, count ? fields[count - 1].flags : 0));
  for (size_t i = 0; i < op->num_regions; i++)
    WEFT_TRY(check_region(op, i, &fields[WEFT_MIN(i, count - 1)]));
  return WEFT_OK;
}

static WeftStatus check_parent(const WeftOp *op) {
  const WeftOpDef *const *parents = weft_op_def(op)->parents;
  size_t count = 0;
  for (; count < WEFT_COUNT(weft_op_def(op)->parents) && parents[count]; count++)
    if (weft_op_is(weft_op_parent(op), parents[count])) return WEFT_OK;
  WeftBuffer names = {weft_context_arena(weft_op_context(op))};
  for (size_t i = 0; i < count; i++)
    weft_buffer_printf(&names, "%s'%s'", i ? " or " : "", parents[i]->name);
  return weft_op_error(op, "expects parent op %s", names.data);
}

static WeftStatus check_symbol(const WeftOp *op) {
  const WeftAttr *visibility = weft_op_find_attr(op, "sym_visibility");
  if (visibility &&
      !(visibility->kind == WEFT_ATTR_STRING && (weft_string_is(visibility->string, "public") ||
                                                 weft_string_is(visibility->string, "private") ||
                                                 weft_string_is(visibility->string, "nested"))))
    return weft_op_error(op, "visibility must be \"public\", \"private\" or \"nested\", but is %s",
                         weft_attr_text(visibility));
  const WeftOp *parent = weft_op_parent(op);
  if (weft_op_attr(op, op->info->symbol_attr) && parent && weft_op_is_registered(parent) &&
      !weft_op_has_trait(parent, WEFT_SYMBOL_TABLE))
    return weft_op_error(op, "is a symbol, so its parent must be a symbol table");
  return WEFT_OK;
}

WeftStatus verify_op_table(WeftOp *op) {
  const WeftOpDef *def = weft_op_def(op);
  size_t successors = op->info->successor_count;
  WEFT_TRY(check_attrs(op));
  WEFT_TRY(check_types(op));
  if (op->num_regions || op->info->region_count) WEFT_TRY(check_regions(op));
  if (op->num_successors || successors)
    WEFT_TRY(check_count(op, "successor", op->num_successors, successors,
                         successors ? def->successors[successors - 1].flags : 0));
  if (def->parents[0]) WEFT_TRY(check_parent(op));
  return weft_op_has_trait(op, WEFT_SYMBOL) ? check_symbol(op) : WEFT_OK;
}

WeftStatus weft_op_expect_result_type(const WeftOp *op, const WeftType *expected) {
  if (weft_op_result_type(op, 0) == expected) return WEFT_OK;
  return weft_op_error(op, "result must be %s, but is %s", weft_type_text(expected),
                       weft_type_text(weft_op_result_type(op, 0)));
}
