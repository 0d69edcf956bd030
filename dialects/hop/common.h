// What the files of the hop dialect share.
#ifndef WEFT_HOP_COMMON_H
#define WEFT_HOP_COMMON_H

#include <weft/dialect/hop.h>

WeftStatus hop_open(WeftOp *root);
void hop_close(WeftOp *root);

// The values that the terminator of the op's first region yields must have these types.
WeftStatus hop_expect_yield(WeftOp *op, WeftTypes types);

// Parameter lists: (x = mut V, list = [V, V], absent = none)

extern const WeftAttrDef hop_parameter_attr;
extern const WeftAttrConstraint hop_parameters;

// Parses or prints V, the value at `index` of the flat signature. In a list that has no `mut`
// keywords, parsing returns whether the value is mutated.
typedef bool HopValueParser(WeftParser *p, void *state);
typedef void HopValuePrinter(WeftPrinter *p, const void *state, size_t index);

// `spells_mut` says whether the list has the keyword.
void hop_parse_parameters(WeftParser *p, bool spells_mut, HopValueParser *parse, void *state);
void hop_print_parameters(WeftPrinter *p, const WeftOp *op, bool spells_mut, HopValuePrinter *print,
                          const void *state);

// By value of the flat signature: whether it is mutated.
typedef WEFT_ARRAY(bool) HopMutations;
HopMutations hop_mutations(WeftArena *arena, const WeftOp *op);
// The parameters must stand for `count` values.
WeftStatus hop_expect_value_count(WeftOp *op, size_t count);

// Calls

// The types that custom ops take and return.
extern const WeftTypeConstraint hop_value;

#define HOP_CALL_ATTRS                                                                             \
  [WEFT_HOP_SYMBOL] = {.name = "callee", .kind = &weft_flat_symbol_ref_attr},                      \
  [WEFT_HOP_PARAMETERS] = {.name = "parameters", .kind = &hop_parameters},                         \
  [WEFT_CALL_ORDERED] = {.name = "ordered", .kind = &weft_unit_attr, .flags = WEFT_OPTIONAL}

// `ordered @name`, with the keyword optional.
void hop_parse_callee(WeftParser *p);
void hop_print_callee(WeftPrinter *p, const WeftOp *op);
// `: (inputs) -> results`. Adds the results' types, and returns those of the inputs.
WeftTypes hop_parse_call_types(WeftParser *p, size_t input_count);
void hop_print_call_types(WeftPrinter *p, const WeftOp *op, size_t input_count);

// Checks that the callee exists, has the op's parameters, and returns what `results` are. Gives the
// types of its flat signature.
WeftStatus hop_verify_callee(WeftOp *op, WeftResults results, WeftTypes *inputs);
// Reports that value `index` of the flat signature, described as `found`, is not what is declared.
WeftStatus hop_argument_error(WeftOp *op, size_t index, const WeftType *found);

#endif
