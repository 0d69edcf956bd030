// The builtin attributes, but for numbers, elements, affine maps and locations.
#include "text/parse.h"

const WeftAttr *checked_attr(WeftParser *p, const char *position, const WeftAttr *attr) {
  const char *problem = weft_attr_problem(attr);
  if (problem) weft_parser_fail(p, position, "%s", problem);
  return attr;
}

static const WeftAttr *parse_array(WeftParser *p) {
  AttrList elements = {p->scratch};
  while (weft_parse_item(p, "[]", elements.count)) WEFT_PUSH(&elements, weft_parse_attr(p));
  return weft_attr_array(p->context, AS_SPAN(WeftAttrs, elements));
}

// `seen` takes over from a search of `entries` once that would be slow.
static bool is_repeated(const WeftAttr *name, const NamedAttrList *entries, WeftMap *seen) {
  enum { MAX_SEARCHED = 16 };
  for (size_t i = 0; i < WEFT_MIN(entries->count, MAX_SEARCHED); i++)
    if (entries->items[i].name == name) return true;
  return entries->count >= MAX_SEARCHED && !weft_map_add(seen, name);
}

NamedAttrList parse_entries(WeftParser *p) {
  NamedAttrList entries = {p->scratch};
  WeftMap seen = {p->scratch};
  while (weft_parse_item(p, "{}", entries.count)) {
    const char *start = here(p);
    if (!at(p, TOKEN_KEYWORD) && !at(p, TOKEN_STRING)) parser_miss(p, "the name of an attribute");
    const WeftAttr *name = take_string(p);
    if (!name->string.size) weft_parser_fail(p, start, "the name of an attribute cannot be empty");
    if (is_repeated(name, &entries, &seen))
      weft_parser_fail(p, start, "the dictionary already has a key '%s'", name->string.data);
    const WeftAttr *value = consume(p, '=') ? weft_parse_attr(p) : weft_attr_unit(p->context);
    WEFT_PUSH(&entries, (WeftNamedAttr){name, value});
  }
  return entries;
}

static const WeftAttr *parse_dict(WeftParser *p) {
  NamedAttrList entries = parse_entries(p);
  return weft_attr_dict(p->context, AS_SPAN(WeftNamedAttrs, entries));
}

static const WeftAttr *parse_string(WeftParser *p, const WeftType *type) {
  const WeftAttr *string = take_string(p);
  if (!type && consume(p, ':')) type = weft_parse_type(p);
  return type ? weft_attr_typed_string(string->string, type) : string;
}

// `::` is two tokens, and one colon alone belongs to whatever follows the reference.
static bool consume_double_colon(WeftParser *p) {
  if (!at(p, ':')) return false;
  Lexer before = p->lexer;
  advance(p);
  if (consume(p, ':')) return true;
  p->lexer = before;
  return false;
}

const WeftAttr *parse_symbol_ref(WeftParser *p) {
  AttrList path = {p->scratch};
  do WEFT_PUSH(&path, weft_parse_symbol_name(p));
  while (consume_double_colon(p));
  return weft_attr_nested_symbol_ref(AS_SPAN(WeftAttrs, path));
}

static int64_t parse_stride(WeftParser *p) {
  if (consume(p, '?')) return WEFT_DYNAMIC;
  bool negative = consume(p, '-');
  if (!at(p, TOKEN_INTEGER)) parser_reject(p, "an integer or '?'");
  int64_t magnitude = (int64_t)parse_unsigned(p, INT64_MAX);
  return negative ? -magnitude : magnitude;
}

// strided<[8, ?], offset: 4>
static const WeftAttr *parse_strided(WeftParser *p) {
  advance(p);
  expect(p, '<');
  IntList strides = {p->scratch};
  while (weft_parse_item(p, "[]", strides.count)) WEFT_PUSH(&strides, parse_stride(p));
  int64_t offset = 0;
  if (consume(p, ',')) {
    weft_parse_literal(p, "offset");
    expect(p, ':');
    offset = parse_stride(p);
  }
  expect(p, '>');
  return weft_attr_strided(p->context, AS_SPAN(WeftInts, strides), offset);
}

