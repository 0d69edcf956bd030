#include "text/lexer.h"

#include <string.h>
#include <weft/text.h>

enum {
  DIGIT = CHAR_DIGIT | CHAR_HEX | CHAR_KEYWORD | CHAR_NAME,
  LETTER = CHAR_LETTER | CHAR_KEYWORD | CHAR_NAME,
};

const uint8_t char_classes[256] = {
    ['0' ... '9'] = DIGIT,
    ['a' ... 'f'] = LETTER | CHAR_HEX,
    ['A' ... 'F'] = LETTER | CHAR_HEX,
    ['g' ... 'z'] = LETTER,
    ['G' ... 'Z'] = LETTER,
    ['_'] = LETTER,
    ['$'] = CHAR_KEYWORD | CHAR_NAME,
    ['.'] = CHAR_KEYWORD | CHAR_NAME,
    ['-'] = CHAR_NAME,
    ['(' ... ','] = CHAR_MARK, // ( ) * + ,
    ['<' ... '?'] = CHAR_MARK, // < = > ?
    [':'] = CHAR_MARK,
    ['['] = CHAR_MARK,
    [']'] = CHAR_MARK,
    ['|'] = CHAR_MARK,
    ['}'] = CHAR_MARK,
};

// The source need not end in a NUL; this pretends that it does.
static char peek(const Lexer *lexer, const char *at) { return at < lexer->end ? *at : '\0'; }

static const char *skip_class(const char *at, const char *end, unsigned classes) {
  while (at < end && char_is(*at, classes)) at++;
  return at;
}

static const char *find_or_end(const char *at, const char *end, char c) {
  const char *found = memchr(at, c, end - at);
  return found ? found : end;
}

bool is_keyword_text(const char *text, size_t size) {
  return size && char_is(text[0], CHAR_LETTER) &&
         skip_class(text, text + size, CHAR_KEYWORD) == text + size;
}

static void finish(Lexer *lexer, TokenKind kind, const char *end) {
  lexer->token.kind = kind;
  lexer->token.end = end;
}

static void refuse(Lexer *lexer, const char *at, const char *error) {
  lexer->token = (Token){.kind = TOKEN_ERROR, .start = at, .end = at};
  lexer->error = error;
}

// Strings

// Skips to the first quote, backslash or control character, or to near the end. It looks at 16
// bytes at a time, since hex data makes strings of many megabytes.
static const char *skip_plain_text(const char *at, const char *end) {
  typedef uint8_t Block __attribute__((vector_size(16)));
  for (Block block; end - at >= (ptrdiff_t)sizeof block; at += sizeof block) {
    memcpy(&block, at, sizeof block);
    Block special = (Block)((block == '"') | (block == '\\') | (block < ' '));
    uint64_t halves[2];
    memcpy(halves, &special, sizeof halves);
    if (halves[0] | halves[1])
      return at + (halves[0] ? __builtin_ctzll(halves[0]) : 64 + __builtin_ctzll(halves[1])) / 8;
  }
  return at;
}

// The length of the escape that starts at `backslash`, or 0 if it is none.
static size_t escape_length(const Lexer *lexer, const char *backslash) {
  char next = peek(lexer, backslash + 1);
  if (next == '"' || next == '\\' || next == 'n' || next == 't') return 2;
  return char_is(next, CHAR_HEX) && char_is(peek(lexer, backslash + 2), CHAR_HEX) ? 3 : 0;
}

const char *lexer_skip_string(const Lexer *lexer, const char **cursor, bool *has_escapes) {
  const char *at = skip_plain_text(*cursor + 1, lexer->end);
  for (; at < lexer->end && *at != '\n' && *at != '\v' && *at != '\f'; at++) {
    if (*at == '"') {
      *cursor = at + 1;
      return NULL;
    }
    if (*at != '\\') continue;
    size_t length = escape_length(lexer, at);
    if (!length) {
      *cursor = at;
      return "unknown escape in a string";
    }
    *has_escapes = true;
    at += length - 1;
  }
  *cursor = at;
  return "the string does not end on this line";
}

