// A compiled assembly format, and what else the parser and the printer must agree on.
#ifndef WEFT_TEXT_FORMAT_H
#define WEFT_TEXT_FORMAT_H

#include "text/lexer.h"

#include <weft/format.h>
#include <weft/printer.h>

#define OPERAND_SEGMENTS "operandSegmentSizes"
#define RESULT_SEGMENTS "resultSegmentSizes"

// The extra field that stands for the values of all fields together.
enum { ALL_OPERANDS = WEFT_MAX_OPERANDS, ALL_RESULTS = WEFT_MAX_RESULTS };

typedef enum {
  ELEMENT_LITERAL,
  ELEMENT_SPACE, // `text` is " ", "\n" or empty
  ELEMENT_OPERAND,
  ELEMENT_RESULT, // only within type(...)
  ELEMENT_ATTR,   // or a parameter
  ELEMENT_FLAG,   // a unit attribute, which the presence of its group spells
  ELEMENT_REGION,
  ELEMENT_SUCCESSOR,
  ELEMENT_OPERAND_TYPE,
  ELEMENT_RESULT_TYPE,
  ELEMENT_FUNCTIONAL_TYPE, // the body holds its two sides
  ELEMENT_ATTR_DICT,
  ELEMENT_ATTR_DICT_WITH_KEYWORD,
  ELEMENT_PROP_DICT,
  ELEMENT_CUSTOM,   // the body holds its arguments
  ELEMENT_SEQUENCE, // its body, as it is
  ELEMENT_OPTIONAL,
  ELEMENT_CLAUSES, // oilist: a body of sequences that each start with a keyword, in any order
  ELEMENT_PARAMS,  // a body of attributes, separated by commas
  ELEMENT_STRUCT,  // the same as `name = value`, in any order
} ElementKind;

typedef struct Element Element;

typedef struct Elements {
  const Element *items;
  size_t count;
} Elements;

struct Element {
  ElementKind kind;
  unsigned field;
  unsigned flags; // of the field; an attribute with a default counts as WEFT_OPTIONAL
  bool has_default;
  bool is_anchor;  // it is marked ^
  TokenKind token; // of a literal
  WeftString text; // of a literal, or the name of a field; ends in a NUL
  const WeftAttrConstraint *constraint;
  const WeftDirective *directive;
  const unsigned *fields;   // for the directive
  Elements body, otherwise; // the second is an optional group's `: (...)`
  const Element *anchor;    // of an optional group, in either of the two
  const Element *first;     // of an optional group: what tells the parser that it is there
  bool anchor_is_in_otherwise;
};

struct WeftFormat {
  Elements elements;
  uint64_t spelled_attrs; // the fields that the dictionaries leave out
  bool has_prop_dict;     // which then takes the other fields from attr-dict
};

static inline bool has_bit(uint64_t bits, size_t index) { return bits >> index & 1; }
static inline bool is_variable(unsigned flags) { return flags & (WEFT_OPTIONAL | WEFT_VARIADIC); }

// Whether `{}` in the custom form is a region with one block, rather than with none.
static inline bool region_implies_block(const WeftOpInfo *info, unsigned field) {
  unsigned flags = info->def->regions[field].flags;
  return flags & WEFT_IMPLICIT_TERMINATOR ||
         (info->traits & WEFT_SINGLE_BLOCK && !(flags & WEFT_OPTIONAL));
}

// `attrs` are the attributes of the current op, or the parameters of a type or an attribute.
void format_parse(WeftParser *p, const WeftFormat *format, const WeftAttr **attrs);
void format_print(WeftPrinter *p, const WeftFormat *format, const WeftAttr *const *attrs);

// Whether an attribute in the spelling of `kind` starts at the next token.
bool at_attr_of_kind(const WeftParser *p, const WeftAttrConstraint *kind);

#endif
