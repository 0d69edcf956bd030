// The builtin types.
#include "text/parse.h"

const WeftType *checked_type(WeftParser *p, const char *position, const WeftType *type) {
  const char *problem = weft_type_problem(type);
  if (problem) weft_parser_fail(p, position, "%s", problem);
  return type;
}

// Lists

WeftTypes weft_parse_types(WeftParser *p) {
  TypeList types = {p->scratch};
  do WEFT_PUSH(&types, weft_parse_type(p));
  while (consume(p, ','));
  return AS_SPAN(WeftTypes, types);
}

static void parse_bracketed_types(WeftParser *p, const char *brackets, TypeList *types) {
  for (size_t i = 0; weft_parse_item(p, brackets, i); i++) WEFT_PUSH(types, weft_parse_type(p));
}

static void parse_result_types(WeftParser *p, TypeList *types) {
  if (at(p, '('))
    parse_bracketed_types(p, "()", types);
  else
    WEFT_PUSH(types, weft_parse_type(p));
}

WeftTypes weft_parse_arrow_types(WeftParser *p) {
  TypeList types = {p->scratch};
  if (consume(p, TOKEN_ARROW)) parse_result_types(p, &types);
  return AS_SPAN(WeftTypes, types);
}

void parse_functional_type(WeftParser *p, TypeList *inputs, TypeList *results) {
  parse_bracketed_types(p, "()", inputs);
  expect(p, TOKEN_ARROW);
  parse_result_types(p, results);
}

// Shapes

// Sizes are not tokens: `0x4xf32` would be a hex number and a keyword.
static void skip_times(WeftParser *p, const char *size_end) {
  if (size_end == p->lexer.end || *size_end != 'x') {
    advance_to(p, size_end);
    if (!at(p, TOKEN_KEYWORD) || *here(p) != 'x') parser_miss(p, "'x' after a size");
    size_end = here(p);
  }
  advance_to(p, size_end + 1);
}

// Looks at a size without consuming it.
static int64_t size_value(WeftParser *p, const char **end) {
  if (!at(p, TOKEN_INTEGER)) parser_miss(p, "a size");
  WeftString digits = token_text(p);
  if (weft_string_starts_with(digits, "0x")) digits.size = 1;
  uint64_t size;
  if (!integer_value(digits, INT64_MAX, &size))
    weft_parser_fail(p, here(p), "the size overflows a signed 64-bit integer");
  *end = digits.data + digits.size;
  return (int64_t)size;
}

WeftInts weft_parse_dimensions(WeftParser *p) {
  IntList shape = {p->scratch};
  while (at(p, TOKEN_INTEGER) || at(p, '?')) {
    const char *end = p->lexer.token.end;
    WEFT_PUSH(&shape, at(p, '?') ? WEFT_DYNAMIC : size_value(p, &end));
    skip_times(p, end);
  }
  return AS_SPAN(WeftInts, shape);
}

static WeftShaped parse_shape(WeftParser *p) {
  if (!at(p, '*')) return (WeftShaped){.shape = weft_parse_dimensions(p)};
  skip_times(p, p->lexer.token.end);
  return (WeftShaped){.unranked = true};
}

static WeftShaped parse_vector_shape(WeftParser *p) {
  IntList shape = {p->scratch}, scalable = {p->scratch};
  while (at(p, TOKEN_INTEGER) || at(p, '[')) {
    bool is_scalable = consume(p, '[');
    if (is_scalable) WEFT_PUSH(&scalable, (int64_t)shape.count);
    const char *end;
    WEFT_PUSH(&shape, size_value(p, &end));
    if (is_scalable) {
      advance_to(p, end);
      if (!at(p, ']')) parser_miss_token(p, ']');
      end = p->lexer.token.end;
    }
    skip_times(p, end);
  }
  return (WeftShaped){.shape = AS_SPAN(WeftInts, shape), .scalable = AS_SPAN(WeftInts, scalable)};
}

// Types with parameters; each starts after its keyword

static const WeftType *parse_vector(WeftParser *p) {
  expect(p, '<');
  WeftShaped shaped = parse_vector_shape(p);
  const WeftType *element = weft_parse_type(p);
  expect(p, '>');
  return weft_type_shaped(WEFT_TYPE_VECTOR, element, shaped);
}

static const WeftType *parse_tensor(WeftParser *p) {
  expect(p, '<');
  WeftShaped shaped = parse_shape(p);
  const WeftType *element = weft_parse_type(p);
  if (consume(p, ',') && !at(p, '>')) {
    if (shaped.unranked) weft_parser_fail(p, here(p), "an unranked tensor has no encoding");
    shaped.encoding = weft_parse_attr(p);
  }
  expect(p, '>');
  return weft_type_shaped(WEFT_TYPE_TENSOR, element, shaped);
}

// A dialect's attribute can be either, and is taken for a layout if something follows it.
static void parse_layout_or_space(WeftParser *p, WeftShaped *shaped) {
  const char *start = here(p);
  const WeftAttr *attr = weft_parse_attr(p);
  bool is_layout = attr->kind == WEFT_ATTR_AFFINE_MAP || attr->kind == WEFT_ATTR_STRIDED ||
                   (attr->kind == WEFT_ATTR_OPAQUE && at(p, ',') && !shaped->layout);
  if (shaped->memory_space)
    weft_parser_fail(p, start, "nothing may follow the memory space of a memref");
  if (is_layout && shaped->unranked) weft_parser_fail(p, start, "an unranked memref has no layout");
  *(is_layout ? &shaped->layout : &shaped->memory_space) = attr;
}

