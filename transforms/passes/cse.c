// Walks the dominator tree with a table of the ops that are available.
#include <weft/ir.h>

enum { MERGED, ERASED }; // statistics

typedef struct {
  uint64_t hash;
  WeftOp *op;
} Available;

typedef struct {
  WeftOp *op, *survivor;
} Merge;

typedef struct {
  WeftPass *pass;
  WeftDominance dominance;
  WeftTable *table;          // of the nearest isolated region
  WEFT_ARRAY(Available) log; // what to take out of it on leaving a scope
  int64_t epoch, last_epoch; // memory is unchanged within an epoch
  WeftMap read_epochs;       // of the available ops that read memory
  WEFT_ARRAY(Merge) waiting; // for the end of their block
} Cse;

typedef struct {
  const Cse *cse;
  const WeftOp *op;
  bool reads;
} Query;

static void simplify_region(Cse *cse, WeftRegion *region);

static bool can_stand_for(const void *item, const void *key) {
  const Query *query = key;
  if (query->reads && weft_map_get_int(&query->cse->read_epochs, item, -1) != query->cse->epoch)
    return false;
  return weft_ops_equivalent(item, query->op);
}

// An op's incoming edges may move the survivor, and all its users with it. Such merges are finished
// from the end of the block backwards, so that the survivor of many moves only once.
static void merge(Cse *cse, WeftOp *op, WeftOp *survivor) {
  WeftRewriter *rw = cse->pass->rewriter;
  cse->pass->statistics[MERGED]++;
  if (!weft_op_edges_in(op) || op->block != survivor->block ||
      weft_op_has_trait(op, WEFT_CONSTANT)) {
    weft_rewriter_replace_op(rw, op, survivor);
    return;
  }
  for (size_t i = 0; i < op->num_results; i++)
    weft_rewriter_replace_uses(rw, weft_op_result(op, i), weft_op_result(survivor, i));
  WEFT_FOR_SUCCESSORS (successor, op) weft_edge_impose(survivor, successor);
  WEFT_PUSH(&cse->waiting, (Merge){op, survivor});
}

static void finish_merges(Cse *cse, const WeftBlock *block) {
  while (cse->waiting.count && WEFT_LAST(&cse->waiting).op->block == block) {
    Merge last = WEFT_POP(&cse->waiting);
    weft_rewriter_replace_op(cse->pass->rewriter, last.op, last.survivor);
  }
}

static void merge_or_offer(Cse *cse, WeftOp *op, bool reads) {
  uint64_t hash = reads ? weft_hash_mix(weft_op_hash(op), cse->epoch) : weft_op_hash(op);
  WeftOp *earlier = weft_table_find(cse->table, hash, can_stand_for, &(Query){cse, op, reads});
  if (earlier) {
    merge(cse, op, earlier);
    return;
  }
  weft_table_insert(cse->table, hash, op);
  WEFT_PUSH(&cse->log, (Available){hash, op});
  if (reads) weft_map_put_int(&cse->read_epochs, op, cse->epoch);
}

static void simplify_regions(Cse *cse, WeftOp *op) {
  WeftTable *outer = cse->table, own = {cse->pass->scratch};
  if (weft_op_has_trait(op, WEFT_ISOLATED) || !weft_op_is_registered(op) || !outer)
    cse->table = &own;
  for (size_t i = 0; i < op->num_regions; i++) simplify_region(cse, weft_op_region(op, i));
  cse->table = outer;
}

static void simplify_op(Cse *cse, WeftOp *op) {
  if (weft_op_is_dead(op)) {
    weft_rewriter_erase(cse->pass->rewriter, op);
    cse->pass->statistics[ERASED]++;
    return;
  }
  int64_t epoch = cse->epoch;
  if (op->num_regions) simplify_regions(cse, op);
  unsigned effects = weft_op_effect_kinds(op);
  bool may_write = effects & (WEFT_WRITE | WEFT_FREE | WEFT_EFFECT_ORDERED);
  cse->epoch = may_write ? ++cse->last_epoch : epoch;
  if (op->num_results && !(effects & ~WEFT_READ) &&
      !weft_op_has_trait(op, WEFT_TERMINATOR | WEFT_SYMBOL))
    merge_or_offer(cse, op, effects != 0);
}

static void leave_scope(Cse *cse, size_t log_size) {
  while (cse->log.count > log_size) {
    Available available = WEFT_POP(&cse->log);
    weft_table_remove(cse->table, available.hash, available.op);
  }
}

typedef struct {
  const WeftBlock *block;
  size_t log_size;
} Scope;

static void simplify_region(Cse *cse, WeftRegion *region) {
  size_t log_size = cse->log.count;
  WEFT_ARRAY(Scope) scopes = {cse->pass->scratch};
  WeftBlocks blocks = weft_region_dominance_order(&cse->dominance, region);
  WEFT_FOR_EACH (block, blocks) {
    while (scopes.count && !weft_block_dominates(&cse->dominance, WEFT_LAST(&scopes).block, *block))
      leave_scope(cse, WEFT_POP(&scopes).log_size);
    if (*block != region->first) WEFT_PUSH(&scopes, (Scope){*block, cse->log.count});
    // A loop or another path may have written before control got here.
    cse->epoch = ++cse->last_epoch;
    WEFT_FOR_OPS_SAFE (op, *block) simplify_op(cse, op);
    finish_merges(cse, *block);
  }
  leave_scope(cse, log_size);
}

static WeftStatus eliminate(WeftPass *pass, WEFT_UNUSED const void *options) {
  Cse cse = {pass,
             {{pass->scratch}},
             .log = {pass->scratch},
             .read_epochs = {pass->scratch},
             .waiting = {pass->scratch}};
  simplify_regions(&cse, pass->op);
  return WEFT_OK;
}

const WeftPassDef weft_cse_pass = {
    .name = "cse",
    .doc = "Merges each op that is pure, or reads unchanged memory, with an equal one that "
           "dominates it.",
    .is_local = true,
    .statistics = {[MERGED] = {"merged", "ops replaced by an earlier one"},
                   [ERASED] = {"erased", "dead ops"}},
    .run = eliminate,
};
