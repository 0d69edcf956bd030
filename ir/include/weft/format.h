// Declarative assembly formats: MLIR's format language, described in docs/text-format.md.
//
//   .format = "$input $dims attr-dict `:` type($input) `->` type($result)"
#ifndef WEFT_FORMAT_H
#define WEFT_FORMAT_H

#include <weft/dialect.h>

WEFT_BEGIN_DECLS

// What `custom<Name>($a, type($b))` in a format runs. `fields` holds the table index of each
// argument, ready for the functions of parser.h and printer.h. Attributes among the arguments
// stay out of attr-dict. The format puts a space before what `print` writes, if it writes anything.
struct WeftDirective {
  const char *name;
  void (*parse)(WeftParser *p, const unsigned *fields);
  void (*print)(WeftPrinter *p, const WeftOp *op, const unsigned *fields);
};

// How a format spells the attributes of one kind, where the kind makes a shorter spelling possible.
// A kind without a syntax is spelled in full.
struct WeftAttrSyntax {
  const WeftAttr *(*parse)(WeftParser *p, const WeftAttrConstraint *kind);
  void (*print)(WeftPrinter *p, const WeftAttr *attr, const WeftAttrConstraint *kind);
  // Whether one starts at the next token. Needed only to open an optional group.
  bool (*is_next)(const WeftParser *p, const WeftAttrConstraint *kind);
};

extern const WeftAttrSyntax weft_number_syntax;      // 3 or 0.5, of the kind's type
extern const WeftAttrSyntax weft_int_array_syntax;   // [1, 2], for array<i64: 1, 2>
extern const WeftAttrSyntax weft_string_syntax;      // "text"
extern const WeftAttrSyntax weft_symbol_name_syntax; // @name, for a string
extern const WeftAttrSyntax weft_symbol_ref_syntax;  // @a::@b
extern const WeftAttrSyntax weft_type_syntax;        // f32
extern const WeftAttrSyntax weft_enum_syntax;        // slt, for the integer i of cases[i]
extern const WeftAttrSyntax weft_flags_syntax;       // `nsw, nuw` or `none`: cases[i] is bit i
extern const WeftAttrSyntax weft_stripped_syntax;    // <fast>, for #arith.fastmath<fast>

// Registration calls these. Each checks the table's format against its fields and returns it
// compiled, owned by `ctx`; or reports an error that names the field and returns NULL.
const WeftFormat *weft_format_compile_op(WeftContext *ctx, const WeftOpDef *def);
const WeftFormat *weft_format_compile_type(WeftContext *ctx, const WeftTypeDef *def);
const WeftFormat *weft_format_compile_attr(WeftContext *ctx, const WeftAttrDef *def);

WEFT_END_DECLS

#endif