static void lex_string(Lexer *lexer, TokenKind kind, const char *quote) {
  lexer->token.has_escapes = false;
  const char *error = lexer_skip_string(lexer, &quote, &lexer->token.has_escapes);
  if (error)
    refuse(lexer, quote, error);
  else
    finish(lexer, kind, quote);
}

size_t unescape_string(const char *text, size_t size, char *out) {
  size_t length = 0;
  for (const char *end = text + size; text < end; length++) {
    char c = *text++;
    if (c == '\\') {
      c = *text++;
      if (char_is(c, CHAR_HEX))
        c = (char)(hex_digit_value(c) << 4 | hex_digit_value(*text++));
      else if (c == 'n' || c == 't')
        c = c == 'n' ? '\n' : '\t';
    }
    out[length] = c;
  }
  return length;
}

// Opaque bodies

const char *lexer_skip_body(const Lexer *lexer, const char **cursor) {
  static const char openers[4] = {'<', '[', '(', '{'}, closers[4] = {'>', ']', ')', '}'};
  char expected[WEFT_MAX_NESTING];
  size_t depth = 0;
  const char *at = *cursor;
  do {
    char c = peek(lexer, at);
    const char *opener = memchr(openers, c, sizeof openers);
    if (c == '"') {
      const char *error = lexer_skip_string(lexer, &at, &(bool){false});
      if (!error) continue;
      *cursor = at;
      return error;
    }
    if (!c) return "a bracket in the body of this type or attribute is never closed";
    if (opener) {
      if (depth == WEFT_MAX_NESTING) return "the nesting is deeper than the limit";
      expected[depth++] = closers[opener - openers];
    } else if (memchr(closers, c, sizeof closers)) {
      if (!depth || expected[depth - 1] != c)
        return "the brackets in the body of this type or attribute do not match";
      depth--;
    }
    at += c == '-' && peek(lexer, at + 1) == '>' ? 2 : 1;
  } while (depth);
  *cursor = at;
  return NULL;
}

// Other tokens

static const char *skip_exponent(const Lexer *lexer, const char *at) {
  if ((peek(lexer, at) | 0x20) != 'e') return at;
  char sign = peek(lexer, at + 1);
  const char *digits = at + 1 + (sign == '+' || sign == '-');
  const char *end = skip_class(digits, lexer->end, CHAR_DIGIT);
  return end > digits ? end : at;
}

static void lex_number(Lexer *lexer, const char *at) {
  // `0xi32` is the start of a shape, not a hex number.
  if (*at == '0' && peek(lexer, at + 1) == 'x' && char_is(peek(lexer, at + 2), CHAR_HEX)) {
    finish(lexer, TOKEN_INTEGER, skip_class(at + 2, lexer->end, CHAR_HEX));
    return;
  }
  at = skip_class(at, lexer->end, CHAR_DIGIT);
  if (peek(lexer, at) == '.')
    finish(lexer, TOKEN_FLOAT, skip_exponent(lexer, skip_class(at + 1, lexer->end, CHAR_DIGIT)));
  else
    finish(lexer, TOKEN_INTEGER, at);
}

static inline void lex_name(Lexer *lexer, TokenKind kind, const char *sigil, const char *error) {
  unsigned classes = char_is(peek(lexer, sigil + 1), CHAR_DIGIT) ? CHAR_DIGIT : CHAR_NAME;
  const char *end = skip_class(sigil + 1, lexer->end, classes);
  if (end == sigil + 1)
    refuse(lexer, sigil, error);
  else
    finish(lexer, kind, end);
}

static void lex_symbol(Lexer *lexer, const char *at) {
  char first = peek(lexer, at + 1);
  if (first == '"')
    lex_string(lexer, TOKEN_SYMBOL, at + 1);
  else if (char_is(first, CHAR_LETTER))
    finish(lexer, TOKEN_SYMBOL, skip_class(at + 1, lexer->end, CHAR_KEYWORD));
  else
    refuse(lexer, at, "expected a letter, '_' or a quote after '@'");
}

