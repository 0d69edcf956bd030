// The short spellings of attributes that formats use.
#include "text/parse.h"
#include "text/print.h"

typedef const WeftAttrConstraint *Kind;

static const WeftAttrSyntax *syntax_of(Kind kind) { return kind ? kind->syntax : NULL; }

const WeftAttr *weft_parse_attr_of_kind(WeftParser *p, Kind kind) {
  if (!syntax_of(kind) || at(p, TOKEN_HASH)) return weft_parse_attr(p);
  descend(p);
  const WeftAttr *attr = kind->syntax->parse(p, kind);
  ascend(p);
  return attr;
}

// An attribute that breaks its constraint has no short spelling.
void weft_print_attr_of_kind(WeftPrinter *p, const WeftAttr *attr, Kind kind) {
  if (attr && syntax_of(kind) && weft_attr_satisfies(attr, kind))
    kind->syntax->print(p, attr, kind);
  else
    weft_print_attr(p, attr);
}

bool at_attr_of_kind(const WeftParser *p, Kind kind) {
  return syntax_of(kind) ? kind->syntax->is_next(p, kind) : at_attr(p);
}

static void print_bare(WeftPrinter *p, const WeftAttr *attr, WEFT_UNUSED Kind kind) {
  weft_print_attr_without_type(p, attr);
}

// Numbers

static const WeftAttr *parse_bare_number(WeftParser *p, Kind kind) {
  return parse_number(p, kind->type ? kind->type(p->context) : NULL);
}

static void print_bare_number(WeftPrinter *p, const WeftAttr *attr, Kind kind) {
  (kind->type ? weft_print_attr_without_type : weft_print_attr)(p, attr);
}

static bool at_number(const WeftParser *p, WEFT_UNUSED Kind kind) {
  return at(p, TOKEN_INTEGER) || at(p, TOKEN_FLOAT) || at(p, '-') || at_keyword(p, "true") ||
         at_keyword(p, "false");
}

const WeftAttrSyntax weft_number_syntax = {parse_bare_number, print_bare_number, at_number};

// The element type is the first of these whose empty array the constraint admits.
static const WeftType *array_element(WeftContext *ctx, Kind kind) {
  static const uint32_t widths[] = {64, 32, 1, 16, 8};
  for (size_t i = 0; i < WEFT_COUNT(widths); i++) {
    const WeftType *type = weft_type_int(ctx, widths[i]);
    if (weft_attr_satisfies(weft_attr_dense_array(type, NULL, 0), kind)) return type;
  }
  return weft_type_i64(ctx);
}

static const WeftAttr *parse_int_array(WeftParser *p, Kind kind) {
  expect(p, '[');
  const WeftAttr *array = parse_array_elements(p, array_element(p->context, kind), !at(p, ']'));
  expect(p, ']');
  return array;
}

static void print_int_array(WeftPrinter *p, const WeftAttr *attr, WEFT_UNUSED Kind kind) {
  put_char(p, '[');
  print_array_elements(p, attr);
  put_char(p, ']');
}

static bool at_bracket(const WeftParser *p, WEFT_UNUSED Kind kind) { return at(p, '['); }

const WeftAttrSyntax weft_int_array_syntax = {parse_int_array, print_int_array, at_bracket};

// Strings, symbols and types

static bool at_string(const WeftParser *p, WEFT_UNUSED Kind kind) { return at(p, TOKEN_STRING); }
static bool at_symbol(const WeftParser *p, WEFT_UNUSED Kind kind) { return at(p, TOKEN_SYMBOL); }
static bool at_any_type(const WeftParser *p, WEFT_UNUSED Kind kind) { return at_type(p); }

static const WeftAttr *parse_bare_string(WeftParser *p, WEFT_UNUSED Kind kind) {
  if (!at(p, TOKEN_STRING)) parser_miss_token(p, TOKEN_STRING);
  return take_string(p);
}

static const WeftAttr *parse_name(WeftParser *p, WEFT_UNUSED Kind kind) {
  return weft_parse_symbol_name(p);
}

static void print_name(WeftPrinter *p, const WeftAttr *attr, WEFT_UNUSED Kind kind) {
  weft_print_symbol_name(p, attr->string);
}

