// #arith.fastmath and #arith.overflow.
#include "scalar/tables.h"

typedef struct {
  const WeftAttrDef *def;
  const char *names[8]; // of each bit
  const char *all;      // of all bits together, or NULL
  const char *separator;
} FlagSet;

static const FlagSet fastmath = {&weft_arith_fastmath_attr,
                                 {"reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"},
                                 "fast",
                                 ","};
static const FlagSet overflow = {&weft_arith_overflow_attr, {"nsw", "nuw"}, NULL, ", "};

static unsigned all_flags(const FlagSet *set) {
  unsigned count = 0;
  while (set->names[count]) count++;
  return (1U << count) - 1;
}

static const WeftAttr *flags_attr(WeftContext *ctx, const FlagSet *set, unsigned flags) {
  return weft_attr_custom(ctx, set->def, WEFT_ATTRS(weft_attr_int(weft_type_i32(ctx), flags)));
}

static unsigned flags_of(const WeftAttr *attr) {
  return (unsigned)weft_attr_int_value(weft_attr_param(attr, 0));
}

static unsigned parse_flag(WeftParser *p, const FlagSet *set) {
  const char *position = weft_parser_position(p);
  WeftString name = weft_parse_keyword(p);
  if (weft_string_is(name, "none")) return 0;
  if (set->all && weft_string_is(name, set->all)) return all_flags(set);
  for (unsigned i = 0; set->names[i]; i++)
    if (weft_string_is(name, set->names[i])) return 1U << i;
  weft_parser_fail(p, position, "'%.*s' is not a flag of #%s", WEFT_STRING_ARG(name),
                   set->def->name);
}

static const WeftAttr *parse_flags(WeftParser *p, const FlagSet *set) {
  unsigned flags = 0;
  weft_parse_literal(p, "<");
  do flags |= parse_flag(p, set);
  while (weft_parse_optional(p, ","));
  weft_parse_literal(p, ">");
  return flags_attr(weft_parser_context(p), set, flags);
}

static void print_flags(WeftPrinter *p, unsigned flags, const FlagSet *set) {
  weft_print(p, "<");
  if (!flags || (set->all && flags == all_flags(set))) {
    weft_print(p, flags ? set->all : "none");
    flags = 0;
  }
  for (unsigned i = 0; set->names[i]; i++) {
    if (!(flags >> i & 1)) continue;
    weft_print(p, set->names[i]);
    if (flags >> (i + 1)) weft_print(p, set->separator);
  }
  weft_print(p, ">");
}

static const WeftAttr *parse_fastmath(WeftParser *p) { return parse_flags(p, &fastmath); }
static const WeftAttr *parse_overflow(WeftParser *p) { return parse_flags(p, &overflow); }

static void print_fastmath(WeftPrinter *p, const WeftAttr *attr) {
  print_flags(p, flags_of(attr), &fastmath);
}

static void print_overflow(WeftPrinter *p, const WeftAttr *attr) {
  print_flags(p, flags_of(attr), &overflow);
}

const WeftAttrDef weft_arith_fastmath_attr = {
    .name = "arith.fastmath",
    .doc = "The liberties that a float op allows: `none`, `fast`, or some of `reassoc`, `nnan`, "
           "`ninf`, `nsz`, `arcp`, `contract` and `afn`.",
    .params = {{"value", &weft_i32_attr}},
    .parse = parse_fastmath,
    .print = print_fastmath,
};

const WeftAttrDef weft_arith_overflow_attr = {
    .name = "arith.overflow",
    .doc = "Promises that an integer op does not wrap as signed (`nsw`) or as unsigned (`nuw`).",
    .params = {{"value", &weft_i32_attr}},
    .parse = parse_overflow,
    .print = print_overflow,
};

const WeftAttrConstraint fastmath_kind = {"#arith.fastmath", .def = &weft_arith_fastmath_attr,
                                          .syntax = &weft_stripped_syntax};
const WeftAttrConstraint overflow_kind = {"#arith.overflow", .def = &weft_arith_overflow_attr,
                                          .syntax = &weft_stripped_syntax};

// Flags are always an op's last field.
static unsigned get_flags(const WeftOp *op, const FlagSet *set) {
  const WeftAttr *attr = op->info->attr_count ? weft_op_attr(op, op->info->attr_count - 1) : NULL;
  return attr && weft_attr_is(attr, set->def) ? flags_of(attr) : 0;
}

static void set_flags(WeftOp *op, const FlagSet *set, unsigned flags) {
  unsigned field = op->info->attr_count - 1;
  assert(weft_op_def(op)->attrs[field].kind->def == set->def);
  weft_op_set_attr(op, field, flags ? flags_attr(weft_op_context(op), set, flags) : NULL);
}

unsigned weft_arith_fastmath(const WeftOp *op) { return get_flags(op, &fastmath); }
unsigned weft_arith_overflow(const WeftOp *op) { return get_flags(op, &overflow); }
void weft_arith_set_fastmath(WeftOp *op, unsigned flags) { set_flags(op, &fastmath, flags); }
void weft_arith_set_overflow(WeftOp *op, unsigned flags) { set_flags(op, &overflow, flags); }
