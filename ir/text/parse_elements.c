// Numbers, alone and as the elements of dense and sparse data and of dense arrays.
#include "text/hex.h"
#include "text/parse.h"

enum { MAX_WORDS = WEFT_MAX_NUMBER_WIDTH / 64 };

// Numbers

typedef struct {
  bool negative;
  TokenKind kind; // TOKEN_KEYWORD for true and false
  WeftString text;
} Number;

static Number take_number(WeftParser *p) {
  Number number = {.negative = consume(p, '-'), .kind = p->lexer.token.kind};
  number.text = token_text(p);
  if (!at(p, TOKEN_INTEGER) && !at(p, TOKEN_FLOAT) &&
      (number.negative || (!at_keyword(p, "true") && !at_keyword(p, "false"))))
    parser_reject(p, "a number");
  advance(p);
  return number;
}

static _Noreturn void refuse_number(WeftParser *p, Number number, const WeftType *type,
                                    const char *why) {
  weft_parser_fail(p, number.text.data, "invalid literal for %s: %s", weft_type_text(type), why);
}

static void convert_integer(WeftParser *p, Number number, const WeftType *type, uint64_t *words) {
  if (number.kind == TOKEN_FLOAT) refuse_number(p, number, type, "it is not an integer");
  if (number.kind == TOKEN_KEYWORD) {
    if (type->width != 1) refuse_number(p, number, type, "true and false are one bit wide");
    words[0] = number.text.data[0] == 't';
    return;
  }
  WeftSignedness signedness = weft_type_is_index(type) ? WEFT_SIGNED : type->signedness;
  if (!weft_bigint_parse(words, type->width, signedness, number.text, number.negative))
    refuse_number(p, number, type, "it is out of range");
}

static void convert_float(WeftParser *p, Number number, const WeftType *type, uint64_t *words) {
  if (number.kind == TOKEN_FLOAT) {
    double value = weft_float_parse(number.text);
    WeftBits bits = weft_float_from_double(type->format, number.negative ? -value : value);
    memcpy(words, &bits, sizeof bits);
  } else if (!weft_string_starts_with(number.text, "0x")) {
    refuse_number(p, number, type, "a float needs a decimal point, or its bits in hex");
  } else if (number.negative) {
    refuse_number(p, number, type, "bits in hex take no minus sign");
  } else if (!weft_bigint_parse(words, type->width, WEFT_UNSIGNED, number.text, false)) {
    refuse_number(p, number, type, "it has too many bits");
  }
}

// `type` has passed check_width.
static void convert(WeftParser *p, Number number, const WeftType *type, uint64_t words[MAX_WORDS]) {
  if (weft_type_is_float(type))
    convert_float(p, number, type, words);
  else if (weft_type_is_int_or_index(type))
    convert_integer(p, number, type, words);
  else
    refuse_number(p, number, type, "only integer, index and float types have numbers");
}

static void check_width(WeftParser *p, const char *position, const WeftType *type) {
  if (type->width > WEFT_MAX_NUMBER_WIDTH)
    weft_parser_fail(p, position, "a number of type %s is wider than the limit of %d bits",
                     weft_type_text(type), WEFT_MAX_NUMBER_WIDTH);
}

const WeftAttr *parse_number(WeftParser *p, const WeftType *type) {
  Number number = take_number(p);
  if (!type && consume(p, ':')) type = weft_parse_type(p);
  if (!type) type = (number.kind == TOKEN_FLOAT ? weft_type_f64 : weft_type_i64)(p->context);
  // MLIR reports this one fault at the next token, which may be on a later line.
  if (number.kind == TOKEN_FLOAT && !weft_type_is_float(type))
    weft_parser_fail(p, here(p), "the literal %.*s before this is a float, but its type is %s",
                     WEFT_STRING_ARG(number.text), weft_type_text(type));
  check_width(p, number.text.data, type);
  uint64_t words[MAX_WORDS];
  convert(p, number, type, words);
  return weft_attr_from_words(type, words);
}

static void parse_number_into(WeftParser *p, const WeftType *type, size_t size, char *out) {
  uint64_t words[MAX_WORDS];
  convert(p, take_number(p), type, words);
  memcpy(out, words, size);
}