static const WeftType *parse_memref(WeftParser *p) {
  expect(p, '<');
  WeftShaped shaped = parse_shape(p);
  const WeftType *element = weft_parse_type(p);
  while (weft_parse_item(p, "<>", 1)) parse_layout_or_space(p, &shaped);
  return weft_type_shaped(WEFT_TYPE_MEMREF, element, shaped);
}

static const WeftType *parse_complex(WeftParser *p) {
  expect(p, '<');
  const WeftType *element = weft_parse_type(p);
  expect(p, '>');
  return weft_type_complex(element);
}

static const WeftType *parse_tuple(WeftParser *p) {
  TypeList members = {p->scratch};
  parse_bracketed_types(p, "<>", &members);
  return weft_type_tuple(p->context, AS_SPAN(WeftTypes, members));
}

typedef const WeftType *ParseType(WeftParser *p);

static ParseType *find_parametric(const WeftParser *p) {
  if (at_keyword(p, "tensor")) return parse_tensor;
  if (at_keyword(p, "memref")) return parse_memref;
  if (at_keyword(p, "vector")) return parse_vector;
  if (at_keyword(p, "complex")) return parse_complex;
  return at_keyword(p, "tuple") ? parse_tuple : NULL;
}

WeftString simple_spelling(const WeftParser *p) {
  enum { MAX_SIZE = 128 };
  const char *end = here(p) + WEFT_MIN(p->lexer.end - here(p), MAX_SIZE);
  if (p->lexer.token.end >= end || *p->lexer.token.end != '<') return (WeftString){0};
  int depth = 0;
  for (const char *c = p->lexer.token.end; c < end; c++) {
    if (*c == '<') depth++;
    if (*c == '>' && --depth == 0) return span(here(p), c + 1);
    if (*c == '#' || *c == '!' || *c == '"' || *c == '/' || *c == '-' || *c == '=') break;
  }
  return (WeftString){0};
}

static const WeftType *parse_parametric(WeftParser *p, ParseType *parse) {
  const char *start = here(p);
  WeftString spelling = simple_spelling(p);
  const WeftType *type = spelling.size ? weft_string_map_get(&p->types, spelling) : NULL;
  if (type) {
    advance_to(p, start + spelling.size);
    return type;
  }
  descend(p);
  advance(p);
  type = checked_type(p, start, parse(p));
  ascend(p);
  if (spelling.size) *weft_string_map_slot(&p->types, spelling) = (void *)type;
  return type;
}

static const WeftType *parse_function_type(WeftParser *p) {
  TypeList inputs = {p->scratch}, results = {p->scratch};
  descend(p);
  parse_functional_type(p, &inputs, &results);
  ascend(p);
  return weft_type_function(p->context, AS_SPAN(WeftTypes, inputs), AS_SPAN(WeftTypes, results));
}

// Types of one keyword

// The 32 of i32, si32 or ui32; else nothing.
static WeftString integer_width(WeftString word) {
  size_t digits = (word.data[0] == 's' || word.data[0] == 'u') + 1;
  if (digits >= word.size || word.data[digits - 1] != 'i') return (WeftString){0};
  for (size_t i = digits; i < word.size; i++)
    if (!char_is(word.data[i], CHAR_DIGIT)) return (WeftString){0};
  return weft_string_slice(word, digits, word.size);
}

// Any but an integer type.
static const WeftType *find_named_type(const WeftParser *p) {
  if (at_keyword(p, "index")) return weft_type_index(p->context);
  if (at_keyword(p, "none")) return weft_type_none(p->context);
  for (WeftFloatFormat format = 0; format < WEFT_FLOAT_FORMAT_COUNT; format++)
    if (at_keyword(p, weft_float_info(format)->name)) return weft_type_float(p->context, format);
  return NULL;
}

static const WeftType *integer_type(WeftParser *p, WeftString digits) {
  uint64_t width;
  if (!integer_value(digits, WEFT_MAX_INT_WIDTH, &width))
    weft_parser_fail(p, here(p), "the width is above the limit of %d bits", WEFT_MAX_INT_WIDTH);
  char first = *here(p);
  WeftSignedness signedness = first == 'i'   ? WEFT_SIGNLESS
                              : first == 's' ? WEFT_SIGNED
                                             : WEFT_UNSIGNED;
  return weft_type_integer(p->context, width, signedness);
}

static const WeftType *parse_keyword_type(WeftParser *p) {
  WeftString word = token_text(p);
  const void *key = word.size < sizeof key ? WEFT_KEY(leading_bytes(p, word)) : NULL;
  const WeftType *type = weft_map_get(&p->scalar_types, key);
  if (!type) {
    ParseType *parse = find_parametric(p);
    if (parse) return parse_parametric(p, parse);
    WeftString width = integer_width(word);
    type = width.size ? integer_type(p, width) : find_named_type(p);
    if (!type) parser_miss(p, "a type");
    if (key) weft_map_put(&p->scalar_types, key, type);
  }
  advance(p);
  return type;
}

bool at_integer_type(const WeftParser *p) {
  return at(p, TOKEN_KEYWORD) && integer_width(token_text(p)).size;
}

bool at_type(const WeftParser *p) {
  if (!at(p, TOKEN_KEYWORD)) return at(p, '(') || at(p, TOKEN_BANG);
  return at_integer_type(p) || find_parametric(p) || find_named_type(p);
}

const WeftType *weft_parse_type(WeftParser *p) {
  if (at(p, TOKEN_KEYWORD)) return parse_keyword_type(p);
  if (at(p, TOKEN_BANG)) return parse_dialect_type(p);
  if (at(p, '(')) return parse_function_type(p);
  parser_miss(p, "a type");
}
