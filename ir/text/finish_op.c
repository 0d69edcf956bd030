// Turns a draft into an op: sorts values into fields, infers types, and resolves names.
#include "text/draft.h"

// Types that the text leaves out

// The types that the field of this name has been given so far.
static WeftTypes types_of(Draft *draft, const char *name) {
  const WeftOpInfo *info = draft->info;
  const WeftOpDef *def = info->def;
  for (size_t i = 0; i < info->operands.count; i++)
    if (!strcmp(def->operands[i].name, name)) return AS_SPAN(WeftTypes, draft->operand_types[i]);
  for (size_t i = 0; i < info->results.count; i++)
    if (!strcmp(def->results[i].name, name)) return AS_SPAN(WeftTypes, draft->result_types[i]);
  for (size_t i = 0; i < info->attr_count; i++) {
    const WeftAttr *attr = draft->spec.attrs[i];
    if (attr && attr->type && !strcmp(def->attrs[i].name, name)) return (WeftTypes){&attr->type, 1};
  }
  return (WeftTypes){0};
}

// The types of a result that is declared to be the same as `field`.
static WeftTypes types_of_twin(Draft *draft, const WeftValueField *field) {
  for (size_t i = 0; i < draft->info->results.count; i++) {
    const char *same_as = draft->info->def->results[i].same_as;
    if (same_as && !strcmp(same_as, field->name)) return AS_SPAN(WeftTypes, draft->result_types[i]);
  }
  return (WeftTypes){0};
}

static const WeftType *first_type(const TypeList *fields, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (fields[i].count) return fields[i].items[0];
  return NULL;
}

// The one type that `traits`, if the op has any of them, give to all values; or NULL.
static const WeftType *shared_type(const Draft *draft, unsigned traits) {
  const WeftOpInfo *info = draft->info;
  if (!(info->traits & traits)) return NULL;
  const WeftType *type = first_type(draft->operand_types, info->operands.count);
  if (type || !(info->traits & WEFT_SAME_TYPES)) return type;
  return first_type(draft->result_types, info->results.count);
}

// One type for all values of the field, or one for each, or none if the table does not tell.
static inline WeftTypes implied_types(WeftParser *p, const WeftValueField *field,
                                      const WeftType **shared) {
  if (!*shared && field->type && field->type->only) *shared = field->type->only(p->context);
  if (*shared) return (WeftTypes){shared, 1};
  return field->same_as ? types_of(p->draft, field->same_as) : types_of_twin(p->draft, field);
}

// Lists that span all fields

// How `total` values divide among fields of which at most one is optional or variadic.
static size_t field_size(WeftParser *p, WeftFieldLayout layout, size_t field, size_t total) {
  size_t fixed = layout.count - layout.variable_count;
  if (total < fixed || (total > fixed && !layout.variable_count))
    weft_parser_fail(p, NULL, "expected %s%zu values, found %zu",
                     layout.variable_count ? "at least " : "", fixed, total);
  return field == layout.first_variable ? total - fixed : 1;
}

static void spread_operands(WeftParser *p) {
  Draft *draft = p->draft;
  const ValueRefList *all = &draft->operands[ALL_OPERANDS];
  const TypeList *types = &draft->operand_types[ALL_OPERANDS];
  WeftFieldLayout layout = draft->info->operands;
  if (all->count && !layout.count) field_size(p, layout, 0, all->count);
  size_t total = 0;
  for (size_t field = 0; field < layout.count; field++) {
    for (size_t i = 0, size = all->count ? field_size(p, layout, field, all->count) : 0; i < size;
         i++)
      WEFT_PUSH(&draft->operands[field], all->items[total + i]);
    for (size_t i = 0; i < draft->operands[field].count; i++, total++)
      if (total < types->count) WEFT_PUSH(&draft->operand_types[field], types->items[total]);
  }
  if (has_bit(draft->typed_operands, ALL_OPERANDS) && types->count != total)
    weft_parser_fail(p, NULL, "found %zu operands, but %zu types", total, types->count);
}

// The custom form

