#include "cf/branches.h"

static const int32_t *segment_sizes(const WeftOp *op) {
  return weft_op_attr(op, CASE_SEGMENTS)->dense.data;
}

static void successor_operands(const WeftOp *op, WeftUses *operands) {
  operands[0] = weft_op_operand_group(op, FIRST_ARGUMENTS);
  WeftUse *next = weft_op_operand_group(op, OTHER_ARGUMENTS).items;
  for (size_t i = 1; i < op->num_successors; next += operands[i++].count)
    operands[i] = (WeftUses){next, segment_sizes(op)[i - 1]};
}

size_t weft_cf_switch_successor(const WeftOp *op, WeftBits flag) {
  for (size_t i = 1; i < op->num_successors; i++)
    if (weft_attr_element_bits(weft_op_attr(op, CASE_VALUES), i - 1) == flag) return i;
  return 0;
}

const WeftAttr *switch_values_attr(WeftArena *arena, const WeftType *type, WeftAttrs values) {
  if (!values.count) return NULL;
  size_t bytes = weft_type_element_bytes(type);
  char *data = weft_arena_calloc(arena, values.count, bytes);
  for (size_t i = 0; i < values.count; i++) memcpy(data + i * bytes, values.items[i]->words, bytes);
  return weft_attr_dense(weft_type_vector(WEFT_INTS(values.count), type), data, values.count);
}

const WeftAttr *switch_segments_attr(WeftContext *ctx, const int32_t *sizes, size_t count) {
  return weft_attr_dense_array(weft_type_i32(ctx), sizes, count);
}

// : ^block(%a : t); returns the number of arguments. `list` is where the destinations start.
static size_t parse_destination(WeftParser *p, unsigned field, const char *list) {
  weft_parse_literal(p, ":");
  weft_parse_successor(p);
  if (!weft_parse_optional(p, "(")) return 0;
  size_t count = weft_parse_typed_operands(p, field);
  if (!count && weft_parse_optional(p, ":"))
    weft_parser_fail(p, list, "a destination has types but no operands");
  weft_parse_literal(p, ")");
  return count;
}

// %flag : type, [default: ^a, 1: ^b(%x : t)]
static void parse_switch(WeftParser *p) {
  weft_parse_operand(p, FLAG);
  weft_parse_literal(p, ":");
  const WeftType *type = weft_parse_type(p);
  if (!weft_type_is_integer(type)) weft_parser_fail(p, NULL, "the flag must be an integer");
  weft_parser_add_operand_type(p, FLAG, type);
  weft_parse_literal(p, ",");
  weft_parse_literal(p, "[");
  const char *list = weft_parser_position(p);
  weft_parse_literal(p, "default");
  parse_destination(p, FIRST_ARGUMENTS, list);

  WeftArena *scratch = weft_parser_scratch(p);
  WEFT_ARRAY(const WeftAttr *) values = {scratch};
  WEFT_ARRAY(int32_t) sizes = {scratch};
  while (weft_parse_optional(p, ",")) {
    WEFT_PUSH(&values, type->width > 64 ? weft_parse_attr_of_type(p, type)
                                        : weft_attr_int(type, weft_parse_int(p)));
    WEFT_PUSH(&sizes, (int32_t)parse_destination(p, OTHER_ARGUMENTS, list));
  }
  weft_parse_literal(p, "]");
  weft_parser_set_attr(p, CASE_VALUES,
                       switch_values_attr(scratch, type, (WeftAttrs){values.items, values.count}));
  weft_parser_set_attr(p, CASE_SEGMENTS,
                       switch_segments_attr(type->context, sizes.items, sizes.count));
  weft_parse_attr_dict(p);
}

static void print_destination(WeftPrinter *p, const WeftOp *op, size_t successor,
                              WeftUses arguments) {
  weft_print(p, ": ");
  weft_print_successor(p, weft_op_successor(op, successor));
  for (size_t i = 0; i < arguments.count; i++) {
    weft_print(p, i ? ", " : "(");
    weft_print_value(p, arguments.items[i].value);
  }
  for (size_t i = 0; i < arguments.count; i++) {
    weft_print(p, i ? ", " : " : ");
    weft_print_type(p, arguments.items[i].value->type);
  }
  if (arguments.count) weft_print(p, ")");
}

