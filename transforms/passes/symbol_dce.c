#include <weft/ir.h>

enum { ERASED }; // statistics

typedef struct {
  WeftMap live;
  WEFT_ARRAY(WeftOp *) pending; // live, with references not yet followed
  const WeftOp *user;
} Liveness;

static void keep(Liveness *liveness, WeftOp *op) {
  if (op && weft_map_add(&liveness->live, op)) WEFT_PUSH(&liveness->pending, op);
}

// @a::@b keeps both.
static void follow(void *data, const WeftAttr *ref) {
  Liveness *liveness = data;
  const WeftOp *user = liveness->user;
  // The attributes of a table itself refer to what is around it, or else to what it holds.
  WeftOp *symbol = weft_symbol_lookup(weft_op_parent(user), ref->path.items[0]);
  if (!symbol) symbol = weft_symbol_lookup(user, ref->path.items[0]);
  for (size_t i = 1; symbol; i++) {
    keep(liveness, symbol);
    symbol = i < ref->path.count ? weft_symbol_lookup_in(symbol, ref->path.items[i]) : NULL;
  }
}

static bool is_discardable(const WeftOp *op) {
  return weft_op_has_trait(op, WEFT_SYMBOL) && weft_symbol_attr(op) && !weft_symbol_is_public(op) &&
         !weft_op_has_uses(op) && weft_op_has_trait(weft_op_parent(op), WEFT_SYMBOL_TABLE);
}

// Follows the references in a live op, but not in the private symbols that it holds.
static void scan(Liveness *liveness, const WeftOp *root) {
  for (const WeftOp *op = root; op;) {
    if (op != root && is_discardable(op)) {
      op = weft_walk_skip(root, op);
      continue;
    }
    liveness->user = op;
    weft_op_visit_references(op, follow, liveness);
    op = weft_walk_next(root, op);
  }
}

static bool is_nested_visibility(const WeftOp *op) {
  const WeftAttr *visibility = weft_op_find_attr(op, "sym_visibility");
  return visibility && weft_string_is(visibility->string, "nested");
}

static WeftStatus erase_dead_symbols(WeftPass *pass, WEFT_UNUSED const void *options) {
  WeftOp *root = pass->op;
  Liveness liveness = {{pass->scratch}, {pass->scratch}};
  keep(&liveness, root);
  // What lies outside the root cannot be seen, and may refer to these.
  if (weft_op_parent(root))
    WEFT_FOR_NESTED_OPS (op, root)
      if (is_discardable(op) && is_nested_visibility(op)) keep(&liveness, op);
  while (liveness.pending.count) {
    WeftOp *op = WEFT_POP(&liveness.pending);
    if (op == root || (weft_op_contains(root, op) && is_discardable(op))) scan(&liveness, op);
  }
  WEFT_FOR_NESTED_OPS_SAFE (op, root) {
    if (!is_discardable(op) || weft_map_has(&liveness.live, op)) continue;
    weft_rewriter_erase(pass->rewriter, op);
    pass->statistics[ERASED]++;
  }
  return WEFT_OK;
}

const WeftPassDef weft_symbol_dce_pass = {
    .name = "symbol-dce",
    .doc = "Erases the private symbols that nothing live refers to.",
    .statistics = {[ERASED] = {"erased", "symbols erased"}},
    .run = erase_dead_symbols,
};
