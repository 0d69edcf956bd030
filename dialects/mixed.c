#include <weft/dialect/arith.h>
#include <weft/mixed.h>

static size_t count_dynamic(WeftInts constants) {
  size_t count = 0;
  WEFT_FOR_EACH (constant, constants) count += *constant == WEFT_DYNAMIC;
  return count;
}

WeftMixedList weft_mixed_join(WeftArena *arena, WeftInts constants, const WeftUse **values) {
  WeftMixed *entries = WEFT_NEW_ARRAY(arena, WeftMixed, constants.count);
  for (size_t i = 0; i < constants.count; i++) {
    entries[i].constant = constants.items[i];
    if (constants.items[i] == WEFT_DYNAMIC) entries[i].value = (*values)++->value;
  }
  return (WeftMixedList){entries, constants.count};
}

WeftInts weft_mixed_constants(WeftArena *arena, WeftMixedList list) {
  int64_t *constants = WEFT_NEW_ARRAY(arena, int64_t, list.count);
  for (size_t i = 0; i < list.count; i++) constants[i] = list.items[i].constant;
  return weft_ints(constants, list.count);
}

WeftValues weft_mixed_values(WeftArena *arena, WeftMixedList list) {
  WEFT_ARRAY(WeftValue *) values = {arena};
  WEFT_FOR_EACH (entry, list)
    if (entry->value) WEFT_PUSH(&values, entry->value);
  return (WeftValues){values.items, values.count};
}

WeftValue *weft_mixed_build(WeftBuilder *b, WeftMixed entry) {
  return entry.value ? entry.value : weft_arith_index_constant(b, entry.constant);
}

static unsigned operand_field(const WeftOpInfo *info, unsigned attr_field) {
  unsigned field = info->operands.count;
  for (unsigned i = attr_field; i < info->attr_count; i++)
    field -= info->def->attrs[i].kind == &weft_mixed_list;
  return field;
}

static WeftUses list_uses(const WeftOp *op, unsigned field) {
  return weft_op_operand_group(op, operand_field(op->info, field));
}

WeftMixedList weft_op_mixed(WeftArena *arena, const WeftOp *op, unsigned field) {
  const WeftUse *values = list_uses(op, field).items;
  return weft_mixed_join(arena, weft_op_ints(op, field), &values);
}

bool weft_op_mixed_equal(const WeftOp *a, unsigned a_field, const WeftOp *b, unsigned b_field) {
  if (weft_op_attr(a, a_field) != weft_op_attr(b, b_field)) return false;
  WeftUses left = list_uses(a, a_field), right = list_uses(b, b_field);
  for (size_t i = 0; i < left.count; i++)
    if (left.items[i].value != right.items[i].value) return false;
  return true;
}

void weft_spec_set_mixed(WeftArena *arena, WeftContext *ctx, WeftOpSpec *spec, const WeftOpDef *def,
                         unsigned field, WeftMixedList list) {
  spec->attrs[field] = weft_attr_ints(ctx, weft_mixed_constants(arena, list));
  spec->groups[operand_field(weft_context_op_info(ctx, def), field)] =
      weft_mixed_values(arena, list);
}

static bool is_i64_array(const WeftAttr *attr) {
  return weft_attr_satisfies(attr, &weft_i64_array);
}

const WeftAttrConstraint weft_mixed_list = {
    .summary = "an array of i64 with a marker for each value",
    .matches = is_i64_array,
};

WeftStatus weft_op_verify_mixed(WeftOp *op) {
  for (unsigned field = 0; field < op->info->attr_count; field++) {
    const WeftAttrField *list = &weft_op_def(op)->attrs[field];
    if (list->kind != &weft_mixed_list) continue;
    size_t wanted = count_dynamic(weft_op_ints(op, field)), found = list_uses(op, field).count;
    if (wanted != found)
      return weft_op_error(op, "has %zu values for '%s', which has places for %zu", found,
                           list->name, wanted);
  }
  return WEFT_OK;
}

int64_t weft_parse_mixed_entry(WeftParser *p, unsigned operand_field) {
  if (weft_parser_at(p, "%")) {
    weft_parse_operand(p, operand_field);
    return WEFT_DYNAMIC;
  }
  const char *position = weft_parser_position(p);
  int64_t constant = weft_parse_int(p);
  if (constant == WEFT_DYNAMIC) weft_parser_fail(p, position, "this integer is out of range");
  return constant;
}

WeftInts weft_parse_mixed_list(WeftParser *p, unsigned operand_field) {
  WEFT_ARRAY(int64_t) constants = {weft_parser_scratch(p)};
  while (weft_parse_item(p, "[]", constants.count))
    WEFT_PUSH(&constants, weft_parse_mixed_entry(p, operand_field));
  return weft_ints(constants.items, constants.count);
}

void weft_print_mixed_entry(WeftPrinter *p, WeftMixed entry) {
  if (entry.value)
    weft_print_value(p, entry.value);
  else
    weft_print_int(p, entry.constant);
}

void weft_print_mixed_list(WeftPrinter *p, WeftMixedList list) {
  weft_print(p, "[");
  WEFT_FOR_EACH (entry, list) {
    if (entry != list.items) weft_print(p, ", ");
    weft_print_mixed_entry(p, *entry);
  }
  weft_print(p, "]");
}

enum { VALUES, CONSTANTS }; // the directives' arguments

void weft_parse_mixed(WeftParser *p, const unsigned *fields) {
  WeftInts constants = weft_parse_mixed_list(p, fields[VALUES]);
  weft_parser_set_attr(p, fields[CONSTANTS], weft_attr_ints(weft_parser_context(p), constants));
}

void weft_print_mixed(WeftPrinter *p, const WeftOp *op, const unsigned *fields) {
  WeftArena *scratch = weft_scratch_begin(weft_op_context(op));
  weft_print_mixed_list(p, weft_op_mixed(scratch, op, fields[CONSTANTS]));
  weft_scratch_end(weft_op_context(op), scratch);
}

void weft_parse_one_mixed(WeftParser *p, const unsigned *fields) {
  WeftInts constants = WEFT_INTS(weft_parse_mixed_entry(p, fields[VALUES]));
  weft_parser_set_attr(p, fields[CONSTANTS], weft_attr_ints(weft_parser_context(p), constants));
}

void weft_print_one_mixed(WeftPrinter *p, const WeftOp *op, const unsigned *fields) {
  WeftMixed entry = {weft_op_ints(op, fields[CONSTANTS]).items[0],
                     weft_op_field_operand(op, fields[VALUES])};
  weft_print_mixed_entry(p, entry);
}
