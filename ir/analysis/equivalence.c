#include "core/rules.h"

#include <weft/equivalence.h>
#include <weft/order.h>
#include <weft/walk.h>

static uint64_t hash_signature(uint64_t hash, const WeftOp *op) {
  hash = weft_hash_pointer(hash, op->info);
  if (op->extra_attrs) hash = weft_hash_pointer(hash, op->extra_attrs);
  for (unsigned i = 0; i < op->info->attr_count; i++)
    hash = weft_hash_pointer(hash, weft_op_attr(op, i));
  for (size_t i = 0; i < op->num_results; i++)
    hash = weft_hash_pointer(hash, weft_op_result_type(op, i));
  return hash;
}

static uint64_t hash_operands(uint64_t hash, const WeftOp *op) {
  if (weft_op_has_trait(op, WEFT_COMMUTATIVE))
    return weft_hash_mix(hash, weft_hash_pointer(0, weft_op_operand(op, 0)) +
                                   weft_hash_pointer(0, weft_op_operand(op, 1)));
  for (size_t i = 0; i < op->num_operands; i++)
    hash = weft_hash_pointer(hash, weft_op_operand(op, i));
  return hash;
}

// The values that regions capture tell otherwise equal ops apart; their own values cannot be
// hashed.
static uint64_t hash_regions(uint64_t hash, const WeftOp *root) {
  WEFT_FOR_NESTED_OPS (op, root) {
    hash = hash_signature(hash, op);
    WEFT_FOR_EACH (use, weft_op_operands(op))
      if (!weft_value_is_inside(use->value, root)) hash = weft_hash_pointer(hash, use->value);
  }
  return hash;
}

uint64_t weft_op_hash(const WeftOp *op) {
  uint64_t hash = hash_operands(hash_signature(0, op), op);
  return op->num_regions ? hash_regions(hash, op) : hash;
}

static bool same_signature(const WeftOp *a, const WeftOp *b) {
  if (a->info != b->info || a->extra_attrs != b->extra_attrs ||
      a->num_operands != b->num_operands || a->num_results != b->num_results ||
      a->num_regions != b->num_regions || a->num_successors != b->num_successors)
    return false;
  for (unsigned i = 0; i < a->info->attr_count; i++)
    if (weft_op_attr(a, i) != weft_op_attr(b, i)) return false;
  for (size_t i = 0; i < a->num_results; i++)
    if (weft_op_result_type(a, i) != weft_op_result_type(b, i)) return false;
  size_t ends = layout_recorded_ends(a->info->operands) + layout_recorded_ends(a->info->results);
  return !ends || !memcmp(op_operand_ends(a), op_operand_ends(b), ends * sizeof(uint32_t));
}

static bool same_operands(const WeftOp *a, const WeftOp *b) {
  if (weft_op_has_trait(a, WEFT_COMMUTATIVE) && weft_op_operand(a, 0) == weft_op_operand(b, 1))
    return weft_op_operand(a, 1) == weft_op_operand(b, 0);
  for (size_t i = 0; i < a->num_operands; i++)
    if (weft_op_operand(a, i) != weft_op_operand(b, i)) return false;
  return true;
}

static bool pair_regions(WeftMap *twins, const WeftOp *a, const WeftOp *b);

// Matches two blocks in all but their connections, and records which parts correspond.
static bool pair_blocks(WeftMap *twins, const WeftBlock *a, const WeftBlock *b) {
  if (a->num_arguments != b->num_arguments) return false;
  weft_map_put(twins, a, b);
  for (size_t i = 0; i < a->num_arguments; i++) {
    if (a->arguments[i]->type != b->arguments[i]->type) return false;
    weft_map_put(twins, a->arguments[i], b->arguments[i]);
  }
  const WeftOp *x = a->first, *y = b->first;
  for (; x && y; x = x->next, y = y->next) {
    if (!same_signature(x, y) || !pair_regions(twins, x, y)) return false;
    weft_map_put(twins, x, y);
    for (size_t i = 0; i < x->num_results; i++)
      weft_map_put(twins, weft_op_result(x, i), weft_op_result(y, i));
  }
  return x == y;
}

static bool pair_regions(WeftMap *twins, const WeftOp *a, const WeftOp *b) {
  for (size_t i = 0; i < a->num_regions; i++) {
    const WeftBlock *x = weft_op_body(a, i), *y = weft_op_body(b, i);
    for (; x && y; x = x->next, y = y->next)
      if (!pair_blocks(twins, x, y)) return false;
    if (x != y) return false;
  }
  return true;
}

static bool same_connections(const WeftMap *twins, const WeftOp *a, const WeftOp *b) {
  for (size_t i = 0; i < a->num_operands; i++)
    if (weft_map_value(twins, weft_op_operand(a, i)) != weft_op_operand(b, i)) return false;
  for (size_t i = 0; i < a->num_successors; i++)
    if (weft_map_get(twins, weft_op_successor(a, i)) != weft_op_successor(b, i)) return false;
  ptrdiff_t unmatched = 0;
  WEFT_FOR_PREDECESSORS (predecessor, b) unmatched++;
  WEFT_FOR_PREDECESSORS (predecessor, a) {
    if (!weft_edge_exists(weft_map_get(twins, predecessor), b)) return false;
    unmatched--;
  }
  return !unmatched;
}

static bool same_regions(WeftMap *twins, const WeftOp *a, const WeftOp *b) {
  if (!pair_regions(twins, a, b)) return false;
  WEFT_FOR_NESTED_OPS (op, a)
    if (!same_connections(twins, op, weft_map_get(twins, op))) return false;
  return true;
}

bool weft_op_regions_equivalent(const WeftOp *a, const WeftOp *b) {
  if (a->num_regions != b->num_regions) return false;
  WeftMap twins = {weft_scratch_begin(weft_op_context(a))};
  bool same = same_regions(&twins, a, b);
  weft_scratch_end(weft_op_context(a), twins.arena);
  return same;
}

bool weft_ops_equivalent(const WeftOp *a, const WeftOp *b) {
  if (!same_signature(a, b) || !same_operands(a, b)) return false;
  for (size_t i = 0; i < a->num_successors; i++)
    if (weft_op_successor(a, i) != weft_op_successor(b, i)) return false;
  return !a->num_regions || weft_op_regions_equivalent(a, b);
}
