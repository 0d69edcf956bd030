// The parser's state, and what its files share. parse_module.c drives the others.
#ifndef WEFT_TEXT_PARSE_H
#define WEFT_TEXT_PARSE_H

#include "text/lexer.h"
#include "text/preamble.h"

#include <setjmp.h>
#include <weft/parser.h>
#include <weft/text.h>

#define ALLOW_UNREGISTERED_HINT "--allow-unregistered-dialect lets it pass"

typedef struct Draft Draft;
typedef struct Scope Scope;

typedef WEFT_ARRAY(const WeftType *) TypeList;
typedef WEFT_ARRAY(const WeftAttr *) AttrList;
typedef WEFT_ARRAY(WeftNamedAttr) NamedAttrList;
typedef WEFT_ARRAY(int64_t) IntList;

#define AS_SPAN(Span, array) ((Span){(array).items, (array).count})

// An alias stands for its definition, so a use counts toward the limits as the definition would.
typedef struct Alias {
  WeftString name;       // with its sigil
  const WeftAttr *value; // a type attribute, for a type's alias
  bool is_mentioned;     // in the body of an opaque type or attribute
  unsigned depth;
  size_t expansion;
} Alias;

// A `loc(#alias)` that comes before the alias's definition, on an op or on an argument.
typedef struct DeferredLoc {
  WeftString alias;
  WeftLoc *target;
} DeferredLoc;

typedef struct Definition {
  struct Binding *binding;
  const char *position;
} Definition;

struct WeftParser {
  Lexer lexer;
  const char *resident; // the text before it has been evicted
  WeftContext *context;
  const WeftAttr *file;
  jmp_buf failure;
  WeftArena arena;    // lives as long as the parser
  WeftArena *scratch; // the current draft's

  unsigned depth, deepest; // of nesting: now, and since the current alias definition began
  size_t expansion;        // the bytes that the aliases used so far stand for

  // What each spelling seen so far means, which spares the context's locks and most parsing.
  WeftStringMap types, attrs, strings;
  WeftMap scalar_types; // by their leading_bytes

  WeftStringMap aliases; // by name with its sigil
  WEFT_ARRAY(Alias *) alias_order;
  WeftStringMap resources; // WeftResource, by name
  WeftMap distinct;        // by number
  WEFT_ARRAY(DeferredLoc) deferred_locs;
  Preamble preamble;
  WeftStringMap undefined_mentions; // names of aliases, in opaque bodies
  bool resource_is_mentioned;       // in the body of an opaque type or attribute

  Draft *outermost_draft; // stands for the file
  Draft *draft;           // of the innermost op
  Scope *scope;           // of the innermost region
  WeftTable name_pages;
  WEFT_ARRAY(Definition) visible; // innermost last
  WEFT_ARRAY(struct EarlyUse *) early_uses;
};

// parse_token.c

// These two report without unwinding, for an error that has a note.
void parser_error(WeftParser *p, const char *position, const char *format, ...) WEFT_PRINTF(3, 4);
void parser_note(WeftParser *p, const char *position, const char *format, ...) WEFT_PRINTF(3, 4);
_Noreturn void parser_unwind(WeftParser *p);

// "expected `what`, found ...", at the current token.
_Noreturn void parser_reject(WeftParser *p, const char *what);
// The same, but where `what` is missing: on the previous token's line.
_Noreturn void parser_miss(WeftParser *p, const char *what);
_Noreturn void parser_miss_token(WeftParser *p, TokenKind kind);
_Noreturn void parser_too_deep(WeftParser *p, const char *position);

static inline const char *here(const WeftParser *p) { return p->lexer.token.start; }
static inline bool at(const WeftParser *p, TokenKind kind) { return p->lexer.token.kind == kind; }

static inline WeftString span(const char *start, const char *end) {
  return (WeftString){start, end - start};
}

static inline WeftString token_text(const WeftParser *p) {
  return span(here(p), p->lexer.token.end);
}

// The first eight bytes of `text`, which is part of the source, as a number.
static inline uint64_t leading_bytes(const WeftParser *p, WeftString text) {
  uint64_t bytes = 0;
  if (WEFT_LIKELY(p->lexer.end - text.data >= (ptrdiff_t)sizeof bytes))
    memcpy(&bytes, text.data, sizeof bytes);
  else
    memcpy(&bytes, text.data, text.size);
  return text.size < sizeof bytes ? bytes & ((1ull << 8 * text.size) - 1) : bytes;
}

// The position of the current token.
static inline WeftLoc token_loc(const WeftParser *p) {
  return weft_loc_position(p->file, p->lexer.line, here(p) - p->lexer.line_start + 1);
}

static inline void advance(WeftParser *p) {
  lexer_advance(&p->lexer);
  if (WEFT_UNLIKELY(at(p, TOKEN_ERROR))) weft_parser_fail(p, here(p), "%s", p->lexer.error);
}