const WeftAttr *parse_array_elements(WeftParser *p, const WeftType *type, bool any) {
  size_t size = weft_type_element_bytes(type), count = 0;
  WeftBuffer data = {p->scratch};
  for (bool more = any; more; more = consume(p, ','), data.size += size, count++) {
    if (type->width == 1 && !at(p, TOKEN_KEYWORD)) parser_reject(p, "true or false");
    parse_number_into(p, type, size, weft_buffer_reserve(&data, size));
  }
  return weft_attr_dense_array(type, data.data, count);
}

// array<i64: 1, 2>
const WeftAttr *parse_dense_array(WeftParser *p) {
  advance(p);
  expect(p, '<');
  const char *start = here(p);
  const WeftType *type = weft_parse_type(p);
  bool whole_bytes = type->width == 1 || type->width % 8 == 0;
  if (!whole_bytes || !(weft_type_is_integer(type) || weft_type_is_float(type)))
    weft_parser_fail(p, start, "an array holds i1, or integers or floats of whole bytes, not %s",
                     weft_type_text(type));
  check_width(p, start, type);
  const WeftAttr *array = parse_array_elements(p, type, consume(p, ':'));
  expect(p, '>');
  return array;
}

// Literals of elements

// A literal comes before its type. It is first skipped, and then read straight into its storage.
typedef struct {
  Lexer start;
  size_t size; // of its text
} Literal;

typedef struct {
  const char *position; // of the attribute
  const WeftType *type; // of an element
  const WeftType *part; // of a number: the element or its half; NULL if elements are strings
  size_t part_size, size;
  char *data; // numbers, or pointers to string attributes
  size_t count, capacity;
  IntList shape; // as far as the brackets have shown it; WEFT_DYNAMIC while a first list is open
} Decoding;

static bool at_literal_token(const WeftParser *p) {
  return at(p, TOKEN_INTEGER) || at(p, TOKEN_FLOAT) || at(p, TOKEN_STRING) || at(p, '-') ||
         at(p, TOKEN_KEYWORD) || at(p, '[') || at(p, ']') || at(p, '(') || at(p, ')');
}

// Stops after one element or list, or at what cannot be part of one.
static Literal skip_literal(WeftParser *p) {
  Literal literal = {p->lexer};
  for (ptrdiff_t depth = 0; at_literal_token(p) || (at(p, ',') && depth > 0);) {
    depth += (at(p, '[') || at(p, '(')) - (at(p, ']') || at(p, ')'));
    bool is_last = depth <= 0 && !at(p, '-');
    advance(p);
    if (is_last) break;
  }
  literal.size = here(p) - literal.start.token.start;
  return literal;
}

// The same where a '>' follows. A list of plain numbers is skipped without lexing it.
static Literal skip_last_literal(WeftParser *p) {
  const char *end = at(p, '[') ? memchr(here(p), '>', p->lexer.end - here(p)) : NULL;
  for (const char *special = "\"/<"; end && *special; special++)
    if (memchr(here(p), *special, end - here(p))) end = NULL;
  if (!end) return skip_literal(p);
  Literal literal = {p->lexer, end - here(p)};
  advance_to(p, end);
  return literal;
}

static void parse_element(WeftParser *p, Decoding *elements) {
  if (elements->count == elements->capacity)
    weft_parser_fail(p, elements->position, "the literal has more elements than its type");
  char *out = elements->data + elements->count++ * elements->size;
  if (!elements->part) {
    if (!at(p, TOKEN_STRING)) parser_reject(p, "a string, since the element type is not a number");
    const WeftAttr *string = take_string(p);
    memcpy(out, &string, sizeof string);
  } else if (elements->part == elements->type) {
    parse_number_into(p, elements->part, elements->size, out);
  } else {
    expect(p, '(');
    parse_number_into(p, elements->part, elements->part_size, out);
    expect(p, ',');
    parse_number_into(p, elements->part, elements->part_size, out + elements->part_size);
    expect(p, ')');
  }
}

