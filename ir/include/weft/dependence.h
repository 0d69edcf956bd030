// The orders in which the ops of a block may run.
#ifndef WEFT_DEPENDENCE_H
#define WEFT_DEPENDENCE_H

#include <weft/op.h>

WEFT_BEGIN_DECLS

// Why one op must follow another.
enum {
  WEFT_DEPENDS_ON_DATA = 1 << 0,   // it, or an op inside it, uses a result
  WEFT_DEPENDS_ON_EDGE = 1 << 1,   // an order edge
  WEFT_DEPENDS_ON_MEMORY = 1 << 2, // one writes or frees what the other touches
  WEFT_DEPENDS_ON_ORDER = 1 << 3,  // both are ordered
  WEFT_DEPENDS_ON_GUARD = 1 << 4,  // the earlier is a guard
};

typedef struct WeftDependence {
  uint32_t node;
  uint32_t reasons;
} WeftDependence;

typedef struct WeftDependences {
  WeftDependence *items; // each node once
  size_t count;
} WeftDependences;

typedef struct WeftDependenceNode {
  WeftOp *op;
  WeftDependences predecessors, successors;
} WeftDependenceNode;

// Nodes stand in block order. Any topological order is legal, provided that the terminator, which
// is a node like the others, stays last. What follows by transitivity may be left out.
typedef struct WeftDependenceGraph {
  WeftDependenceNode *items;
  size_t count;
  WeftMap indices;
} WeftDependenceGraph;

// Names the storage that a value refers to; different names never overlap. NULL means any.
typedef const void *WeftStorageFn(void *user, WeftValue *value);

// Takes time linear in the size of the block, nested ops included. Without `storage`, all memory is
// taken to overlap. The graph is a snapshot, in `arena`.
WeftDependenceGraph weft_block_dependences(WeftArena *arena, WeftBlock *block,
                                           WeftStorageFn *storage, void *user);

// The node of an op of the block, or -1.
static inline int64_t weft_dependence_index(const WeftDependenceGraph *graph, const WeftOp *op) {
  return weft_map_get_int(&graph->indices, op, -1);
}

WEFT_END_DECLS

#endif
