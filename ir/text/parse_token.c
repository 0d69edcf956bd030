// Errors, and the productions of one token.
#include "text/draft.h"

#include <ctype.h>

WeftContext *weft_parser_context(const WeftParser *p) { return p->context; }
WeftArena *weft_parser_scratch(WeftParser *p) { return p->scratch; }
const char *weft_parser_position(const WeftParser *p) { return here(p); }

// Errors

static size_t count_lines(const char *start, const char *end) {
  size_t count = 0;
  for (; (start = memchr(start, '\n', end - start)); start++) count++;
  return count;
}

static WeftLoc locate(const WeftParser *p, const char *position) {
  const Lexer *lexer = &p->lexer;
  size_t line = position < lexer->line_start
                    ? lexer->line - count_lines(position, lexer->line_start)
                    : lexer->line + count_lines(lexer->line_start, position);
  const char *newline = memrchr(lexer->begin, '\n', position - lexer->begin);
  return weft_loc_position(p->file, line, position - (newline ? newline + 1 : lexer->begin) + 1);
}

static void report(WeftParser *p, WeftSeverity severity, const char *position, const char *format,
                   va_list args) {
  weft_vreport(p->context, severity, locate(p, position ? position : p->draft->position), format,
               args);
}

void parser_error(WeftParser *p, const char *position, const char *format, ...) {
  va_list args;
  va_start(args, format);
  report(p, WEFT_ERROR, position, format, args);
  va_end(args);
}

void parser_note(WeftParser *p, const char *position, const char *format, ...) {
  va_list args;
  va_start(args, format);
  report(p, WEFT_NOTE, position, format, args);
  va_end(args);
}

void parser_unwind(WeftParser *p) { longjmp(p->failure, 1); }

void weft_parser_fail(WeftParser *p, const char *position, const char *format, ...) {
  va_list args;
  va_start(args, format);
  report(p, WEFT_ERROR, position, format, args);
  va_end(args);
  parser_unwind(p);
}

static _Noreturn void fail_expected(WeftParser *p, const char *position, const char *what) {
  enum { MAX_QUOTED = 40 };
  if (at(p, TOKEN_END))
    weft_parser_fail(p, position, "expected %s, found the end of the input", what);
  WeftString text = token_text(p);
  if (text.size > MAX_QUOTED && at(p, TOKEN_STRING))
    weft_parser_fail(p, position, "expected %s, found a string", what);
  weft_parser_fail(p, position, "expected %s, found '%.*s'", what,
                   (int)WEFT_MIN(text.size, MAX_QUOTED), text.data);
}

void parser_reject(WeftParser *p, const char *what) { fail_expected(p, here(p), what); }

// Like mlir-opt, this takes the last character of a file for its end, and looks before that.
static const char *before_last_character(const Lexer *lexer) {
  const char *position = lexer->end - 1;
  while (position > lexer->begin && isspace((unsigned char)position[-1])) position--;
  return position > lexer->begin ? position : lexer->end - 1;
}

void parser_miss(WeftParser *p, const char *what) {
  const Lexer *lexer = &p->lexer;
  if (at(p, TOKEN_END) && lexer->previous_end == lexer->end && lexer->end > lexer->begin)
    fail_expected(p, before_last_character(lexer), what);
  bool starts_line = lexer->previous_end < lexer->line_start && lexer->previous_end > lexer->begin;
  fail_expected(p, starts_line ? lexer->previous_end : here(p), what);
}

static const char *describe(WeftParser *p, TokenKind kind) {
  switch (kind) {
  case TOKEN_END: return "the end of the input";
  case TOKEN_KEYWORD: return "a keyword";
  case TOKEN_VALUE: return "a value such as %x";
  case TOKEN_BLOCK: return "a block such as ^bb1";
  case TOKEN_SYMBOL: return "a symbol such as @f";
  case TOKEN_INTEGER: return "an integer";
  case TOKEN_STRING: return "a string";
  case TOKEN_ARROW: return "'->'";
  case TOKEN_METADATA_END: return "'#-}'";
  default: return weft_arena_printf(&p->arena, "'%c'", kind);
  }
}

