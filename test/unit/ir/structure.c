// RUN: unit-ir-structure
// Positions, dominance and the index of symbols agree with their definitions after random changes.
#include "check.h"

#include <weft/ir.h>

enum { OPS = 20000, BLOCKS = 12, GRAPHS = 300 };

static uint64_t random_state = 1;

static size_t pick(size_t count) { return (random_state = weft_hash_mix(random_state, 1)) % count; }

static WeftOp *create(WeftContext *ctx, WeftOpSpec spec) {
  return weft_op_create(weft_context_unregistered_op(ctx, weft_string("x.op")), weft_loc_unknown(),
                        &spec);
}

// Inserting again and again at one place uses up the room there.
static void positions_rise(WeftContext *ctx) {
  WeftBlock *block = weft_block_create(ctx);
  WeftOp *anchor = NULL;
  for (size_t i = 0; i < OPS; i++) {
    WeftOp *op = create(ctx, (WeftOpSpec){0});
    weft_block_insert(block, anchor, op);
    CHECK((!op->prev || weft_op_is_before(op->prev, op)) &&
          (!op->next || weft_op_is_before(op, op->next)));
    if (pick(3) == 0) anchor = pick(500) ? op : block->first;
  }
  WEFT_FOR_OPS (op, block) CHECK(!op->next || weft_op_is_before(op, op->next));
}

static void visit(WeftMap *seen, const WeftBlock *block, const WeftBlock *avoided) {
  if (block == avoided || !weft_map_add(seen, block)) return;
  for (size_t i = 0; i < block->last->num_successors; i++)
    visit(seen, weft_op_successor(block->last, i), avoided);
}

static WeftRegion *random_graph(WeftContext *ctx) {
  WeftRegion *region = weft_op_region(create(ctx, (WeftOpSpec){.num_regions = 1}), 0);
  WeftBlock *blocks[BLOCKS];
  for (size_t i = 0; i < BLOCKS; i++) blocks[i] = weft_region_add_block(region, (WeftTypes){0});
  for (size_t i = 0; i < BLOCKS; i++) {
    WeftBlock *targets[] = {blocks[1 + pick(BLOCKS - 1)], blocks[1 + pick(BLOCKS - 1)]};
    weft_block_append(blocks[i], create(ctx, (WeftOpSpec){.successors = {targets, 1 + !!pick(4)}}));
  }
  return region;
}

// A block dominates those that cannot be reached without it.
static void dominators_cut_paths(WeftContext *ctx) {
  WeftArena *arena = weft_scratch_begin(ctx);
  const WeftRegion *region = random_graph(ctx);
  WeftDominance dominance = {{arena}};
  WEFT_FOR_BLOCKS (a, region) {
    WeftMap reached = {arena};
    visit(&reached, region->first, a);
    WEFT_FOR_BLOCKS (b, region)
      CHECK(weft_block_dominates(&dominance, a, b) == !weft_map_has(&reached, b));
  }
  weft_scratch_end(ctx, arena);
}

static WeftOp *add_symbol(WeftOp *table, const WeftAttr *name) {
  WeftOp *symbol = weft_module_create(name->context, weft_loc_unknown());
  weft_block_append(weft_module_body(table), symbol);
  weft_op_set_named_attr(symbol, "sym_name", name);
  return symbol;
}

static void symbols_follow_changes(WeftContext *ctx) {
  WeftOp *table = weft_module_create(ctx, weft_loc_unknown());
  const WeftAttr *f = weft_attr_cstring(ctx, "f"), *g = weft_attr_cstring(ctx, "g");
  WeftOp *first = add_symbol(table, f), *second = add_symbol(table, f);
  CHECK(weft_symbol_lookup_in(table, f) == first);
  weft_op_set_named_attr(first, "sym_name", g);
  CHECK(weft_symbol_lookup_in(table, f) == second && weft_symbol_lookup_in(table, g) == first);
  weft_op_erase(first);
  CHECK(!weft_symbol_lookup_in(table, g));
  for (size_t i = 0; i < 100; i++) add_symbol(table, weft_symbol_unique_name(table, "f"));
  CHECK(weft_verify(table) == WEFT_OK);
}

int main(void) {
  WeftContext *ctx = weft_context_create();
  positions_rise(ctx);
  for (size_t i = 0; i < GRAPHS; i++) dominators_cut_paths(ctx);
  symbols_follow_changes(ctx);
  weft_context_destroy(ctx);
}
