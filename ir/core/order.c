#include "core/context.h"

#include <weft/effects.h>
#include <weft/order.h>
#include <weft/walk.h>

// Walks both lists at once, so that it takes the time of the shorter.
static WeftEdge *find_edge(const WeftOp *from, const WeftOp *to) {
  WeftEdge *out = weft_op_edges_out(from), *in = weft_op_edges_in(to);
  for (; out && in; out = out->next_out, in = in->next_in) {
    if (out->to == to) return out;
    if (in->from == from) return in;
  }
  return NULL;
}

bool weft_edge_exists(const WeftOp *from, const WeftOp *to) { return find_edge(from, to) != NULL; }

static WeftEdges *edges_of(WeftOp *op, WeftArena *arena) {
  if (!op->edges) op->edges = WEFT_NEW(arena, WeftEdges);
  return op->edges;
}

void weft_edge_add(WeftOp *from, WeftOp *to) {
  if (from == to || find_edge(from, to)) return;
  WeftContext *ctx = weft_op_context(from);
  WeftArena *arena = weft_context_arena(ctx);
  WeftEdge **out = &edges_of(from, arena)->out, **in = &edges_of(to, arena)->in;
  WeftEdge *edge = WEFT_NEW(arena, WeftEdge);
  *edge = (WeftEdge){from, to, *out, out, *in, in};
  if (*out) (*out)->out_link = &edge->next_out;
  if (*in) (*in)->in_link = &edge->next_in;
  *out = *in = edge;
  __atomic_store_n(&ctx->has_edges, true, __ATOMIC_RELAXED);
  context_note_change(ctx);
}

static void unlink_edge(WeftEdge *edge) {
  context_note_change(weft_op_context(edge->from));
  *edge->out_link = edge->next_out;
  *edge->in_link = edge->next_in;
  if (edge->next_out) edge->next_out->out_link = edge->out_link;
  if (edge->next_in) edge->next_in->in_link = edge->in_link;
}

void weft_edge_remove(WeftOp *from, WeftOp *to) {
  WeftEdge *edge = find_edge(from, to);
  if (edge) unlink_edge(edge);
}

void weft_op_drop_edges(WeftOp *op) {
  while (weft_op_edges_in(op)) unlink_edge(op->edges->in);
  while (weft_op_edges_out(op)) unlink_edge(op->edges->out);
}

void weft_op_bypass_edges(WeftOp *op) {
  WEFT_FOR_PREDECESSORS (predecessor, op)
    WEFT_FOR_SUCCESSORS (successor, op) weft_edge_add(predecessor, successor);
  weft_op_drop_edges(op);
}

// The ops that must stay after the one that is to move later.
typedef struct {
  WeftMap set;
  WEFT_ARRAY(WeftOp *) ops;
  unsigned effects;
} Followers;

static bool effects_conflict(unsigned earlier, unsigned later) {
  unsigned changes = WEFT_WRITE | WEFT_FREE, touches = changes | WEFT_READ;
  return earlier & WEFT_EFFECT_GUARD || earlier & later & WEFT_EFFECT_ORDERED ||
         (earlier & changes && later & touches) || (earlier & touches && later & changes);
}

static bool uses_follower(const Followers *followers, const WeftOp *op) {
  WEFT_FOR_EACH (use, weft_op_operands(op))
    if (weft_map_has(&followers->set, weft_value_op(use->value))) return true;
  return false;
}

static bool must_follow(const Followers *followers, const WeftOp *op) {
  WEFT_FOR_PREDECESSORS (predecessor, op)
    if (weft_map_has(&followers->set, predecessor)) return true;
  if (uses_follower(followers, op)) return true;
  WEFT_FOR_NESTED_OPS (nested, op)
    if (uses_follower(followers, nested)) return true;
  return effects_conflict(followers->effects, weft_op_effect_kinds(op));
}

static void add_follower(Followers *followers, WeftOp *op) {
  weft_map_add(&followers->set, op);
  WEFT_PUSH(&followers->ops, op);
  followers->effects |= weft_op_effect_kinds(op);
}

static bool sink_past(WeftArena *scratch, WeftOp *op, WeftOp *anchor) {
  Followers followers = {{scratch}, {scratch}};
  add_follower(&followers, op);
  for (WeftOp *between = op->next; between != anchor; between = between->next)
    if (must_follow(&followers, between)) add_follower(&followers, between);
  if (weft_op_has_trait(anchor, WEFT_TERMINATOR) || must_follow(&followers, anchor)) return false;
  WeftOp *end = anchor->next;
  WEFT_FOR_EACH (follower, followers.ops) weft_op_move(*follower, anchor->block, end);
  return true;
}

typedef struct {
  const WeftOp *goal;
  WeftMap seen;
  WEFT_ARRAY(const WeftOp *) pending;
} Ancestry;

static bool reaches_goal(Ancestry *search, const WeftOp *op) {
  if (op && op->block == search->goal->block && weft_op_is_before(search->goal, op) &&
      weft_map_add(&search->seen, op))
    WEFT_PUSH(&search->pending, op);
  return op == search->goal;
}

// Finds most cycles in a few steps, however far apart the two ops stand.
static bool plainly_depends_on(WeftArena *scratch, const WeftOp *op, const WeftOp *earlier) {
  Ancestry search = {earlier, {scratch}, {scratch}};
  WEFT_PUSH(&search.pending, op);
  while (search.pending.count) {
    op = WEFT_POP(&search.pending);
    WEFT_FOR_PREDECESSORS (predecessor, op)
      if (reaches_goal(&search, predecessor)) return true;
    WEFT_FOR_EACH (use, weft_op_operands(op))
      if (reaches_goal(&search, weft_value_op(use->value))) return true;
  }
  return false;
}

bool weft_edge_impose(WeftOp *from, WeftOp *to) {
  if (from == to) return false;
  if (weft_op_is_before(to, from)) {
    WeftArena *scratch = weft_scratch_begin(weft_op_context(to));
    bool moved = !plainly_depends_on(scratch, from, to) && sink_past(scratch, to, from);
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

WeftStatus weft_ir_open(WeftOp *root) {
  WEFT_FOR_EACH (dialect, weft_context_dialects(weft_op_context(root))) {
    if (!(*dialect)->open) continue;
    bool is_used = false;
    for (const WeftOpDef *const *op = (*dialect)->ops; op && *op; op++)
      is_used |= weft_context_has_created(weft_op_context(root), *op);
    if (is_used) WEFT_TRY((*dialect)->open(root));
  }
  return WEFT_OK;
}

void weft_ir_close(WeftOp *root) {
  WeftContext *ctx = weft_op_context(root);
  if (!__atomic_load_n(&ctx->has_edges, __ATOMIC_RELAXED)) return;
  WEFT_FOR_EACH (dialect, weft_context_dialects(ctx))
    if ((*dialect)->close) (*dialect)->close(root);
}
