#include "core/context.h"

#include <weft/order.h>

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