static void print_switch(WeftPrinter *p, const WeftOp *op) {
  weft_print(p, " ");
  weft_print_typed_operands(p, FLAG);
  weft_print(p, ", [");
  weft_print_newline(p, 1);
  weft_print(p, "default");
  WeftUses arguments = weft_op_operand_group(op, FIRST_ARGUMENTS);
  print_destination(p, op, 0, arguments);
  for (size_t i = 1; i < op->num_successors; i++) {
    const WeftAttr *value = weft_attr_element(weft_op_attr(op, CASE_VALUES), i - 1);
    weft_print(p, ",");
    weft_print_newline(p, 1);
    if (value->type->width > 64)
      weft_print_attr_without_type(p, value);
    else
      weft_print_int(p, weft_attr_int_value(value));
    arguments = (WeftUses){arguments.items + arguments.count, segment_sizes(op)[i - 1]};
    print_destination(p, op, i, arguments);
  }
  weft_print_newline(p, 0);
  weft_print(p, "]");
  weft_print_attr_dict(p, 1 << CASE_VALUES | 1 << CASE_SEGMENTS);
}

static WeftStatus verify_segments(WeftOp *op) {
  size_t count = weft_op_attr(op, CASE_SEGMENTS)->dense.count, total = 0;
  for (size_t i = 0; i < count; i++) total += (uint32_t)segment_sizes(op)[i];
  if (count + 1 == op->num_successors && total == weft_op_operand_group(op, OTHER_ARGUMENTS).count)
    return WEFT_OK;
  return weft_op_error(op, "case_operand_segments must divide the case operands among the %u cases",
                       op->num_successors - 1);
}

static WeftStatus verify_switch(WeftOp *op) {
  const WeftAttr *values = weft_op_attr(op, CASE_VALUES);
  int64_t count = values ? weft_type_count_elements(values->type) : 0;
  if (count + 1 != op->num_successors)
    return weft_op_error(op, "has %lld case values, but %u cases", (long long)count,
                         op->num_successors - 1);
  if (values && values->type->element != weft_op_operand_type(op, FLAG))
    return weft_op_error(op, "the case values are %s, but the flag is %s",
                         weft_type_text(values->type->element),
                         weft_type_text(weft_op_operand_type(op, FLAG)));
  return verify_segments(op);
}

static bool is_dense_ints(const WeftAttr *attr) {
  return attr->kind == WEFT_ATTR_DENSE && weft_type_is_integer(attr->type->element);
}

static const WeftTypeConstraint any_integer = {"an integer", weft_type_is_integer};
static const WeftAttrConstraint dense_ints = {"dense integers", is_dense_ints};

const WeftOpDef weft_cf_switch_op = {
    .name = "cf.switch",
    .doc = "Goes to the first block whose value equals the flag, or else to the default.",
    .operands = {[FLAG] = {"flag", &any_integer},
                 [FIRST_ARGUMENTS] = {"defaultOperands", .flags = WEFT_VARIADIC},
                 [OTHER_ARGUMENTS] = {"caseOperands", .flags = WEFT_VARIADIC}},
    .attrs = {[CASE_VALUES] = {"case_values", &dense_ints, WEFT_OPTIONAL},
              [CASE_SEGMENTS] = {"case_operand_segments", &weft_i32_array}},
    .successors = {{"defaultDestination"}, {"caseDestinations", .flags = WEFT_VARIADIC}},
    .traits = WEFT_PURE | WEFT_TERMINATOR,
    .interfaces = {{&weft_branch_interface, &(const WeftBranchMethods){successor_operands}}},
    .parse = parse_switch,
    .print = print_switch,
    .verify = verify_switch,
    .patterns = {take_known_exit, skip_forwarding_blocks, merge_equal_exits, REGION_PATTERNS},
};
