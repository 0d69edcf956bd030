#include "core/context.h"
#include "rewrite/worklist.h"

#include <weft/ir.h>

// Patterns that need more rewrites than this are taken to go round in circles.
enum { REWRITES_PER_OP = 32, SPARE_REWRITES = 100000 };

typedef struct {
  WeftRewriter rw;
  Worklist worklist;
  WeftGreedyOptions options;
  WeftGreedyCounts counts;
  int64_t budget;
  int64_t hoisted;       // constants that left their block
  WeftTable constants;   // those that have been moved to the start of their scope
  WeftMap last_constant; // by the entry block of a scope
} Driver;

typedef struct {
  const WeftBlock *scope;
  const WeftAttr *value, *extra_attrs;
  const WeftType *type;
} ConstantKey;

// The entry block of the nearest region that constants must not leave.
static WeftBlock *constant_scope(const Driver *d, const WeftOp *op) {
  for (;; op = weft_op_parent(op)) {
    const WeftOp *parent = weft_op_parent(op);
    if (parent == d->worklist.root || weft_op_has_trait(parent, WEFT_ISOLATED) ||
        !weft_op_is_registered(parent))
      return op->block->region->first;
  }
}

static uint64_t hash_constant(const ConstantKey *key) {
  return weft_hash_pointer(weft_hash_pointer(0, key->scope), key->value);
}

static bool is_constant(const void *item, const void *wanted) {
  const WeftOp *op = item;
  const ConstantKey *key = wanted;
  return op->block == key->scope && weft_op_attr(op, 0) == key->value &&
         weft_op_result_type(op, 0) == key->type && op->extra_attrs == key->extra_attrs;
}

static WeftOp *find_constant(const Driver *d, const ConstantKey *key) {
  return weft_table_find(&d->constants, hash_constant(key), is_constant, key);
}

static ConstantKey key_of(const WeftOp *op, const WeftBlock *scope) {
  return (ConstantKey){scope, weft_op_attr(op, 0), op->extra_attrs, weft_op_result_type(op, 0)};
}

static void hoist_constant(Driver *d, WeftOp *op, WeftBlock *scope) {
  void **last = weft_map_slot(&d->last_constant, scope);
  const WeftOp *previous = *last;
  d->hoisted += op->block != scope;
  if (op->edges) weft_op_bypass_edges(op);
  weft_op_move(op, scope, previous && previous->block == scope ? previous->next : scope->first);
  *last = op;
  ConstantKey key = key_of(op, scope);
  weft_table_insert(&d->constants, hash_constant(&key), op);
}

static void merge_constant(Driver *d, WeftOp *op) {
  WeftBlock *scope = constant_scope(d, op);
  ConstantKey key = key_of(op, scope);
  WeftOp *known = find_constant(d, &key);
  if (!known) hoist_constant(d, op, scope);
  if (!known || known == op) return;
  weft_rewriter_replace(&d->rw, op, weft_op_result(known, 0));
  d->counts.folded++;
}

static void erase_dead(Driver *d, WeftOp *op) {
  if (weft_op_has_trait(op, WEFT_CONSTANT)) {
    ConstantKey key = key_of(op, op->block);
    weft_table_remove(&d->constants, hash_constant(&key), op);
    if (weft_map_get(&d->last_constant, op->block) == op)
      weft_map_put(&d->last_constant, op->block, op->prev);
  }
  weft_rewriter_erase(&d->rw, op);
  d->counts.erased++;
}

static WeftValue *materialize(Driver *d, WeftOp *op, const WeftAttr *value) {
  const WeftType *type = weft_op_result_type(op, 0);
  WeftOp *known = find_constant(d, &(ConstantKey){constant_scope(d, op), value, NULL, type});
  if (known) return weft_op_result(known, 0);
  WeftBuilder *b = weft_rewriter_before(&d->rw, op);
  const WeftDialectDef *dialect = op->info->dialect;
  WeftValue *constant = dialect->materialize ? dialect->materialize(b, value, type) : NULL;
  return constant ? constant : weft_build_constant(b, value, type);
}

// c + x => x + c, so that folds and patterns need look on one side only.
static void move_constant_right(Driver *d, WeftOp *op) {
  WeftValue *left = weft_op_operand(op, 0), *right = weft_op_operand(op, 1);
  if (!weft_value_constant(left) || weft_value_constant(right)) return;
  weft_op_set_operand(op, 0, right);
  weft_op_set_operand(op, 1, left);
  d->counts.folded++;
}

