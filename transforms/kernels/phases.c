#include "phases.h"

#include "monoid.h"

static bool applies(const Expr *expr, WeftScalarCode code) {
  return expr->kind == EXPR_APPLY && weft_scalar_code(expr->op) == code;
}

// If `sum` is sum(exp(x - max(x))), the accumulation of that maximum.
static Accumulation *find_softmax_maximum(Phases *phases, const Expr *sum) {
  const Expr *power = sum->args[0];
  if (sum->number != WEFT_REDUCE_SUM || !applies(power, WEFT_MATH_EXP)) return NULL;
  const Expr *difference = power->args[0];
  if (!applies(difference, WEFT_ARITH_SUBF)) return NULL;
  WEFT_FOR_EACH (it, phases->accumulations)
    if (it->kind == WEFT_REDUCE_MAX && it->result == difference->args[1] &&
        it->term == difference->args[0])
      return it;
  return NULL;
}

static bool is_by_product(const Nest *nest, const Expr *reduction) {
  WEFT_FOR_EACH (it, nest->by_products)
    if (it->reduction == reduction) return true;
  return false;
}

// Returns the sweep that finishes it.
static int add_reduction(Phases *phases, const Expr *reduction, int sweep, bool is_online) {
  if (is_by_product(phases->nest, reduction)) return sweep;
  Accumulation *maximum = is_online ? find_softmax_maximum(phases, reduction) : NULL;
  if (maximum) {
    maximum->kind = REDUCE_SOFTMAX;
    maximum->sum = reduction;
    return maximum->sweep;
  }
  const Expr *position = reduction->count > 1 ? reduction->args[1] : NULL;
  WEFT_PUSH(&phases->accumulations, (Accumulation){reduction->number, reduction->args[0], position,
                                                   reduction, NULL, sweep});
  return sweep;
}

Phases phases_find(const Nest *nest, bool is_online) {
  WeftArena *arena = nest->graph.arena;
  Phases phases = {nest, 0, {arena}, WEFT_NEW_ARRAY(arena, int, nest->graph.count)};
  int *ready = phases.ready;
  WEFT_FOR_EACH (it, nest->exprs) {
    const Expr *expr = *it;
    int sweep = expr->mask ? ready[expr->mask->id] : 0;
    for (size_t i = 0; i < expr->count; i++) sweep = WEFT_MAX(sweep, ready[expr->args[i]->id]);
    if (expr->kind == EXPR_REDUCED) sweep = 1 + add_reduction(&phases, expr, sweep, is_online);
    ready[expr->id] = sweep;
    phases.count = WEFT_MAX(phases.count, sweep);
  }
  WEFT_FOR_EACH (store, nest->stores)
    if (!store->is_per_row) phases.count = WEFT_MAX(phases.count, ready[store->value->id] + 1);
  return phases;
}

Exprs phases_exprs(const Phases *phases, int sweep) {
  const Nest *nest = phases->nest;
  Exprs roots = {nest->graph.arena};
  WEFT_FOR_EACH (it, phases->accumulations)
    if (it->sweep == sweep) WEFT_PUSH(&roots, it->term);
  if (sweep == phases->count - 1) {
    WEFT_FOR_EACH (it, nest->by_products) WEFT_PUSH(&roots, it->reduction->args[0]);
    WEFT_FOR_EACH (store, nest->stores) {
      if (store->is_per_row) continue;
      WEFT_PUSH(&roots, store->value);
      WEFT_PUSH(&roots, store->offset);
    }
  }
  return expr_closure(&nest->graph, roots, false);
}

Exprs phases_loads(const Phases *phases, int sweep) {
  Exprs loads = {phases->nest->graph.arena};
  WEFT_FOR_EACH (it, phases_exprs(phases, sweep))
    if ((*it)->kind == EXPR_LOAD && !phases->ready[(*it)->id]) WEFT_PUSH(&loads, *it);
  return loads;
}