// Goes on with the first token at or after `position`.
static inline void advance_to(WeftParser *p, const char *position) {
  lexer_resume_at(&p->lexer, position);
  advance(p);
}

static inline bool consume(WeftParser *p, TokenKind kind) {
  if (!at(p, kind)) return false;
  advance(p);
  return true;
}

static inline WeftString expect(WeftParser *p, TokenKind kind) {
  if (WEFT_UNLIKELY(!at(p, kind))) parser_miss_token(p, kind);
  WeftString text = token_text(p);
  advance(p);
  return text;
}

static inline bool at_keyword(const WeftParser *p, const char *keyword) {
  return at(p, TOKEN_KEYWORD) && weft_string_is(token_text(p), keyword);
}

static inline bool consume_keyword(WeftParser *p, const char *keyword) {
  return at_keyword(p, keyword) && consume(p, TOKEN_KEYWORD);
}

// Accounts for something that is `extra` levels deep, here.
static inline void reach_depth(WeftParser *p, unsigned extra, const char *position) {
  p->deepest = WEFT_MAX(p->deepest, p->depth + extra);
  if (WEFT_UNLIKELY(p->deepest > WEFT_MAX_NESTING)) parser_too_deep(p, position);
}

// Every recursive production stands between these two.
static inline void descend(WeftParser *p) {
  reach_depth(p, 1, here(p));
  p->depth++;
}

static inline void ascend(WeftParser *p) { p->depth--; }

// The value of an integer literal, decimal or hex; false if it is above `max`.
bool integer_value(WeftString digits, uint64_t max, uint64_t *value);
uint64_t parse_unsigned(WeftParser *p, uint64_t max);
// Consumes a keyword, string or symbol, and returns what it says: no sigil, quotes or escapes.
WeftString take_text(WeftParser *p);
// The same, as a string attribute.
const WeftAttr *take_string(WeftParser *p);

// parse_type.c

bool at_type(const WeftParser *p);
bool at_integer_type(const WeftParser *p);
// Appends the two sides of `(a, b) -> c`, without making a function type.
void parse_functional_type(WeftParser *p, TypeList *inputs, TypeList *results);
// The text from the current token to its closing '>', if that is short and means the same anywhere;
// else nothing.
WeftString simple_spelling(const WeftParser *p);
const WeftType *checked_type(WeftParser *p, const char *position, const WeftType *type);

// parse_attr.c, parse_elements.c, parse_affine.c

bool at_attr(const WeftParser *p);
const WeftAttr *checked_attr(WeftParser *p, const char *position, const WeftAttr *attr);
const WeftAttr *parse_symbol_ref(WeftParser *p);

// `{a = 1, b}`, in which no name repeats.
NamedAttrList parse_entries(WeftParser *p);

// Each of these takes the type that the context gives, or NULL if the text must give it.
const WeftAttr *parse_number(WeftParser *p, const WeftType *type);
const WeftAttr *parse_dense(WeftParser *p, const WeftType *type);
const WeftAttr *parse_sparse(WeftParser *p, const WeftType *type);
const WeftAttr *parse_dense_array(WeftParser *p);
// `1, 2` if there are `any`, as a dense array.
const WeftAttr *parse_array_elements(WeftParser *p, const WeftType *type, bool any);
const WeftAttr *parse_affine_map(WeftParser *p);
const WeftAttr *parse_affine_set(WeftParser *p);

// Decodes a string token "0x..." into memory that the context owns.
WeftString decode_hex_token(WeftParser *p, WeftString token);

// parse_location.c

// `loc(...)`
WeftLoc parse_location(WeftParser *p);

// The optional `loc(...)` of an op or an argument, which may name an alias that is defined later.
typedef struct TrailingLoc {
  WeftLoc loc;
  WeftString alias; // if it does
} TrailingLoc;

TrailingLoc parse_trailing_location(WeftParser *p, WeftLoc implicit);
void place_location(WeftParser *p, TrailingLoc trailing, WeftLoc *target);
void resolve_deferred_locations(WeftParser *p);

// parse_alias.c, parse_dialect.c, parse_metadata.c

void parse_alias_definition(WeftParser *p);
// What `name` stands for, which is an error if it is not defined.
const WeftAttr *use_alias(WeftParser *p, WeftString name);
// Notes the aliases and resources that the body of an opaque type or attribute names.
void note_mentions(WeftParser *p, WeftString body);

const WeftType *parse_dialect_type(WeftParser *p);
const WeftAttr *parse_dialect_attr(WeftParser *p, const WeftType *type);
// What follows the name of an author's attribute.
const WeftAttr *parse_attr_body(WeftParser *p, const WeftAttrDef *def);

// A resource's name, which declares the resource.
WeftResource *parse_resource_name(WeftParser *p);
void parse_file_metadata(WeftParser *p);

#endif
