// Order edges. An edge says that one op runs after another of the same block, and always points
// forward. It is not a use: it keeps nothing alive, and hides nothing from a pattern. Constants do
// not run, so they inherit no edges.
#ifndef WEFT_ORDER_H
#define WEFT_ORDER_H

#include <weft/op.h>

WEFT_BEGIN_DECLS

typedef struct WeftEdge {
  WeftOp *from, *to;
  struct WeftEdge *next_out, **out_link; // among the edges that leave `from`
  struct WeftEdge *next_in, **in_link;   // among those that enter `to`
} WeftEdge;

typedef struct WeftEdges {
  WeftEdge *in, *out;
} WeftEdges;

static inline WeftEdge *weft_op_edges_in(const WeftOp *op) {
  return op->edges ? op->edges->in : NULL;
}
static inline WeftEdge *weft_op_edges_out(const WeftOp *op) {
  return op->edges ? op->edges->out : NULL;
}
static inline bool weft_op_has_edges(const WeftOp *op) {
  return op->edges && (op->edges->in || op->edges->out);
}

// The newest edge comes first, and the body may remove the current one. A `for` declares variables
// of one type, hence the casts.
#define WEFT_FOR_PREDECESSORS(name, op) WEFT_EDGE_LOOP(name, weft_op_edges_in(op), from, next_in)
#define WEFT_FOR_SUCCESSORS(name, op) WEFT_EDGE_LOOP(name, weft_op_edges_out(op), to, next_out)
// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declared, not evaluated
#define WEFT_EDGE_LOOP(name, first, end, next)                                                     \
  for (WeftOp * name WEFT_UNUSED, *name##_edge = (WeftOp *)(first);                                \
       name##_edge && (name = ((WeftEdge *)name##_edge)->end,                                      \
                      name##_edge = (WeftOp *)((WeftEdge *)name##_edge)->next, 1);)
// NOLINTEND(bugprone-macro-parentheses)

bool weft_edge_exists(const WeftOp *from, const WeftOp *to);
// Does nothing if the edge exists. By the end of the pass, `from` must stand before `to`.
void weft_edge_add(WeftOp *from, WeftOp *to);
void weft_edge_remove(WeftOp *from, WeftOp *to);
// Adds an edge between two ops of a block. If `to` is the earlier, first moves it, and what depends
// on it, to after `from`. Returns false, with nothing changed, if that would close a cycle.
bool weft_edge_impose(WeftOp *from, WeftOp *to);

// Gives `heir`, in the same block, each edge of `op` that closes no cycle, and returns whether that
// was all of them. `op` keeps its own.
bool weft_op_share_edges(WeftOp *op, WeftOp *heir);
// Removes the op's edges, and links its predecessors to its successors.
void weft_op_bypass_edges(WeftOp *op);
// Removes the op's edges, and the order that they gave.
void weft_op_drop_edges(WeftOp *op);

// Text has no edges, so a dialect spells them with ops (hop.control_deps). Opening turns those into
// edges; closing turns edges back into those. Passes see open IR; whatever is printed for reading
// back must be closed. Each is free where the context never had such an op, or an edge.
WeftStatus weft_ir_open(WeftOp *root);
void weft_ir_close(WeftOp *root);

WEFT_END_DECLS

#endif
