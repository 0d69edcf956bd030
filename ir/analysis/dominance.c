// Dominator trees by the Semi-NCA algorithm (Georgiadis, "Linear-Time Algorithms for Dominators and
// Related Problems"), without recursion.
#include <weft/dominance.h>

typedef struct Node Node;
struct Node {
  WeftBlock *block;
  size_t number;           // in the depth-first search, from 1; 0 if unreachable
  size_t next_successor;   // for that search
  Node *dominator;         // its parent in the search, until the tree is built
  Node *ancestor;          // in the forest of nodes that are done, with paths compressed
  size_t semi, least_semi; // its semidominator's number, and the least on the way to `ancestor`
  size_t start, size;      // its subtree, in a preorder of the dominator tree
};

typedef WEFT_ARRAY(Node *) Nodes;

static size_t count_successors(const WeftBlock *block) {
  return block->last ? block->last->num_successors : 0;
}

static Nodes search(WeftMap *nodes, Node *entry) {
  Nodes order = {nodes->arena};
  WEFT_PUSH(&order, entry);
  entry->number = 1;
  for (Node *node = entry; node;) {
    if (node->next_successor == count_successors(node->block)) {
      node = node->dominator;
      continue;
    }
    Node *next = weft_map_get(nodes, weft_op_successor(node->block->last, node->next_successor++));
    if (!next || next->number || next->block->region != entry->block->region) continue;
    WEFT_PUSH(&order, next);
    next->number = order.count;
    next->dominator = node;
    node = next;
  }
  return order;
}

// The least semidominator on the path from `node` up through the nodes that are done.
static size_t evaluate(Node *node, Nodes *path) {
  if (!node->ancestor) return node->number;
  for (Node *it = node; it->ancestor->ancestor; it = it->ancestor) WEFT_PUSH(path, it);
  while (path->count) {
    Node *it = WEFT_POP(path);
    it->least_semi = WEFT_MIN(it->least_semi, it->ancestor->least_semi);
    it->ancestor = it->ancestor->ancestor;
  }
  return node->least_semi;
}

static void find_semidominators(const WeftMap *nodes, Nodes order) {
  Nodes path = {nodes->arena};
  for (size_t i = order.count - 1; i > 0; i--) {
    Node *node = order.items[i];
    node->semi = node->number;
    for (const WeftJump *jump = node->block->first_jump; jump; jump = jump->next) {
      Node *from = weft_map_get(nodes, jump->user->block);
      if (!from || !from->number || from->block->region != node->block->region) continue;
      size_t candidate = evaluate(from, &path);
      node->semi = WEFT_MIN(node->semi, candidate);
    }
    node->least_semi = node->semi;
    node->ancestor = node->dominator;
  }
}

// A dominator comes before its children in the search, so subtrees are sized backwards and placed
// forwards. Each node's `size` grows back to its full value as its children are placed.
static void number_tree(Nodes order) {
  WEFT_FOR_EACH (node, order) (*node)->size = 1;
  for (size_t i = order.count - 1; i > 0; i--)
    order.items[i]->dominator->size += order.items[i]->size;
  order.items[0]->size = 1;
  for (size_t i = 1; i < order.count; i++) {
    Node *node = order.items[i];
    node->start = node->dominator->start + node->dominator->size;
    node->dominator->size += node->size;
    node->size = 1;
  }
}

static void build_tree(WeftMap *nodes, const WeftRegion *region) {
  WEFT_FOR_BLOCKS (block, region)
    weft_map_put(nodes, block, weft_arena_copy(nodes->arena, &(Node){block}, sizeof(Node)));
  Nodes order = search(nodes, weft_map_get(nodes, region->first));
  find_semidominators(nodes, order);
  for (size_t i = 1; i < order.count; i++) {
    Node *node = order.items[i];
    while (node->dominator->number > node->semi) node->dominator = node->dominator->dominator;
  }
  number_tree(order);
}

static const Node *node_of(WeftDominance *dominance, const WeftBlock *block) {
  if (!weft_map_has(&dominance->nodes, block)) build_tree(&dominance->nodes, block->region);
  return weft_map_get(&dominance->nodes, block);
}

bool weft_block_is_reachable(WeftDominance *dominance, const WeftBlock *block) {
  return !block->prev || node_of(dominance, block)->number;
}

bool weft_block_dominates(WeftDominance *dominance, const WeftBlock *a, const WeftBlock *b) {
  if (a == b || !a->prev) return true;
  const Node *above = node_of(dominance, a), *below = node_of(dominance, b);
  return !below->number ||
         (below->start >= above->start && below->start < above->start + above->size);
}

bool weft_region_is_graph(const WeftRegion *region) {
  if (!region || !region->op || region->first != region->last) return false;
  return weft_op_has_trait(region->op, WEFT_GRAPH_REGIONS) || !weft_op_is_registered(region->op);
}

bool weft_value_dominates(WeftDominance *dominance, const WeftValue *value, const WeftOp *user) {
  const WeftBlock *home = weft_value_block(value);
  if (!home) return false;
  while (user && user->block && user->block->region != home->region) user = weft_op_parent(user);
  if (!user || !user->block) return false;
  if (user->block != home)
    return home->region && weft_block_dominates(dominance, home, user->block);
  return value->is_argument || weft_op_is_before(weft_value_op(value), user) ||
         weft_region_is_graph(home->region);
}

WeftBlocks weft_region_dominance_order(WeftDominance *dominance, const WeftRegion *region) {
  if (region->first == region->last) return (WeftBlocks){&region->first, region->first != NULL};
  size_t count = node_of(dominance, region->first)->size;
  WeftBlock **blocks = WEFT_NEW_ARRAY(dominance->nodes.arena, WeftBlock *, count);
  WEFT_FOR_BLOCKS (block, region) {
    const Node *node = node_of(dominance, block);
    if (node->number) blocks[node->start] = block;
  }
  return (WeftBlocks){blocks, count};
}
