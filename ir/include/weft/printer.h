// What `print` hooks call; each mirrors a function of parser.h. An op's hook runs after the op's
// name, on verified IR. Nothing here adds spaces around itself unless its comment shows one.
//
//   static void print_loop(WeftPrinter *p, const WeftOp *op) {
//     weft_print(p, " ");
//     weft_print_value(p, induction_variable(op));
//     weft_print(p, " = ");
//     weft_print_operands(p, LOWER);
//     weft_print(p, " to ");
//     weft_print_operands(p, UPPER);
//     weft_print(p, " ");
//     weft_print_region(p, weft_op_region(op, BODY), WEFT_HIDE_ARGUMENTS);
//     weft_print_attr_dict(p, 0);
//   }
#ifndef WEFT_PRINTER_H
#define WEFT_PRINTER_H

#include <weft/parser.h>

WEFT_BEGIN_DECLS

void weft_print(WeftPrinter *p, const char *text);
void weft_print_string(WeftPrinter *p, WeftString text); // as it is, without quotes
void weft_print_int(WeftPrinter *p, int64_t value);
// Starts a line, `extra_indent` levels deeper than the op.
void weft_print_newline(WeftPrinter *p, unsigned extra_indent);

// Types and attributes

void weft_print_type(WeftPrinter *p, const WeftType *type);
void weft_print_types(WeftPrinter *p, WeftTypes types);       // a, b
void weft_print_arrow_types(WeftPrinter *p, WeftTypes types); // ` -> a`, ` -> (a, b)` or nothing
void weft_print_dimensions(WeftPrinter *p, WeftInts shape);   // 2x?x4x
void weft_print_attr(WeftPrinter *p, const WeftAttr *attr);
void weft_print_attr_without_type(WeftPrinter *p, const WeftAttr *attr);
void weft_print_attr_of_kind(WeftPrinter *p, const WeftAttr *attr, const WeftAttrConstraint *kind);
void weft_print_symbol_name(WeftPrinter *p, WeftString name); // @name

// The fields of the op

void weft_print_value(WeftPrinter *p, const WeftValue *value);
void weft_print_operands(WeftPrinter *p, unsigned field);       // %a, %b
void weft_print_operand_types(WeftPrinter *p, unsigned field);  // t, u
void weft_print_typed_operands(WeftPrinter *p, unsigned field); // `%a, %b : t, u` or nothing
void weft_print_result_types(WeftPrinter *p, unsigned field);   // t, u
// The types of all results, valid until a region is printed.
WeftTypes weft_printer_result_types(WeftPrinter *p);

void weft_print_attr_field(WeftPrinter *p, unsigned field);
// ` {...}` or nothing. Leaves out defaults, and attribute i if bit i of `omit` is set.
void weft_print_attr_dict(WeftPrinter *p, uint64_t omit);
void weft_print_attr_dict_with_keyword(WeftPrinter *p, uint64_t omit); // ` attributes {...}`
void weft_print_prop_dict(WeftPrinter *p, uint64_t omit); // ` <{...}>`, of the fields alone

void weft_print_successor(WeftPrinter *p, const WeftBlock *block); // ^name

// Regions

void weft_print_arguments(WeftPrinter *p, const WeftBlock *block); // (%a: t, %b: u)
// `(%a = %x, %b = %y)`: the arguments of `block` from `first` on, and the operands of `field`.
void weft_print_assignments(WeftPrinter *p, const WeftBlock *block, unsigned first, unsigned field);

enum { WEFT_HIDE_ARGUMENTS = 1 }; // the op has printed the entry block's arguments itself

// `{...}`, without the terminator if parsing would put it back.
void weft_print_region(WeftPrinter *p, const WeftRegion *region, unsigned flags);

// Names the arguments after those of `body`, unless it is empty.
void weft_print_signature(WeftPrinter *p, WeftFunctionSignature signature, const WeftRegion *body);

WEFT_END_DECLS

#endif
