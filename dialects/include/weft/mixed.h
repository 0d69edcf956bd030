// Mixed lists, such as [4, %n]: entries that are each a constant or a value.
//
// An op stores one as an attribute of the kind weft_mixed_list, with WEFT_DYNAMIC where a value
// stands, and a variadic operand field with those values. The operand fields of its lists come
// last in its table, in the order of their attributes.
#ifndef WEFT_MIXED_H
#define WEFT_MIXED_H

#include <weft/ir.h>

WEFT_BEGIN_DECLS

typedef struct WeftMixed {
  int64_t constant; // WEFT_DYNAMIC if there is a value
  WeftValue *value;
} WeftMixed;

typedef struct WeftMixedList {
  const WeftMixed *items;
  size_t count;
} WeftMixedList;

#define WEFT_MIXED_LIST(...) WEFT_SPAN(WeftMixedList, const WeftMixed, __VA_ARGS__)

static inline WeftMixed weft_mixed_constant(int64_t constant) {
  WeftMixed entry = {constant, NULL};
  return entry;
}

static inline WeftMixed weft_mixed_value(WeftValue *value) {
  WeftMixed entry = {WEFT_DYNAMIC, value};
  return entry;
}

// Takes the values for the WEFT_DYNAMIC entries of `constants` from `*values`, and steps past them.
WeftMixedList weft_mixed_join(WeftArena *arena, WeftInts constants, const WeftUse **values);
WeftInts weft_mixed_constants(WeftArena *arena, WeftMixedList list);
WeftValues weft_mixed_values(WeftArena *arena, WeftMixedList list);
// The entry as an `index`, for which a constant needs an op.
WeftValue *weft_mixed_build(WeftBuilder *b, WeftMixed entry);

// The list whose attribute is `field`. Its constants alone are weft_op_ints(op, field).
WeftMixedList weft_op_mixed(WeftArena *arena, const WeftOp *op, unsigned field);
// Whether two ops have the same list.
bool weft_op_mixed_equal(const WeftOp *a, unsigned a_field, const WeftOp *b, unsigned b_field);
// Sets a list in the spec of a `def`, whose operands must be given by `groups`.
void weft_spec_set_mixed(WeftArena *arena, WeftContext *ctx, WeftOpSpec *spec, const WeftOpDef *def,
                         unsigned field, WeftMixedList list);

// For tables

extern const WeftAttrConstraint weft_mixed_list;
// Checks that each of the op's lists has a value for each WEFT_DYNAMIC.
WeftStatus weft_op_verify_mixed(WeftOp *op);

// The halves of the directives custom<Mixed>($values, $constants), which is spelled [4, %n], and
// custom<OneMixed>, a list of one entry without brackets.
void weft_parse_mixed(WeftParser *p, const unsigned *fields);
void weft_print_mixed(WeftPrinter *p, const WeftOp *op, const unsigned *fields);
void weft_parse_one_mixed(WeftParser *p, const unsigned *fields);
void weft_print_one_mixed(WeftPrinter *p, const WeftOp *op, const unsigned *fields);

// For hooks. A value is added to `operand_field`, and gives WEFT_DYNAMIC.
int64_t weft_parse_mixed_entry(WeftParser *p, unsigned operand_field);
WeftInts weft_parse_mixed_list(WeftParser *p, unsigned operand_field);
void weft_print_mixed_entry(WeftPrinter *p, WeftMixed entry);
void weft_print_mixed_list(WeftPrinter *p, WeftMixedList list);

WEFT_END_DECLS

#endif
