// Affine maps and integer sets.
#include "text/parse.h"

typedef const WeftAffineExpr *Expr;

// The dimensions and symbols that a map or a set declares.
typedef struct {
  WeftStringMap names;
  uint32_t num_dims, num_symbols;
} Space;

static Expr parse_sum(WeftParser *p, const Space *space);

static Expr parse_identifier(WeftParser *p, const Space *space) {
  WeftString name = expect(p, TOKEN_KEYWORD);
  Expr expr = weft_string_map_get(&space->names, name);
  if (!expr)
    weft_parser_fail(p, name.data, "'%.*s' is not a declared dimension or symbol",
                     WEFT_STRING_ARG(name));
  return expr;
}

static Expr parse_term(WeftParser *p, const Space *space) {
  if (at(p, TOKEN_KEYWORD)) return parse_identifier(p, space);
  if (at(p, TOKEN_INTEGER)) return weft_affine_constant(p->context, weft_parse_int(p));
  bool negated = at(p, '-');
  if (!negated && !at(p, '(')) parser_reject(p, "an affine expression");
  descend(p);
  advance(p);
  Expr expr;
  if (negated && at(p, TOKEN_INTEGER)) {
    expr = weft_affine_constant(p->context, (int64_t)-parse_unsigned(p, (uint64_t)INT64_MAX + 1));
  } else if (negated) {
    expr = weft_affine_negate(parse_term(p, space));
  } else {
    expr = parse_sum(p, space);
    expect(p, ')');
  }
  ascend(p);
  return expr;
}

// WEFT_AFFINE_ADD if none of the tighter operators follows.
static WeftAffineKind product_operator(const WeftParser *p) {
  if (at(p, '*')) return WEFT_AFFINE_MUL;
  if (at_keyword(p, "mod")) return WEFT_AFFINE_MOD;
  if (at_keyword(p, "floordiv")) return WEFT_AFFINE_FLOOR_DIV;
  return at_keyword(p, "ceildiv") ? WEFT_AFFINE_CEIL_DIV : WEFT_AFFINE_ADD;
}

// A chain of operators nests as parentheses do.
static Expr within_limit(WeftParser *p, Expr expr) {
  reach_depth(p, expr->depth, here(p));
  return expr;
}

static Expr parse_product(WeftParser *p, const Space *space) {
  Expr lhs = parse_term(p, space);
  for (WeftAffineKind kind; (kind = product_operator(p)) != WEFT_AFFINE_ADD;) {
    WeftString name = token_text(p);
    advance(p);
    Expr rhs = parse_term(p, space);
    if (rhs->has_dims && (kind != WEFT_AFFINE_MUL || lhs->has_dims))
      weft_parser_fail(p, name.data, "not affine: %s operand of '%.*s' must be free of dimensions",
                       kind == WEFT_AFFINE_MUL ? "one" : "the right", WEFT_STRING_ARG(name));
    lhs = within_limit(p, weft_affine_binary(kind, lhs, rhs));
  }
  return lhs;
}

static Expr parse_sum(WeftParser *p, const Space *space) {
  Expr sum = parse_product(p, space);
  while (at(p, '+') || at(p, '-')) {
    bool subtract = at(p, '-');
    advance(p);
    Expr rhs = parse_product(p, space);
    sum = within_limit(p, subtract ? weft_affine_subtract(sum, rhs)
                                   : weft_affine_binary(WEFT_AFFINE_ADD, sum, rhs));
  }
  return sum;
}

static void declare(WeftParser *p, Space *space, Expr expr) {
  WeftString name = expect(p, TOKEN_KEYWORD);
  void **slot = weft_string_map_slot(&space->names, name);
  if (*slot) weft_parser_fail(p, name.data, "'%.*s' is declared twice", WEFT_STRING_ARG(name));
  *slot = (void *)expr;
}

// affine_map<(d0, d1)[s0]
static Space parse_space(WeftParser *p) {
  advance(p);
  expect(p, '<');
  Space space = {{{p->scratch}}};
  for (; weft_parse_item(p, "()", space.num_dims); space.num_dims++)
    declare(p, &space, weft_affine_dim(p->context, space.num_dims));
  if (!at(p, '[')) return space;
  for (; weft_parse_item(p, "[]", space.num_symbols); space.num_symbols++)
    declare(p, &space, weft_affine_symbol(p->context, space.num_symbols));
  return space;
}

const WeftAttr *parse_affine_map(WeftParser *p) {
  Space space = parse_space(p);
  expect(p, TOKEN_ARROW);
  WEFT_ARRAY(Expr) results = {p->scratch};
  while (weft_parse_item(p, "()", results.count)) WEFT_PUSH(&results, parse_sum(p, &space));
  expect(p, '>');
  return weft_attr_affine_map(p->context, space.num_dims, space.num_symbols,
                              AS_SPAN(WeftAffineExprs, results));
}

// a >= b, a <= b or a == b, as an expression to compare with zero
static Expr parse_constraint(WeftParser *p, const Space *space, bool *is_equality) {
  Expr lhs = parse_sum(p, space);
  TokenKind relation = p->lexer.token.kind;
  if (!(consume(p, '>') || consume(p, '<') || consume(p, '=')) || !consume(p, '='))
    parser_reject(p, "'>=', '<=' or '=='");
  Expr rhs = parse_sum(p, space);
  *is_equality = relation == '=';
  return relation == '<' ? weft_affine_subtract(rhs, lhs) : weft_affine_subtract(lhs, rhs);
}

const WeftAttr *parse_affine_set(WeftParser *p) {
  Space space = parse_space(p);
  expect(p, ':');
  WEFT_ARRAY(Expr) constraints = {p->scratch};
  WEFT_ARRAY(bool) equalities = {p->scratch};
  for (bool is_equality; weft_parse_item(p, "()", constraints.count);) {
    WEFT_PUSH(&constraints, parse_constraint(p, &space, &is_equality));
    WEFT_PUSH(&equalities, is_equality);
  }
  expect(p, '>');
  if (!constraints.count) { // the whole space is written 0 == 0
    WEFT_PUSH(&constraints, weft_affine_constant(p->context, 0));
    WEFT_PUSH(&equalities, true);
  }
  return weft_attr_affine_set(p->context, space.num_dims, space.num_symbols,
                              AS_SPAN(WeftAffineExprs, constraints), equalities.items);
}
