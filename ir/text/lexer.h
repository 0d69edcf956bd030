// Splits MLIR text into tokens, in place: a token is a span of the source.
#ifndef WEFT_TEXT_LEXER_H
#define WEFT_TEXT_LEXER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Punctuation of one character is its own kind, so that the parser can write '('.
typedef int TokenKind;
enum {
  TOKEN_END = 0,
  TOKEN_ERROR = 128,
  TOKEN_KEYWORD, // any bare identifier
  TOKEN_VALUE,   // %name
  TOKEN_BLOCK,   // ^name
  TOKEN_SYMBOL,  // @name or @"name"
  TOKEN_HASH,    // #name
  TOKEN_BANG,    // !name
  TOKEN_INTEGER,
  TOKEN_FLOAT,
  TOKEN_STRING, // with its quotes
  TOKEN_ARROW,
  TOKEN_ELLIPSIS,
  TOKEN_METADATA_BEGIN, // {-#
  TOKEN_METADATA_END,   // #-}
};

typedef struct Token {
  TokenKind kind;
  bool has_escapes; // of a string or a quoted symbol
  const char *start, *end;
} Token;

typedef struct Lexer {
  Token token;
  const char *previous_end; // of the token before
  const char *begin, *end;  // of the source
  const char *line_start;   // of the token's line
  uint32_t line;
  const char *error; // why the token is TOKEN_ERROR
} Lexer;

// Skips a byte-order mark. The first lexer_advance reads the first token.
void lexer_init(Lexer *lexer, const char *text, size_t size, uint32_t first_line);
void lexer_advance(Lexer *lexer);

// Makes the token after this one start at or after `position`, which is not before this token.
void lexer_resume_at(Lexer *lexer, const char *position);

// Moves `*cursor` from an opening quote past the closing one, or to the fault that it returns.
const char *lexer_skip_string(const Lexer *lexer, const char **cursor, bool *has_escapes);

// The same for the body of an opaque type or attribute, from its '<': any text in which brackets
// and quotes are balanced.
const char *lexer_skip_body(const Lexer *lexer, const char **cursor);

// Decodes the inside of a valid string token into `out`, which needs at most `size` bytes.
// Returns the decoded size.
size_t unescape_string(const char *text, size_t size, char *out);

// Characters

enum {
  CHAR_DIGIT = 1,
  CHAR_HEX = 2,
  CHAR_LETTER = 4,  // starts a keyword: [a-zA-Z_]
  CHAR_KEYWORD = 8, // continues one: those, digits and [$.]
  CHAR_NAME = 16,   // continues the name after a sigil: those and [-]
  CHAR_MARK = 32,   // is always a token by itself
};
extern const uint8_t char_classes[256];

static inline bool char_is(char c, unsigned classes) { return char_classes[(uint8_t)c] & classes; }
static inline unsigned hex_digit_value(char c) { return (c & 15) + 9 * ((c >> 6) & 1); }

// Whether `text` would be read as one TOKEN_KEYWORD.
bool is_keyword_text(const char *text, size_t size);

#endif
