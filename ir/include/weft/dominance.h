// Dominance. Queries take constant time for each level of nesting. The tree of a region with
// several blocks is built on first use, and is stale once its blocks or branches change.
#ifndef WEFT_DOMINANCE_H
#define WEFT_DOMINANCE_H

#include <weft/builder.h>

WEFT_BEGIN_DECLS

// Starts as {{arena}}.
typedef struct WeftDominance {
  WeftMap nodes;
} WeftDominance;

// Of two blocks of one region. A block dominates itself and every unreachable block.
bool weft_block_dominates(WeftDominance *dominance, const WeftBlock *a, const WeftBlock *b);
bool weft_block_is_reachable(WeftDominance *dominance, const WeftBlock *block);
// Whether `user` may use `value`, isolation aside.
bool weft_value_dominates(WeftDominance *dominance, const WeftValue *value, const WeftOp *user);
// The reachable blocks, in a preorder of the dominator tree.
WeftBlocks weft_region_dominance_order(WeftDominance *dominance, const WeftRegion *region);

// Whether the order of the region's ops is free of their uses.
bool weft_region_is_graph(const WeftRegion *region);

WEFT_END_DECLS

#endif
