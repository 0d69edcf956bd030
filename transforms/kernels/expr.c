#include "expr.h"

// Elementwise ops are equal by what they compute, wherever they stand.
static bool same_subject(const Expr *a, const Expr *b) {
  if (a->kind != EXPR_APPLY) return a->subject == b->subject;
  size_t bytes = a->op->info->attr_count * sizeof(WeftAttr *);
  return a->op->info == b->op->info && !memcmp(weft_op_attrs(a->op), weft_op_attrs(b->op), bytes);
}

static bool equal_exprs(const void *item, const void *key) {
  const Expr *a = item, *b = key;
  if (a->kind != b->kind || a->number != b->number || a->type != b->type || a->size != b->size ||
      a->mask != b->mask || a->count != b->count || !same_subject(a, b))
    return false;
  for (size_t i = 0; i < a->count; i++)
    if (a->args[i] != b->args[i] || (a->factors && a->factors[i] != b->factors[i])) return false;
  return true;
}

static uint64_t hash_expr(const Expr *expr) {
  uint64_t hash = weft_hash_mix(expr->kind, expr->number);
  hash = weft_hash_pointer(hash, expr->kind == EXPR_APPLY ? expr->op->info : expr->subject);
  hash = weft_hash_pointer(weft_hash_pointer(hash, expr->size), expr->mask);
  for (size_t i = 0; i < expr->count; i++) {
    hash = weft_hash_pointer(hash, expr->args[i]);
    if (expr->factors) hash = weft_hash_pointer(hash, expr->factors[i]);
  }
  return hash;
}

static uint64_t find_coordinates(const Expr *expr) {
  if (expr->kind == EXPR_VAR) return var_bit(expr->number);
  if (expr->kind == EXPR_REDUCED) return var_bit(VAR_ROW);
  uint64_t varies = expr->mask ? expr->mask->varies : 0;
  for (size_t i = 0; i < expr->count; i++) varies |= expr->args[i]->varies;
  return varies;
}

const Expr *expr_intern(Graph *graph, Expr expr) {
  uint64_t hash = hash_expr(&expr);
  const Expr *known = weft_table_find(&graph->table, hash, equal_exprs, &expr);
  if (known) return known;
  size_t bytes = expr.count * sizeof(void *);
  expr.args = weft_arena_copy(graph->arena, expr.args, bytes);
  if (expr.factors) expr.factors = weft_arena_copy(graph->arena, expr.factors, bytes);
  expr.id = graph->count++;
  expr.varies = find_coordinates(&expr);
  const Expr *fresh = weft_arena_copy(graph->arena, &expr, sizeof expr);
  weft_table_insert(&graph->table, hash, fresh);
  return fresh;
}

const Expr *expr_and(Graph *graph, const Expr *a, const Expr *b) {
  if (!a || !b || a == b) return a ? a : b;
  return expr_intern(graph, (Expr){EXPR_AND, .type = a->type, EXPR_ARGS(a, b)});
}

const Expr *expr_select(Graph *graph, const Expr *condition, const Expr *then, const Expr *other) {
  if (!condition || then == other) return then;
  return expr_intern(graph,
                     (Expr){EXPR_SELECT, .type = then->type, EXPR_ARGS(condition, then, other)});
}

const Expr *expr_constant(Graph *graph, const WeftAttr *number) {
  return expr_intern(graph, (Expr){EXPR_CONSTANT, .type = number->type, .attr = number});
}

// Whether narrowing `value` to `type` is exact because it is the largest of values of that type.
static bool is_maximum_of(const Expr *value, const WeftType *type) {
  return value->kind == EXPR_REDUCED && value->number == WEFT_REDUCE_MAX &&
         value->args[0]->kind == EXPR_CAST && value->args[0]->args[0]->type == type;
}

const Expr *expr_cast(Graph *graph, const Expr *value, const WeftType *type, bool is_signed) {
  if (value->type == type) return value;
  bool is_float = weft_type_is_float(type);
  if (is_float && value->kind == EXPR_CAST && value->args[0]->type == type &&
      is_maximum_of(value->args[0], value->type))
    return value->args[0];
  return expr_intern(graph, (Expr){EXPR_CAST, is_float || is_signed, type, EXPR_ARGS(value)});
}

const Expr *expr_load(Graph *graph, WeftValue *memref, const Expr *offset, const Expr *mask) {
  return expr_intern(graph, (Expr){EXPR_LOAD, .type = memref->type->element, .value = memref,
                                   .mask = mask, EXPR_ARGS(offset)});
}

Exprs expr_closure(const Graph *graph, Exprs roots, bool whole) {
  const Expr **needed = WEFT_NEW_ARRAY(graph->arena, const Expr *, graph->count);
  WEFT_FOR_EACH (it, roots)
    if (*it) needed[(*it)->id] = *it;
  for (size_t id = graph->count; id--;) {
    const Expr *expr = needed[id];
    if (!expr || (expr->kind == EXPR_REDUCED && !whole)) continue;
    if (expr->mask) needed[expr->mask->id] = expr->mask;
    for (size_t i = 0; i < expr->count; i++) needed[expr->args[i]->id] = expr->args[i];
  }
  Exprs closure = {graph->arena, needed, 0, graph->count};
  for (size_t id = 0; id < graph->count; id++)
    if (needed[id]) needed[closure.count++] = needed[id];
  return closure;
}