static _Noreturn void refuse_ragged(WeftParser *p) {
  weft_parser_fail(p, here(p), "the lists of the literal differ in length or depth");
}

static void parse_nested(WeftParser *p, Decoding *elements, size_t axis) {
  IntList *shape = &elements->shape;
  if (!at(p, '[')) {
    if (axis != shape->count) refuse_ragged(p);
    parse_element(p, elements);
    return;
  }
  if (axis == shape->count) {
    if (elements->count || (axis && WEFT_LAST(shape) != WEFT_DYNAMIC)) refuse_ragged(p);
    WEFT_PUSH(shape, WEFT_DYNAMIC);
  }
  descend(p);
  int64_t length = 0;
  for (; weft_parse_item(p, "[]", length); length++) parse_nested(p, elements, axis + 1);
  ascend(p);
  if (shape->items[axis] != WEFT_DYNAMIC && shape->items[axis] != length) refuse_ragged(p);
  shape->items[axis] = length;
}

static Decoding start_decoding(WeftParser *p, const char *position, const WeftType *type) {
  Decoding elements = {position, type, .size = sizeof(WeftAttr *), .shape = {p->scratch}};
  const WeftType *part = type->kind == WEFT_TYPE_COMPLEX ? type->element : type;
  if (!weft_type_is_scalar(part)) return elements;
  check_width(p, position, part);
  elements.part = part;
  elements.part_size = weft_type_element_bytes(part);
  elements.size = weft_type_element_bytes(type);
  return elements;
}

// Reads at most `limit` elements, and leaves the parser where it was.
static void read_literal(WeftParser *p, const Literal *literal, Decoding *elements, size_t limit) {
  elements->capacity = WEFT_MIN(limit, literal->size / 2 + 1);
  elements->data =
      weft_arena_alloc(weft_context_arena(p->context), elements->capacity * elements->size);
  Lexer after = p->lexer;
  p->lexer = literal->start;
  parse_nested(p, elements, 0);
  if (here(p) != literal->start.token.start + literal->size) parser_miss_token(p, '>');
  p->lexer = after;
}

static const WeftAttr *build_dense(const WeftType *type, const Decoding *elements) {
  if (elements->part) return weft_attr_dense_adopt(type, elements->data, elements->count);
  WeftAttrs strings = {(const WeftAttr *const *)elements->data, elements->count};
  return weft_attr_dense_strings(type, strings);
}

// Hex data

WeftString decode_hex_token(WeftParser *p, WeftString token) {
  if (weft_string_starts_with(token, "\"0x") && token.size % 2 == 0) {
    size_t size = (token.size - strlen("\"0x\"")) / 2;
    uint8_t *bytes = weft_arena_alloc(weft_context_arena(p->context), size);
    if (hex_decode(token.data + strlen("\"0x"), size, bytes))
      return (WeftString){(const char *)bytes, size};
  }
  weft_parser_fail(p, token.data, "expected a string of \"0x\" and pairs of hex digits");
}

// Hex data holds eight i1 to a byte; a lone 0x00 or 0xFF repeats.
static bool unpack_bits(WeftParser *p, Decoding *elements, WeftString bytes, size_t count) {
  if (bytes.size == 1 && (bytes.data[0] == '\x00' || bytes.data[0] == '\xFF'))
    count = 1;
  else if (bytes.size != count / 8 + (count % 8 != 0))
    return false;
  elements->data = weft_arena_alloc(weft_context_arena(p->context), count);
  for (size_t i = 0; i < count; i++) elements->data[i] = (char)(bytes.data[i / 8] >> i % 8 & 1);
  elements->count = count;
  return true;
}

static bool adopt_bytes(Decoding *elements, WeftString bytes, size_t count) {
  size_t size = elements->size, part_size = elements->part_size;
  if (!size || bytes.size % size || (bytes.size != size && bytes.size / size != count))
    return false;
  elements->data = (char *)bytes.data;
  elements->count = bytes.size / size;
  // Equal data must have equal bytes, so the bits that pad a number are cleared.
  unsigned top_bits = elements->part->width % 8;
  for (size_t i = part_size - 1; top_bits && i < bytes.size; i += part_size)
    elements->data[i] = (char)(elements->data[i] & ((1 << top_bits) - 1));
  return true;
}

