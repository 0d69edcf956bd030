// Affine maps and integer sets.
#include "text/print.h"

typedef const WeftAffineExpr *Expr;

static void print_expr(WeftPrinter *p, Expr expr);

static bool is_negative_constant(Expr expr) {
  return expr->kind == WEFT_AFFINE_CONSTANT && expr->value < 0 && expr->value != INT64_MIN;
}

static void print_in_parentheses_if(WeftPrinter *p, Expr expr, bool condition) {
  if (condition) put_char(p, '(');
  print_expr(p, expr);
  if (condition) put_char(p, ')');
}

static void print_factor(WeftPrinter *p, Expr expr) { print_in_parentheses_if(p, expr, expr->lhs); }

// a + b * -1 is printed as a - b, a + b * -2 as a - b * 2, and a + -3 as a - 3.
static void print_sum(WeftPrinter *p, Expr lhs, Expr rhs) {
  print_expr(p, lhs);
  bool scaled = rhs->kind == WEFT_AFFINE_MUL && is_negative_constant(rhs->rhs);
  put(p, scaled || is_negative_constant(rhs) ? " - " : " + ");
  if (scaled && rhs->rhs->value == -1) {
    print_in_parentheses_if(p, rhs->lhs, rhs->lhs->kind == WEFT_AFFINE_ADD);
  } else if (scaled) {
    print_factor(p, rhs->lhs);
    put(p, " * ");
    weft_print_int(p, -rhs->rhs->value);
  } else if (is_negative_constant(rhs)) {
    weft_print_int(p, -rhs->value);
  } else {
    print_expr(p, rhs);
  }
}

static void print_product(WeftPrinter *p, Expr expr) {
  static const char *const operators[] = {[WEFT_AFFINE_MUL] = " * ",
                                          [WEFT_AFFINE_MOD] = " mod ",
                                          [WEFT_AFFINE_FLOOR_DIV] = " floordiv ",
                                          [WEFT_AFFINE_CEIL_DIV] = " ceildiv "};
  bool is_negation =
      expr->kind == WEFT_AFFINE_MUL && is_negative_constant(expr->rhs) && expr->rhs->value == -1;
  if (is_negation) put_char(p, '-');
  print_factor(p, expr->lhs);
  if (is_negation) return;
  put(p, operators[expr->kind]);
  print_factor(p, expr->rhs);
}

static void print_expr(WeftPrinter *p, Expr expr) {
  if (expr->kind == WEFT_AFFINE_ADD) {
    print_sum(p, expr->lhs, expr->rhs);
  } else if (expr->lhs) {
    print_product(p, expr);
  } else {
    if (expr->kind != WEFT_AFFINE_CONSTANT) put_char(p, expr->kind == WEFT_AFFINE_DIM ? 'd' : 's');
    weft_print_int(p, expr->value);
  }
}

static void print_declarations(WeftPrinter *p, const char *brackets, char prefix, uint32_t count) {
  put_char(p, brackets[0]);
  for (uint32_t i = 0; i < count; i++) {
    put_separator(p, i);
    put_char(p, prefix);
    put_uint(p, i);
  }
  put_char(p, brackets[1]);
}

void print_affine(WeftPrinter *p, const WeftAttr *map_or_set) {
  bool is_set = map_or_set->kind == WEFT_ATTR_AFFINE_SET;
  const __typeof__(map_or_set->affine) *affine = &map_or_set->affine;
  put(p, is_set ? "affine_set<" : "affine_map<");
  print_declarations(p, "()", 'd', affine->num_dims);
  if (affine->num_symbols) print_declarations(p, "[]", 's', affine->num_symbols);
  put(p, is_set ? " : (" : " -> (");
  for (size_t i = 0; i < affine->exprs.count; i++) {
    put_separator(p, i);
    print_expr(p, affine->exprs.items[i]);
    if (is_set) put(p, affine->is_equality[i] ? " == 0" : " >= 0");
  }
  put(p, ")>");
}
