// The named, listed and absent parameters that custom ops and their calls share.
#include "common.h"

enum { NAME, COUNT, IS_LIST, IS_MUTATED };

static WeftHopParameter decode(const WeftAttr *attr) {
  return (WeftHopParameter){
      .name = weft_attr_param(attr, NAME)->string,
      .count = (size_t)weft_attr_int_value(weft_attr_param(attr, COUNT)),
      .is_list = weft_attr_bool_value(weft_attr_param(attr, IS_LIST)),
      .is_mutated = weft_attr_bool_value(weft_attr_param(attr, IS_MUTATED)),
  };
}

static const WeftAttr *encode(WeftContext *ctx, WeftHopParameter parameter) {
  return weft_attr_custom(ctx, &hop_parameter_attr,
                          WEFT_ATTRS(weft_attr_string(ctx, parameter.name),
                                     weft_attr_i64(ctx, (int64_t)parameter.count),
                                     weft_attr_bool(ctx, parameter.is_list),
                                     weft_attr_bool(ctx, parameter.is_mutated)));
}

static const char *verify_parameter(const WeftAttr *attr) {
  WeftHopParameter parameter = decode(attr);
  if (parameter.count > (parameter.is_list ? UINT32_MAX : 1))
    return "count must be 0 or 1, or the length of a list";
  return parameter.is_mutated && !parameter.count ? "a parameter without values mutates nothing"
                                                  : NULL;
}

const WeftAttrDef hop_parameter_attr = {
    .name = "hop.parameter",
    .doc = "A parameter of a custom op, which stands for `count` values of its flat signature.",
    .params = {[NAME] = {"name", &weft_string_attr},
               [COUNT] = {"count", &weft_i64_attr},
               [IS_LIST] = {"list", &weft_bool_attr},
               [IS_MUTATED] = {"mutated", &weft_bool_attr}},
    .format =
        "`<` $name `,` `count` `=` $count `,` `list` `=` $list `,` `mutated` `=` $mutated `>`",
    .verify = verify_parameter,
};

static bool are_parameters(const WeftAttr *attr) {
  if (attr->kind != WEFT_ATTR_ARRAY) return false;
  WEFT_FOR_EACH (element, attr->elements)
    if (!weft_attr_is(*element, &hop_parameter_attr)) return false;
  return true;
}

const WeftAttrConstraint hop_parameters = {"an array of #hop.parameter", are_parameters};

size_t weft_hop_parameter_count(const WeftOp *op) {
  return weft_op_attr(op, WEFT_HOP_PARAMETERS)->elements.count;
}

WeftHopParameter weft_hop_parameter(const WeftOp *op, size_t index) {
  return decode(weft_op_attr(op, WEFT_HOP_PARAMETERS)->elements.items[index]);
}

HopMutations hop_mutations(WeftArena *arena, const WeftOp *op) {
  HopMutations mutations = {arena};
  for (size_t i = 0; i < weft_hop_parameter_count(op); i++) {
    WeftHopParameter parameter = weft_hop_parameter(op, i);
    while (parameter.count--) WEFT_PUSH(&mutations, parameter.is_mutated);
  }
  return mutations;
}

WeftStatus hop_expect_value_count(WeftOp *op, size_t count) {
  size_t total = 0;
  for (size_t i = 0; i < weft_hop_parameter_count(op); i++)
    total += weft_hop_parameter(op, i).count;
  if (total == count) return WEFT_OK;
  return weft_op_error(op, "parameters stand for %zu values, but there are %zu", total, count);
}

static WeftHopParameter parse_parameter(WeftParser *p, bool spells_mut, HopValueParser *parse,
                                        void *state) {
  const char *position = weft_parser_position(p);
  WeftHopParameter parameter = {.name = weft_parser_at(p, "\"")
                                            ? weft_parse_attr_of_kind(p, &weft_string_attr)->string
                                            : weft_parse_keyword(p)};
  weft_parse_literal(p, "=");
  bool marked = spells_mut && weft_parse_optional(p, "mut");
  if (weft_parse_optional(p, "none")) return parameter;

  size_t mutated = 0;
  parameter.is_list = weft_parser_at(p, "[");
  while (parameter.is_list ? weft_parse_item(p, "[]", parameter.count) : !parameter.count) {
    mutated += parse(p, state);
    parameter.count++;
  }
  if (mutated && mutated != parameter.count)
    weft_parser_fail(p, position, "a list must hold only views of bases, or only values");
  parameter.is_mutated = parameter.count && (marked || mutated);
  return parameter;
}

void hop_parse_parameters(WeftParser *p, bool spells_mut, HopValueParser *parse, void *state) {
  WeftContext *ctx = weft_parser_context(p);
  WEFT_ARRAY(const WeftAttr *) parameters = {weft_parser_scratch(p)};
  while (weft_parse_item(p, "()", parameters.count))
    WEFT_PUSH(&parameters, encode(ctx, parse_parameter(p, spells_mut, parse, state)));
  weft_parser_set_attr(p, WEFT_HOP_PARAMETERS,
                       weft_attr_array(ctx, (WeftAttrs){parameters.items, parameters.count}));
}

static void print_name(WeftPrinter *p, const WeftAttr *name) {
  static const char word[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
  WeftString text = name->string;
  if (strspn(text.data, word) == text.size && text.data[0] > '9')
    weft_print_string(p, text);
  else
    weft_print_attr(p, name);
}

void hop_print_parameters(WeftPrinter *p, const WeftOp *op, bool spells_mut, HopValuePrinter *print,
                          const void *state) {
  WeftAttrs parameters = weft_op_attr(op, WEFT_HOP_PARAMETERS)->elements;
  size_t index = 0;
  weft_print(p, "(");
  WEFT_FOR_EACH (attr, parameters) {
    WeftHopParameter parameter = decode(*attr);
    if (attr != parameters.items) weft_print(p, ", ");
    print_name(p, weft_attr_param(*attr, NAME));
    weft_print(p, spells_mut && parameter.is_mutated ? " = mut " : " = ");
    if (parameter.is_list || !parameter.count) weft_print(p, parameter.is_list ? "[" : "none");
    for (size_t i = 0; i < parameter.count; i++) {
      if (i) weft_print(p, ", ");
      print(p, state, index++);
    }
    if (parameter.is_list) weft_print(p, "]");
  }
  weft_print(p, ")");
}