static bool fold(Driver *d, WeftOp *op) {
  WeftFold folded = weft_op_def(op)->fold(op);
  WeftValue *value = folded.attr && !folded.value ? materialize(d, op, folded.attr) : folded.value;
  if (value && value != weft_op_result(op, 0))
    weft_rewriter_replace(&d->rw, op, value);
  else if (folded.in_place)
    weft_rewriter_changed(&d->rw, op);
  else
    return false;
  d->counts.folded++;
  return true;
}

static bool apply(Driver *d, WeftPattern *pattern, WeftOp *op) {
  weft_rewriter_before(&d->rw, op);
  if (!pattern(&d->rw, op)) return false;
  if (!op->is_erased) worklist_push(&d->worklist, op);
  d->rw.root = NULL;
  d->counts.rewritten++;
  return true;
}

static void apply_patterns(Driver *d, WeftOp *op) {
  const WeftOpDef *def = weft_op_def(op);
  for (size_t i = 0; d->options.canonicalize && i < WEFT_MAX_PATTERNS && def->patterns[i]; i++)
    if (apply(d, def->patterns[i], op)) return;
  for (const WeftRule *rule = d->options.rules; rule && rule->pattern; rule++)
    if ((!rule->root || rule->root == def) && apply(d, rule->pattern, op)) return;
}

static void simplify(Driver *d, WeftOp *op) {
  if (weft_op_is_dead(op)) {
    erase_dead(d, op);
    return;
  }
  if (weft_op_has_trait(op, WEFT_COMMUTATIVE)) move_constant_right(d, op);
  if (weft_op_has_trait(op, WEFT_CONSTANT))
    merge_constant(d, op);
  else if (weft_op_def(op)->fold && fold(d, op))
    return;
  if (!op->is_erased) apply_patterns(d, op);
}

static void erase_unreachable(Driver *d, WeftDominance *dominance, WeftRegion *region) {
  for (WeftBlock *block = region->first, *next; block; block = next) {
    next = block->next;
    if (weft_block_is_reachable(dominance, block)) continue;
    weft_rewriter_erase_block(&d->rw, block);
    d->counts.erased++;
  }
}

// Unreachable code may define a value by itself, which patterns are not written for.
static void erase_unreachable_blocks(Driver *d) {
  WeftDominance dominance = {{weft_scratch_begin(d->rw.ctx)}};
  WeftOp *root = d->worklist.root;
  for (WeftOp *op = root; op; op = weft_walk_next(root, op))
    for (size_t i = 0; i < op->num_regions; i++)
      erase_unreachable(d, &dominance, weft_op_region(op, i));
  weft_scratch_end(d->rw.ctx, dominance.nodes.arena);
}

static int64_t count_rewrites(const Driver *d) { return d->counts.folded + d->counts.rewritten; }

static WeftStatus sweep(Driver *d) {
  if (worklist_fill(&d->worklist)) erase_unreachable_blocks(d);
  if (!d->budget) d->budget = (int64_t)d->worklist.stack.count * REWRITES_PER_OP + SPARE_REWRITES;
  for (WeftOp *op; (op = worklist_pop(&d->worklist));) {
    const char *unused_scratch = d->rw.scratch->next;
    simplify(d, op);
    if (d->rw.scratch->next != unused_scratch) weft_arena_reset(d->rw.scratch);
    if (count_rewrites(d) <= d->budget) continue;
    worklist_abandon(&d->worklist);
    return weft_op_error(op, "is rewritten again and again: the patterns do not converge");
  }
  return WEFT_OK;
}

static int64_t count_changes(const Driver *d) {
  return count_rewrites(d) + d->counts.erased + d->hoisted;
}

// The worklist follows each change to its neighbours, but a pattern may look farther, so only a
// sweep that changes nothing shows that none applies.
static WeftStatus sweep_until_stable(Driver *d) {
  for (int64_t before = -1; before != count_changes(d);) {
    before = count_changes(d);
    WEFT_TRY(sweep(d));
  }
  return WEFT_OK;
}

WeftStatus weft_rewrite_greedily(WeftOp *root, WeftGreedyOptions options,
                                 WeftGreedyCounts *counts) {
  WeftContext *ctx = weft_op_context(root);
  WeftArena *arena = weft_scratch_begin(ctx);
  Driver d = {.worklist = {root, {arena}, {arena}},
              .options = options,
              .constants = {arena},
              .last_constant = {arena}};
  rewriter_init(&d.rw, ctx, weft_scratch_begin(ctx));
  d.rw.built.arena = arena;
  d.rw.worklist = &d.worklist;
  WeftStatus status = sweep_until_stable(&d);
  weft_scratch_end(ctx, arena);
  if (counts)
    *counts =
        (WeftGreedyCounts){counts->folded + d.counts.folded, counts->rewritten + d.counts.rewritten,
                           counts->erased + d.counts.erased};
  return status;
}
