// What `parse` hooks call. Most syntax needs no hook: see format.h.
//
// Bad input never returns to a hook: the parser reports it and unwinds. So a hook checks nothing,
// and takes any memory that it needs from weft_parser_scratch.
//
// An op's hook runs after the op's name and fills in the fields of its table, by index and in any
// order. Operand and result types that it leaves out are inferred, as they are for a format.
//
//   // %i = %lower to %upper { ... }
//   static void parse_loop(WeftParser *p) {
//     weft_parse_argument_name(p);
//     weft_parser_add_argument_type(p, weft_type_index(weft_parser_context(p)));
//     weft_parse_literal(p, "=");
//     weft_parse_operand(p, LOWER);
//     weft_parse_literal(p, "to");
//     weft_parse_operand(p, UPPER);
//     weft_parse_region(p, BODY);
//     weft_parse_attr_dict(p);
//   }
#ifndef WEFT_PARSER_H
#define WEFT_PARSER_H

#include <weft/builder.h>
#include <weft/diagnostics.h>

WEFT_BEGIN_DECLS

WeftContext *weft_parser_context(const WeftParser *p);
// Lives until the current op is built.
WeftArena *weft_parser_scratch(WeftParser *p);

// Errors

// Where the next token starts.
const char *weft_parser_position(const WeftParser *p);
// Reports an error at `position`, or at the op's name if that is NULL, and unwinds.
__attribute__((noreturn)) void weft_parser_fail(WeftParser *p, const char *position,
                                                const char *format, ...) WEFT_PRINTF(3, 4);

// Tokens

// A literal is a keyword or punctuation: "to", "(", "->".
void weft_parse_literal(WeftParser *p, const char *literal);
bool weft_parse_optional(WeftParser *p, const char *literal);
// Looks without consuming. "%", "^", "@" and "\"" stand for any value, block, symbol and string.
bool weft_parser_at(const WeftParser *p, const char *literal);

// Steps through a comma-separated, possibly empty list between two `brackets`:
//   for (size_t i = 0; weft_parse_item(p, "[]", i); i++) weft_parse_int(p);
bool weft_parse_item(WeftParser *p, const char *brackets, size_t index);

WeftString weft_parse_keyword(WeftParser *p);
int64_t weft_parse_int(WeftParser *p);

// Types and attributes

const WeftType *weft_parse_type(WeftParser *p);
WeftTypes weft_parse_types(WeftParser *p);       // a, b
WeftTypes weft_parse_arrow_types(WeftParser *p); // `-> a`, `-> (a, b)` or nothing
WeftInts weft_parse_dimensions(WeftParser *p);   // 2x?x4x, up to the element type
const WeftAttr *weft_parse_attr(WeftParser *p);
// A number or elements without their `: type`.
const WeftAttr *weft_parse_attr_of_type(WeftParser *p, const WeftType *type);
// The spelling that a format gives to attributes of `kind`.
const WeftAttr *weft_parse_attr_of_kind(WeftParser *p, const WeftAttrConstraint *kind);
const WeftAttr *weft_parse_symbol_name(WeftParser *p); // @name, as a string

// The fields of the op

void weft_parse_operand(WeftParser *p, unsigned field);
// `%a, %b` or nothing; returns how many.
size_t weft_parse_operands(WeftParser *p, unsigned field);
// `%a, %b : t, u` or nothing; returns how many.
size_t weft_parse_typed_operands(WeftParser *p, unsigned field);
void weft_parser_add_operand_type(WeftParser *p, unsigned field, const WeftType *type);
void weft_parser_add_operand_types(WeftParser *p, unsigned field, WeftTypes types);
void weft_parser_add_result_type(WeftParser *p, unsigned field, const WeftType *type);
void weft_parser_add_result_types(WeftParser *p, unsigned field, WeftTypes types);

// Parses attribute `field` as `$field` would in a format.
const WeftAttr *weft_parse_attr_field(WeftParser *p, unsigned field);
void weft_parser_set_attr(WeftParser *p, unsigned field, const WeftAttr *attr); // NULL: absent
void weft_parse_attr_dict(WeftParser *p);              // `{...}` or nothing
void weft_parse_attr_dict_with_keyword(WeftParser *p); // `attributes {...}` or nothing
void weft_parse_prop_dict(WeftParser *p);              // `<{...}>` or nothing

void weft_parse_successor(WeftParser *p); // ^name; appends to the op's successors

// Regions

// Names and types declared here pair up in order, as the entry arguments of the next region.
void weft_parse_argument_name(WeftParser *p); // %name
void weft_parser_add_argument_type(WeftParser *p, const WeftType *type);
void weft_parser_add_argument_types(WeftParser *p, WeftTypes types);
void weft_parse_arguments(WeftParser *p); // (%a: t, %b: u)
// `(%a = %x, %b = %y)`: names the arguments and adds the values to `field`; returns how many.
size_t weft_parse_assignments(WeftParser *p, unsigned field);

// Parses `{...}` into `field`, and adds the terminator if the table makes it implicit.
WeftRegion *weft_parse_region(WeftParser *p, unsigned field);

// The attributes are arrays of dictionaries, or NULL if all would be empty.
typedef struct WeftFunctionSignature {
  const WeftType *type;
  const WeftAttr *arg_attrs, *result_attrs;
} WeftFunctionSignature;

// `(%a: t {attrs}, ...) -> (u {attrs}, ...)`. Names, if there are any, declare the arguments.
WeftFunctionSignature weft_parse_signature(WeftParser *p);

WEFT_END_DECLS

#endif