static const WeftAttr *parse_reference(WeftParser *p, WEFT_UNUSED Kind kind) {
  if (!at(p, TOKEN_SYMBOL)) parser_miss_token(p, TOKEN_SYMBOL);
  return parse_symbol_ref(p);
}

static const WeftAttr *parse_type(WeftParser *p, WEFT_UNUSED Kind kind) {
  return weft_attr_type(weft_parse_type(p));
}

const WeftAttrSyntax weft_string_syntax = {parse_bare_string, print_bare, at_string};
const WeftAttrSyntax weft_symbol_name_syntax = {parse_name, print_name, at_symbol};
const WeftAttrSyntax weft_symbol_ref_syntax = {parse_reference, print_bare, at_symbol};
const WeftAttrSyntax weft_type_syntax = {parse_type, print_bare, at_any_type};

// Enums and flags

static ptrdiff_t find_case(Kind kind, WeftString name) {
  for (ptrdiff_t i = 0; kind->cases[i]; i++)
    if (weft_string_is(name, kind->cases[i])) return i;
  return -1;
}

static _Noreturn void refuse_case(WeftParser *p, const char *position, Kind kind) {
  WeftBuffer cases = {p->scratch};
  for (size_t i = 0; kind->cases[i]; i++)
    weft_buffer_printf(&cases, "%s%s", i ? ", " : "", kind->cases[i]);
  weft_parser_fail(p, position, "expected %s, one of: %s", kind->summary,
                   weft_buffer_string(&cases).data);
}

static int64_t parse_case(WeftParser *p, Kind kind) {
  const char *start = here(p);
  ptrdiff_t index =
      at(p, TOKEN_KEYWORD) || at(p, TOKEN_STRING) ? find_case(kind, take_text(p)) : -1;
  if (index < 0) refuse_case(p, start, kind);
  return index;
}

static const WeftAttr *parse_enum(WeftParser *p, Kind kind) {
  return weft_attr_int(kind->type(p->context), parse_case(p, kind));
}

static void print_enum(WeftPrinter *p, const WeftAttr *attr, Kind kind) {
  print_keyword_or_string(p, weft_string(kind->cases[weft_attr_int_value(attr)]));
}

static bool at_case(const WeftParser *p, Kind kind) {
  return at(p, TOKEN_STRING) || find_case(kind, token_text(p)) >= 0 ||
         (kind->is_flags && at_keyword(p, "none"));
}

const WeftAttrSyntax weft_enum_syntax = {parse_enum, print_enum, at_case};

// A comma that no flag follows belongs to whatever comes next.
static bool consume_comma_before_flag(WeftParser *p, Kind kind) {
  Lexer before = p->lexer;
  if (consume(p, ',') && at_case(p, kind)) return true;
  p->lexer = before;
  return false;
}

static const WeftAttr *parse_flags(WeftParser *p, Kind kind) {
  uint64_t bits = 0;
  do
    if (!consume_keyword(p, "none")) bits |= 1ull << parse_case(p, kind);
  while (consume_comma_before_flag(p, kind));
  return weft_attr_int(kind->type(p->context), (int64_t)bits);
}

static void print_flags(WeftPrinter *p, const WeftAttr *attr, Kind kind) {
  size_t count = 0;
  for (size_t i = 0; kind->cases[i]; i++) {
    if (!has_bit(attr->words[0], i)) continue;
    put_separator(p, count++);
    print_keyword_or_string(p, weft_string(kind->cases[i]));
  }
  if (!count) put(p, "none");
}

const WeftAttrSyntax weft_flags_syntax = {parse_flags, print_flags, at_case};

// Attributes of dialects, without their names

static const WeftAttr *parse_stripped(WeftParser *p, Kind kind) {
  return parse_attr_body(p, kind->def);
}

static void print_stripped(WeftPrinter *p, const WeftAttr *attr, WEFT_UNUSED Kind kind) {
  print_attr_body(p, attr);
}

static bool at_body(const WeftParser *p, WEFT_UNUSED Kind kind) {
  return at(p, '<') || at(p, TOKEN_HASH);
}

const WeftAttrSyntax weft_stripped_syntax = {parse_stripped, print_stripped, at_body};