void parser_miss_token(WeftParser *p, TokenKind kind) { parser_miss(p, describe(p, kind)); }

void parser_too_deep(WeftParser *p, const char *position) {
  weft_parser_fail(p, position, "the nesting is deeper than the limit of %d", WEFT_MAX_NESTING);
}

// Literals

bool weft_parser_at(const WeftParser *p, const char *literal) {
  switch (literal[0]) {
  case '%': return at(p, TOKEN_VALUE);
  case '^': return at(p, TOKEN_BLOCK);
  case '@': return at(p, TOKEN_SYMBOL);
  case '"': return at(p, TOKEN_STRING);
  default: return weft_string_is(token_text(p), literal);
  }
}

bool weft_parse_optional(WeftParser *p, const char *literal) {
  if (!weft_string_is(token_text(p), literal)) return false;
  advance(p);
  return true;
}

void weft_parse_literal(WeftParser *p, const char *literal) {
  if (weft_parse_optional(p, literal)) return;
  const char *quoted = weft_arena_printf(&p->arena, "'%s'", literal);
  if (char_is(literal[0], CHAR_LETTER)) parser_reject(p, quoted);
  parser_miss(p, quoted);
}

bool weft_parse_item(WeftParser *p, const char *brackets, size_t index) {
  if (index == 0) expect(p, brackets[0]);
  if (consume(p, brackets[1])) return false;
  if (index > 0 && !consume(p, ','))
    parser_miss(p, weft_arena_printf(&p->arena, "',' or '%c'", brackets[1]));
  return true;
}

WeftString weft_parse_keyword(WeftParser *p) {
  if (!at(p, TOKEN_KEYWORD)) parser_reject(p, "a keyword");
  return take_text(p);
}

// Integers

bool integer_value(WeftString digits, uint64_t max, uint64_t *value) {
  bool hex = digits.size > 1 && digits.data[1] == 'x';
  *value = 0;
  for (size_t i = hex ? 2 : 0; i < digits.size; i++)
    if (__builtin_mul_overflow(*value, hex ? 16 : 10, value) ||
        __builtin_add_overflow(*value, hex_digit_value(digits.data[i]), value))
      return false;
  return *value <= max;
}

uint64_t parse_unsigned(WeftParser *p, uint64_t max) {
  WeftString digits = expect(p, TOKEN_INTEGER);
  uint64_t value;
  if (!integer_value(digits, max, &value))
    weft_parser_fail(p, digits.data, "the integer is above the limit of %llu",
                     (unsigned long long)max);
  return value;
}

int64_t weft_parse_int(WeftParser *p) {
  bool negative = consume(p, '-');
  if (!at(p, TOKEN_INTEGER)) parser_reject(p, "an integer");
  uint64_t magnitude = parse_unsigned(p, (uint64_t)INT64_MAX + negative);
  return (int64_t)(negative ? -magnitude : magnitude);
}

// Strings

static WeftString decode_token(WeftParser *p) {
  WeftString text = token_text(p);
  if (at(p, TOKEN_SYMBOL)) text = weft_string_slice(text, 1, text.size);
  if (text.data[0] != '"') return text;
  text = weft_string_slice(text, 1, text.size - 1);
  if (!p->lexer.token.has_escapes) return text;
  char *decoded = weft_arena_alloc(&p->arena, text.size);
  return (WeftString){decoded, unescape_string(text.data, text.size, decoded)};
}

WeftString take_text(WeftParser *p) {
  WeftString text = decode_token(p);
  advance(p);
  return text;
}

const WeftAttr *take_string(WeftParser *p) {
  WeftString text = take_text(p);
  void **known = weft_string_map_slot(&p->strings, text);
  if (!*known) *known = (void *)weft_attr_string(p->context, text);
  return *known;
}

const WeftAttr *weft_parse_symbol_name(WeftParser *p) {
  if (!at(p, TOKEN_SYMBOL)) parser_reject(p, describe(p, TOKEN_SYMBOL));
  return take_string(p);
}