static WeftTypes operand_types(WeftParser *p, size_t field, const WeftType **shared) {
  Draft *draft = p->draft;
  const WeftValueField *def = &draft->info->def->operands[field];
  const ValueRefList *refs = &draft->operands[field];
  const TypeList *given = &draft->operand_types[field];
  if (!given->count && !has_bit(draft->typed_operands, field)) return implied_types(p, def, shared);
  if (given->count != refs->count)
    weft_parser_fail(p, refs->count ? refs->items[0].position : NULL,
                     "'%s' has %zu operands, but %zu types", def->name, refs->count, given->count);
  return AS_SPAN(WeftTypes, *given);
}

// The type that `types` give to value `index` of `count`, or NULL.
static const WeftType *type_at(WeftTypes types, size_t index, size_t count) {
  return types.count == count ? types.items[index] : types.count == 1 ? types.items[0] : NULL;
}

void check_operands_so_far(WeftParser *p) {
  Draft *draft = p->draft;
  for (size_t field = 0; field < draft->info->operands.count; field++) {
    const ValueRefList *refs = &draft->operands[field];
    WeftTypes types = AS_SPAN(WeftTypes, draft->operand_types[field]);
    const WeftType *shared = NULL;
    if (!types.count)
      types = implied_types(p, &draft->info->def->operands[field], &shared);
    else if (types.count != refs->count)
      continue;
    for (size_t i = 0; i < refs->count; i++) {
      const WeftType *type = type_at(types, i, refs->count);
      if (type || refs->items[i].binding->count) resolve_value(p, refs->items[i], type);
    }
  }
}

// Records the types of the values, from which those of later fields may follow.
static void resolve_field(WeftParser *p, size_t field, const WeftType *shared) {
  Draft *draft = p->draft;
  WeftTypes types = operand_types(p, field, &shared);
  const ValueRef *refs = draft->operands[field].items;
  size_t count = draft->operands[field].count;
  TypeList *found = &draft->operand_types[field];
  WEFT_RESERVE(found, count);
  for (size_t i = 0; i < count; i++) {
    const WeftType *type = type_at(types, i, count);
    if (!type && !refs[i].binding->count) draft->untyped = &refs[i];
    WeftValue *value = resolve_value(p, refs[i], type);
    WEFT_PUSH(&draft->values, value);
    found->items[i] = value->type;
  }
  found->count = count;
}

// An operand that breaks the table is the likeliest reason for inference to fail.
static void check_operand_types(WeftParser *p) {
  const Draft *draft = p->draft;
  for (size_t field = 0; field < draft->info->operands.count; field++) {
    const WeftValueField *def = &draft->info->def->operands[field];
    WEFT_FOR_EACH (type, draft->operand_types[field])
      if (!weft_type_satisfies(*type, def->type))
        weft_parser_fail(p, NULL, "'%s' op operand '%s' must be %s, but is %s",
                         draft->info->name.data, def->name, def->type->summary,
                         weft_type_text(*type));
  }
}

static void infer_results(WeftParser *p) {
  Draft *draft = p->draft;
  if (weft_infer_types(p->scratch, draft->info, &draft->spec, &draft->spec.types)) return;
  if (!draft->untyped) check_operand_types(p);
  weft_parser_fail(p, NULL, "the result types of '%s' do not follow from its operands",
                   draft->info->name.data);
}

// Joins the types that were given for some fields of results with those that the table implies.
static void join_results(WeftParser *p, uint32_t *sizes) {
  Draft *draft = p->draft;
  TypeList *all = &draft->result_types[ALL_RESULTS];
  for (size_t field = 0; field < draft->info->results.count; field++) {
    const WeftValueField *def = &draft->info->def->results[field];
    WeftTypes types = AS_SPAN(WeftTypes, draft->result_types[field]);
    const WeftType *shared = types.count ? NULL : shared_type(draft, WEFT_SAME_TYPES);
    if (!types.count && (def->same_as || !is_variable(def->flags)))
      types = implied_types(p, def, &shared);
    WEFT_FOR_EACH (type, types) WEFT_PUSH(all, *type);
    sizes[field] = types.count;
  }
}

// A value that is not defined yet has no type to infer from.
static void check_inferred_results(WeftParser *p) {
  const Draft *draft = p->draft;
  if (!draft->untyped) return;
  WEFT_FOR_EACH (type, draft->spec.types)
    if (draft->info->def->infer || (*type)->kind == WEFT_TYPE_NONE)
      weft_parser_fail(p, draft->untyped->position,
                       "this value must be defined before the op, whose type follows from it");
}

