// Adding an edge against the order of a block, by moving ops.
#include <weft/context.h>
#include <weft/effects.h>
#include <weft/order.h>

#include <stdlib.h>

// A search among the ops from `first` to `last`, which stand in that order in one block.
typedef struct {
  WeftOp *first, *last;
  WeftMap is_found;
  WEFT_ARRAY(WeftOp *) found;
  size_t expanded; // how many of them have had their neighbours looked at
} Search;

static void find(Search *search, WeftOp *op) {
  if (op && op->block == search->first->block && !weft_op_is_before(op, search->first) &&
      !weft_op_is_before(search->last, op) && weft_map_add(&search->is_found, op))
    WEFT_PUSH(&search->found, op);
}

// Whether `last` depends on `first` within a few steps. That finds most cycles at once, however
// many other ops depend on `first`.
static bool closely_depends(Search search) {
  enum { MAX_EXPANDED = 64 };
  find(&search, search.last);
  while (search.expanded < WEFT_MIN(search.found.count, MAX_EXPANDED)) {
    const WeftOp *op = search.found.items[search.expanded++];
    WEFT_FOR_PREDECESSORS (predecessor, op) find(&search, predecessor);
    WEFT_FOR_EACH (use, weft_op_operands(op)) find(&search, weft_value_op(use->value));
    if (weft_map_has(&search.is_found, search.first)) return true;
  }
  return false;
}

static bool has_cycle(const Search *search) {
  return weft_map_has(&search->is_found, search->last);
}

// Finds `start`, and all that uses and edges put after it.
static void find_dependents(Search *search, WeftOp *start) {
  find(search, start);
  while (search->expanded < search->found.count && !has_cycle(search)) {
    const WeftOp *op = search->found.items[search->expanded++];
    WEFT_FOR_SUCCESSORS (successor, op) find(search, successor);
    WEFT_FOR_EACH (result, weft_op_results(op))
      WEFT_FOR_USES (use, result) find(search, weft_op_ancestor_in(use->user, op->block));
  }
}

static bool effects_conflict(unsigned earlier, unsigned later) {
  unsigned changes = WEFT_WRITE | WEFT_FREE, touches = changes | WEFT_READ;
  return earlier & WEFT_EFFECT_GUARD || earlier & later & WEFT_EFFECT_ORDERED ||
         (earlier & changes && later & touches) || (earlier & touches && later & changes);
}

// Finds the ops whose effects keep them after one that is found. Only this visits all in between.
static void find_conflicts(Search *search) {
  unsigned effects = 0;
  for (WeftOp *op = search->first; op != search->last->next && !has_cycle(search); op = op->next) {
    unsigned own = weft_op_effect_kinds(op);
    if (effects_conflict(effects, own)) find_dependents(search, op);
    if (weft_map_has(&search->is_found, op)) effects |= own;
  }
}

static int compare_positions(const void *a, const void *b) {
  const WeftOp *left = *(WeftOp *const *)a, *right = *(WeftOp *const *)b;
  return weft_op_is_before(right, left) - weft_op_is_before(left, right);
}

// Moves `first`, and all that must stay after it, past `last`, unless that is among them.
static bool sink(Search search) {
  find_dependents(&search, search.first);
  unsigned effects = 0;
  WEFT_FOR_EACH (op, search.found) effects |= weft_op_effect_kinds(*op);
  if (effects_conflict(effects, weft_op_effect_kinds(search.last))) return false;
  if (effects) find_conflicts(&search);
  if (has_cycle(&search)) return false;
  qsort(search.found.items, search.found.count, sizeof *search.found.items, compare_positions);
  WeftOp *end = search.last->next;
  WEFT_FOR_EACH (op, search.found) weft_op_move(*op, search.last->block, end);
  return true;
}

bool weft_edge_impose(WeftOp *from, WeftOp *to) {
  if (from == to) return false;
  if (weft_op_is_before(to, from)) {
    WeftArena *scratch = weft_scratch_begin(weft_op_context(to));
    Search search = {to, from, {scratch}, {scratch}};
    bool moved =
        !weft_op_has_trait(from, WEFT_TERMINATOR) && !closely_depends(search) && sink(search);
    weft_scratch_end(weft_op_context(to), scratch);
    if (!moved) return false;
  }
  weft_edge_add(from, to);
  return true;
}

bool weft_op_share_edges(WeftOp *op, WeftOp *heir) {
  bool all = true;
  WEFT_FOR_PREDECESSORS (predecessor, op) all &= weft_edge_impose(predecessor, heir);
  WEFT_FOR_SUCCESSORS (successor, op) all &= weft_edge_impose(heir, successor);
  return all;
}