// Takes `text` as a token of `kind` if it stands at `at`.
static bool lex_exactly(Lexer *lexer, const char *at, const char *text, TokenKind kind) {
  size_t size = strlen(text);
  if ((size_t)(lexer->end - at) < size || memcmp(at, text, size) != 0) return false;
  finish(lexer, kind, at + size);
  return true;
}

static const char *skip_space(Lexer *lexer, const char *at) {
  for (const char *end = lexer->end; at < end; at++) {
    if (*at == ' ') continue;
    if ((uint8_t)*at > ' ' && *at != '/') break;
    if (*at == '\n') {
      lexer->line++;
      lexer->line_start = at + 1;
    } else if (*at == '/' && peek(lexer, at + 1) == '/') {
      while (at + 1 < end && at[1] != '\n' && at[1] != '\r') at++;
    } else if (*at != '\t' && *at != '\r' && *at != '\0') {
      break;
    }
  }
  return at;
}

static __attribute__((noinline)) void lex_rare(Lexer *lexer, const char *at) {
  if (at == lexer->end) {
    finish(lexer, TOKEN_END, at);
    return;
  }
  switch (*at) {
  case '0' ... '9': lex_number(lexer, at); break;
  case '"': lex_string(lexer, TOKEN_STRING, at); break;
  case '@': lex_symbol(lexer, at); break;
  case '^': lex_name(lexer, TOKEN_BLOCK, at, "expected a name after '^'"); break;
  case '!': lex_name(lexer, TOKEN_BANG, at, "expected a name after '!'"); break;
  case '#':
    if (!lex_exactly(lexer, at, "#-}", TOKEN_METADATA_END))
      lex_name(lexer, TOKEN_HASH, at, "expected a name after '#'");
    break;
  case '-':
    if (!lex_exactly(lexer, at, "->", TOKEN_ARROW)) finish(lexer, '-', at + 1);
    break;
  case '{':
    if (!lex_exactly(lexer, at, "{-#", TOKEN_METADATA_BEGIN)) finish(lexer, '{', at + 1);
    break;
  case '.':
    if (!lex_exactly(lexer, at, "...", TOKEN_ELLIPSIS)) refuse(lexer, at, "unexpected '.'");
    break;
  case '/': finish(lexer, '/', at + 1); break;
  default:
    refuse(lexer, at,
           *at & 0x80 ? "unexpected character: text other than ASCII belongs in quotes"
                      : "unexpected character");
  }
}

// The three commonest kinds of token are tried first, in a function that needs no stack frame.
void lexer_advance(Lexer *lexer) {
  lexer->previous_end = lexer->token.end;
  const char *at = lexer->token.start = skip_space(lexer, lexer->token.end);
  char first = peek(lexer, at);
  if (char_is(first, CHAR_MARK))
    finish(lexer, first, at + 1);
  else if (first == '%')
    lex_name(lexer, TOKEN_VALUE, at, "expected a name after '%'");
  else if (char_is(first, CHAR_LETTER))
    finish(lexer, TOKEN_KEYWORD, skip_class(at + 1, lexer->end, CHAR_KEYWORD));
  else
    lex_rare(lexer, at);
}

void lexer_init(Lexer *lexer, const char *text, size_t size, uint32_t first_line) {
  static const char byte_order_mark[] = "\xEF\xBB\xBF";
  const char *end = text + size;
  if (size >= 3 && memcmp(text, byte_order_mark, 3) == 0) text += 3;
  *lexer = (Lexer){.token = {.start = text, .end = text},
                   .begin = text,
                   .end = end,
                   .line_start = text,
                   .line = first_line};
}

void lexer_resume_at(Lexer *lexer, const char *position) {
  for (const char *at = lexer->token.start; (at = find_or_end(at, position, '\n')) < position;) {
    lexer->line++;
    lexer->line_start = ++at;
  }
  lexer->token.end = position;
}