static void read_hex(WeftParser *p, const Literal *literal, Decoding *elements, size_t count) {
  Token token = literal->start.token;
  WeftString bytes = decode_hex_token(p, span(token.start, token.end));
  bool packed = elements->type->width == 1;
  if (!(packed ? unpack_bits(p, elements, bytes, count) : adopt_bytes(elements, bytes, count)))
    weft_parser_fail(p, token.start, "%zu bytes of hex data are neither 1 nor %zu elements of %s",
                     bytes.size, count, weft_type_text(elements->type));
}

// Dense and sparse data

static const WeftType *parse_elements_type(WeftParser *p, const WeftType *type) {
  const char *start = here(p);
  if (!type) {
    expect(p, ':');
    start = here(p);
    type = weft_parse_type(p);
  }
  if (!weft_type_is_shaped(type) || !weft_type_is_static(type))
    weft_parser_fail(p, start, "elements need a type of static shape, not %s",
                     weft_type_text(type));
  if (weft_type_count_elements(type) == WEFT_DYNAMIC)
    weft_parser_fail(p, start, "the number of elements of %s overflows", weft_type_text(type));
  return type;
}

static const WeftAttr *read_dense(WeftParser *p, const char *start, const Literal *literal,
                                  const WeftType *type) {
  size_t count = weft_type_count_elements(type);
  Decoding elements = start_decoding(p, start, type->element);
  if (!literal->size) {
    if (count)
      weft_parser_fail(p, start, "the literal is empty, but %s is not", weft_type_text(type));
  } else if (literal->start.token.kind == TOKEN_STRING && elements.part) {
    read_hex(p, literal, &elements, count);
  } else {
    read_literal(p, literal, &elements, WEFT_MAX(count, 1));
    WeftInts shape = AS_SPAN(WeftInts, elements.shape);
    if (shape.count && !weft_ints_equal(shape, type->shaped.shape))
      weft_parser_fail(p, start, "the literal has the shape %s, unlike %s",
                       weft_ints_text(p->scratch, shape), weft_type_text(type));
  }
  return build_dense(type, &elements);
}

const WeftAttr *parse_dense(WeftParser *p, const WeftType *type) {
  const char *start = here(p);
  advance(p);
  expect(p, '<');
  Literal literal = skip_last_literal(p);
  expect(p, '>');
  return read_dense(p, start, &literal, parse_elements_type(p, type));
}

// Dense data of the shape that its brackets show, or else of `shape`.
static const WeftAttr *read_sparse_part(WeftParser *p, const char *start, const Literal *literal,
                                        const WeftType *element, WeftInts shape) {
  if (literal->start.token.kind != '[')
    return read_dense(p, start, literal, weft_type_tensor(shape, element));
  Decoding elements = start_decoding(p, start, element);
  read_literal(p, literal, &elements, SIZE_MAX);
  return build_dense(weft_type_tensor(AS_SPAN(WeftInts, elements.shape), element), &elements);
}

// sparse<indices, values> : type
const WeftAttr *parse_sparse(WeftParser *p, const WeftType *type) {
  const char *start = here(p);
  advance(p);
  expect(p, '<');
  Literal index_text = {0}, value_text = {0};
  if (!at(p, '>')) {
    if (at(p, TOKEN_STRING) || at(p, ',')) parser_reject(p, "indices");
    index_text = skip_literal(p);
    expect(p, ',');
    value_text = skip_literal(p);
    if (!value_text.size) parser_reject(p, "values");
  }
  expect(p, '>');
  type = parse_elements_type(p, type);
  const WeftAttr *indices =
      read_sparse_part(p, start, &index_text, weft_type_i64(p->context),
                       WEFT_INTS(index_text.size != 0, (int64_t)weft_type_rank(type)));
  const WeftAttr *values = read_sparse_part(p, start, &value_text, type->element,
                                            WEFT_INTS(weft_type_size(indices->type, 0)));
  return checked_attr(p, start, weft_attr_sparse(type, indices, values));
}