static void complete_custom(WeftParser *p, uint32_t *operand_sizes, uint32_t *result_sizes) {
  Draft *draft = p->draft;
  const WeftOpInfo *info = draft->info;
  if (draft->operands[ALL_OPERANDS].count || has_bit(draft->typed_operands, ALL_OPERANDS))
    spread_operands(p);
  const WeftType *shared = shared_type(draft, WEFT_SAME_TYPES | WEFT_SAME_OPERAND_TYPES);
  for (size_t field = 0; field < info->operands.count; field++) {
    resolve_field(p, field, shared);
    operand_sizes[field] = draft->operands[field].count;
  }
  draft->spec.operands = AS_SPAN(WeftValues, draft->values);
  bool is_given = draft->typed_results || first_type(draft->result_types, info->results.count);
  if (!is_given && info->def->infer) {
    infer_results(p);
  } else {
    if (!has_bit(draft->typed_results, ALL_RESULTS)) join_results(p, result_sizes);
    draft->spec.types = AS_SPAN(WeftTypes, draft->result_types[ALL_RESULTS]);
  }
  if (!is_given) check_inferred_results(p);
  size_t regions = info->region_count;
  if (regions && info->def->regions[regions - 1].flags & WEFT_VARIADIC) regions--;
  draft->spec.num_regions = WEFT_MAX(regions, draft->regions.count);
}

// The generic form

static void read_segments(WeftParser *p, const WeftAttr *attr, const char *name,
                          WeftFieldLayout layout, size_t total, uint32_t *sizes) {
  if (layout.variable_count <= 1 || (!attr && !total)) return;
  if (!attr || !weft_attr_satisfies(attr, &weft_i32_array) || attr->dense.count != layout.count)
    weft_parser_fail(p, NULL, "'%s' needs %s, an array<i32> of %u sizes", p->draft->info->name.data,
                     name, layout.count);
  memcpy(sizes, attr->dense.data, layout.count * sizeof *sizes);
  uint64_t sum = 0;
  for (size_t i = 0; i < layout.count; i++) sum += sizes[i];
  if (sum != total) weft_parser_fail(p, NULL, "%s must be sizes that add up to %zu", name, total);
}

static void complete_generic(WeftParser *p, uint32_t *operand_sizes, uint32_t *result_sizes) {
  Draft *draft = p->draft;
  const WeftOpInfo *info = draft->info;
  const WeftType *const *type = draft->operand_types[ALL_OPERANDS].items;
  WEFT_FOR_EACH (ref, draft->operands[ALL_OPERANDS])
    WEFT_PUSH(&draft->values, resolve_value(p, *ref, *type++));
  WeftOpSpec *spec = &draft->spec;
  spec->operands = AS_SPAN(WeftValues, draft->values);
  spec->types = AS_SPAN(WeftTypes, draft->result_types[ALL_RESULTS]);
  spec->num_regions = draft->regions.count;
  read_segments(p, draft->operand_segments, OPERAND_SEGMENTS, info->operands, spec->operands.count,
                operand_sizes);
  read_segments(p, draft->result_segments, RESULT_SEGMENTS, info->results, spec->types.count,
                result_sizes);
}

WeftOp *finish_op(WeftParser *p) {
  Draft *draft = p->draft;
  WeftOpSpec *spec = &draft->spec;
  uint32_t operand_sizes[WEFT_MAX_OPERANDS] = {0}, result_sizes[WEFT_MAX_RESULTS] = {0};
  spec->operand_sizes = draft->info->operands.variable_count > 1 ? operand_sizes : NULL;
  spec->result_sizes = draft->info->results.variable_count > 1 ? result_sizes : NULL;
  spec->types = (WeftTypes){0};
  spec->successors = AS_SPAN(WeftBlocks, draft->successors);
  WeftNamedAttrs extra = AS_SPAN(WeftNamedAttrs, draft->extra_attrs);
  spec->extra_attrs = extra.count ? weft_attr_dict(p->context, extra) : NULL;
  (draft->is_generic ? complete_generic : complete_custom)(p, operand_sizes, result_sizes);

  WeftOp *op = weft_op_create(draft->info, draft->loc, spec);
  for (size_t i = 0; i < draft->regions.count; i++)
    if (draft->regions.items[i])
      weft_region_take_blocks(weft_op_region(op, i), draft->regions.items[i]);
  return op;
}