// distinct[0]<attribute>, where the number identifies it within this file
static const WeftAttr *parse_distinct(WeftParser *p, const WeftType *type) {
  const char *start = here(p);
  advance(p);
  expect(p, '[');
  const void *number = WEFT_KEY(parse_unsigned(p, UINT64_MAX));
  expect(p, ']');
  expect(p, '<');
  const WeftAttr *inner =
      at(p, '>') ? weft_attr_unit(p->context) : weft_parse_attr_of_type(p, type);
  expect(p, '>');
  const WeftAttr *distinct = weft_map_get(&p->distinct, number);
  if (!distinct) weft_map_put(&p->distinct, number, distinct = weft_attr_distinct(inner));
  if (distinct->referenced != inner)
    weft_parser_fail(p, start, "this distinct attribute was first given as referring to %s",
                     weft_attr_text(distinct->referenced));
  return distinct;
}

// dense_resource<name> : type
static const WeftAttr *parse_dense_resource(WeftParser *p, const WeftType *type) {
  advance(p);
  expect(p, '<');
  const WeftResource *resource = parse_resource_name(p);
  expect(p, '>');
  if (!type) {
    expect(p, ':');
    const char *start = here(p);
    type = weft_parse_type(p);
    if (!weft_type_is_shaped(type))
      weft_parser_fail(p, start, "expected a shaped type, found %s", weft_type_text(type));
  }
  return weft_attr_dense_resource(type, resource);
}

static const WeftAttr *parse_type_attr(WeftParser *p) {
  if (!at_type(p)) parser_miss(p, "an attribute");
  return weft_attr_type(weft_parse_type(p));
}

static const WeftAttr *parse_keyword_attr(WeftParser *p, const WeftType *type) {
  if (consume_keyword(p, "true")) return weft_attr_bool(p->context, true);
  if (consume_keyword(p, "false")) return weft_attr_bool(p->context, false);
  if (consume_keyword(p, "unit")) return weft_attr_unit(p->context);
  if (at_keyword(p, "array")) return parse_dense_array(p);
  if (at_keyword(p, "dense")) return parse_dense(p, type);
  if (at_keyword(p, "dense_resource")) return parse_dense_resource(p, type);
  if (at_keyword(p, "sparse")) return parse_sparse(p, type);
  if (at_keyword(p, "affine_map")) return parse_affine_map(p);
  if (at_keyword(p, "affine_set")) return parse_affine_set(p);
  if (at_keyword(p, "strided")) return parse_strided(p);
  if (at_keyword(p, "distinct")) return parse_distinct(p, type);
  if (at_keyword(p, "loc")) return weft_loc_to_attr(p->context, parse_location(p));
  return parse_type_attr(p);
}

bool at_attr(const WeftParser *p) {
  static const char *const keywords[] = {"true",           "false",    "unit",       "array",
                                         "dense",          "sparse",   "affine_map", "affine_set",
                                         "dense_resource", "distinct", "strided",    "loc"};
  for (size_t i = 0; i < WEFT_COUNT(keywords); i++)
    if (at_keyword(p, keywords[i])) return true;
  return at(p, TOKEN_INTEGER) || at(p, TOKEN_FLOAT) || at(p, '-') || at(p, TOKEN_STRING) ||
         at(p, TOKEN_SYMBOL) || at(p, TOKEN_HASH) || at(p, '[') || at(p, '{') || at_type(p);
}

static const WeftAttr *parse_any(WeftParser *p, const WeftType *type) {
  switch (p->lexer.token.kind) {
  case TOKEN_INTEGER:
  case TOKEN_FLOAT:
  case '-': return parse_number(p, type);
  case TOKEN_STRING: return parse_string(p, type);
  case TOKEN_SYMBOL: return parse_symbol_ref(p);
  case TOKEN_HASH: return parse_dialect_attr(p, type);
  case TOKEN_KEYWORD: return parse_keyword_attr(p, type);
  case '[': return parse_array(p);
  case '{': return parse_dict(p);
  default: return parse_type_attr(p);
  }
}

const WeftAttr *weft_parse_attr_of_type(WeftParser *p, const WeftType *type) {
  descend(p);
  const WeftAttr *attr = parse_any(p, type);
  ascend(p);
  return attr;
}

const WeftAttr *weft_parse_attr(WeftParser *p) { return weft_parse_attr_of_type(p, NULL); }
