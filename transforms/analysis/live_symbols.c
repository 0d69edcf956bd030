#include "analysis/live_symbols.h"

#include <weft/ir.h>

typedef struct {
  SymbolSweep sweep;
  WeftOp *root;
  WeftMap live;
  WEFT_ARRAY(WeftOp *) pending; // live, with references not yet followed
  const WeftOp *user;           // whose references are being followed
} Liveness;

// What lies around the root cannot be seen, and may refer to symbols of `nested` visibility.
static bool is_hidden(const Liveness *liveness, const WeftOp *symbol) {
  if (weft_symbol_is_public(symbol)) return false;
  return !weft_op_parent(liveness->root) ||
         weft_string_is(weft_op_find_attr(symbol, "sym_visibility")->string, "private");
}

static bool may_erase(const Liveness *liveness, const WeftOp *op) {
  if (!weft_op_has_trait(op, WEFT_SYMBOL) || op == liveness->root || !weft_symbol_attr(op))
    return false;
  if (!weft_op_has_trait(weft_op_parent(op), WEFT_SYMBOL_TABLE) || weft_op_has_uses(op))
    return false;
  return is_hidden(liveness, op) && (!liveness->sweep.may_erase || liveness->sweep.may_erase(op));
}

static void keep(Liveness *liveness, WeftOp *symbol) {
  if (weft_op_contains(liveness->root, symbol) && may_erase(liveness, symbol) &&
      weft_map_add(&liveness->live, symbol))
    WEFT_PUSH(&liveness->pending, symbol);
}

// @a::@b keeps both.
static void follow(void *data, const WeftAttr *ref) {
  Liveness *liveness = data;
  // The attributes of a table refer to what is around it, or else to what it holds.
  WeftOp *symbol = weft_symbol_lookup(weft_op_parent(liveness->user), ref->path.items[0]);
  if (!symbol) symbol = weft_symbol_lookup(liveness->user, ref->path.items[0]);
  for (size_t i = 1; symbol; i++) {
    keep(liveness, symbol);
    symbol = i < ref->path.count ? weft_symbol_lookup_in(symbol, ref->path.items[i]) : NULL;
  }
}

static WeftStatus scan(Liveness *liveness, WeftOp *top) {
  for (WeftOp *op = top; op;) {
    if (op != top && may_erase(liveness, op)) {
      op = weft_walk_skip(top, op);
      continue;
    }
    if (liveness->sweep.prepare) WEFT_TRY(liveness->sweep.prepare(liveness->sweep.user, op));
    liveness->user = op;
    weft_op_visit_references(op, follow, liveness);
    op = weft_walk_next(top, op);
  }
  return WEFT_OK;
}

WeftStatus erase_dead_symbols(WeftPass *pass, SymbolSweep sweep, int64_t *erased) {
  if (weft_op_parent(pass->op) && !weft_op_has_trait(pass->op, WEFT_SYMBOL_TABLE))
    return weft_op_error(pass->op, "is no symbol table: run the pass on the module around it");
  Liveness liveness = {sweep, pass->op, {pass->scratch}, {pass->scratch}};
  WEFT_TRY(scan(&liveness, pass->op));
  while (liveness.pending.count) WEFT_TRY(scan(&liveness, WEFT_POP(&liveness.pending)));
  WEFT_FOR_NESTED_OPS_SAFE (op, pass->op) {
    if (!may_erase(&liveness, op) || weft_map_has(&liveness.live, op)) continue;
    weft_rewriter_erase(pass->rewriter, op);
    ++*erased;
  }
  return WEFT_OK;
}
