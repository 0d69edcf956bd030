#include <weft/dependence.h>
#include <weft/effects.h>
#include <weft/order.h>
#include <weft/walk.h>

enum { NONE = -1 };

// The accesses to one storage that a later access may have to wait for.
typedef struct {
  int64_t writer;
  WEFT_ARRAY(uint32_t) readers; // since that write
} Accesses;

typedef struct {
  WeftDependenceGraph graph;
  WeftArena *scratch;
  WeftBlock *block;
  WeftStorageFn *storage;
  void *user;

  uint32_t node;                           // being added
  WEFT_ARRAY(WeftDependence) predecessors; // of that node
  uint32_t *places;                        // for each node, its place among those, if it is there

  int64_t last_ordered, last_guard;
  int64_t last_clobber; // the last access to unknown storage
  WeftMap accesses;     // since then, by storage
  WEFT_ARRAY(Accesses *) touched;
} Grapher;

static void depend(Grapher *g, int64_t earlier, uint32_t reason) {
  if (earlier == NONE || earlier == g->node) return;
  uint32_t *place = &g->places[earlier];
  if (*place >= g->predecessors.count || g->predecessors.items[*place].node != earlier) {
    *place = (uint32_t)g->predecessors.count;
    WEFT_PUSH(&g->predecessors, (WeftDependence){(uint32_t)earlier});
  }
  g->predecessors.items[*place].reasons |= reason;
}

static void depend_on_operands(Grapher *g, const WeftOp *op) {
  WEFT_FOR_EACH (use, weft_op_operands(op)) {
    const WeftOp *producer = weft_value_op(use->value);
    if (producer && producer->block == g->block)
      depend(g, weft_dependence_index(&g->graph, producer), WEFT_DEPENDS_ON_DATA);
  }
}

static void depend_on_accesses(Grapher *g, const Accesses *accesses) {
  depend(g, accesses->writer, WEFT_DEPENDS_ON_MEMORY);
  WEFT_FOR_EACH (reader, accesses->readers) depend(g, *reader, WEFT_DEPENDS_ON_MEMORY);
}

// Even a read of unknown storage counts as a write to all, which keeps the graph linear.
static void clobber(Grapher *g) {
  depend(g, g->last_clobber, WEFT_DEPENDS_ON_MEMORY);
  WEFT_FOR_EACH (accesses, g->touched) depend_on_accesses(g, *accesses);
  g->touched.count = 0;
  weft_map_clear(&g->accesses);
  g->last_clobber = g->node;
}

static Accesses *accesses_to(Grapher *g, const void *storage) {
  void **slot = weft_map_slot(&g->accesses, storage);
  if (!*slot) {
    *slot =
        weft_arena_copy(g->scratch, &(Accesses){g->last_clobber, {g->scratch}}, sizeof(Accesses));
    WEFT_PUSH(&g->touched, *slot);
  }
  return *slot;
}

static void access_memory(Grapher *g, WeftEffect effect) {
  const void *storage = !g->storage ? g : effect.value ? g->storage(g->user, effect.value) : NULL;
  if (!storage) {
    clobber(g);
    return;
  }
  Accesses *accesses = accesses_to(g, storage);
  if (effect.kinds & (WEFT_WRITE | WEFT_FREE)) {
    depend_on_accesses(g, accesses);
    accesses->writer = g->node;
    accesses->readers.count = 0;
  } else {
    depend(g, accesses->writer, WEFT_DEPENDS_ON_MEMORY);
    WEFT_PUSH(&accesses->readers, g->node);
  }
}

static void depend_on_effects(Grapher *g, const WeftOp *op) {
  WeftEffects effects = weft_op_effects(g->scratch, op);
  WEFT_FOR_EACH (effect, effects)
    if (effect->kinds & (WEFT_READ | WEFT_WRITE | WEFT_FREE)) access_memory(g, *effect);
  depend(g, g->last_guard, WEFT_DEPENDS_ON_GUARD);
  if (effects.kinds & WEFT_EFFECT_GUARD) g->last_guard = g->node;
  if (!(effects.kinds & WEFT_EFFECT_ORDERED)) return;
  depend(g, g->last_ordered, WEFT_DEPENDS_ON_ORDER);
  g->last_ordered = g->node;
}

static void add_node(Grapher *g, WeftArena *arena, WeftOp *op) {
  g->predecessors.count = 0;
  depend_on_operands(g, op);
  WEFT_FOR_NESTED_OPS (nested, op) depend_on_operands(g, nested);
  WEFT_FOR_PREDECESSORS (predecessor, op)
    depend(g, weft_dependence_index(&g->graph, predecessor), WEFT_DEPENDS_ON_EDGE);
  depend_on_effects(g, op);
  size_t count = g->predecessors.count;
  WeftDependence *items = weft_arena_copy(arena, g->predecessors.items, count * sizeof *items);
  g->graph.items[g->node] = (WeftDependenceNode){op, {items, count}};
  weft_map_put_int(&g->graph.indices, op, g->node++);
}

static void add_successors(WeftArena *arena, WeftDependenceGraph graph) {
  WEFT_FOR_EACH (node, graph)
    WEFT_FOR_EACH (earlier, node->predecessors) graph.items[earlier->node].successors.count++;
  WEFT_FOR_EACH (node, graph)
    node->successors =
        (WeftDependences){WEFT_NEW_ARRAY(arena, WeftDependence, node->successors.count)};
  for (uint32_t i = 0; i < graph.count; i++) {
    WEFT_FOR_EACH (earlier, graph.items[i].predecessors) {
      WeftDependences *successors = &graph.items[earlier->node].successors;
      successors->items[successors->count++] = (WeftDependence){i, earlier->reasons};
    }
  }
}

WeftDependenceGraph weft_block_dependences(WeftArena *arena, WeftBlock *block,
                                           WeftStorageFn *storage, void *user) {
  if (!block->first) return (WeftDependenceGraph){0};
  size_t count = 0;
  WEFT_FOR_OPS (op, block) count++;
  WeftContext *ctx = weft_op_context(block->first);
  WeftArena *scratch = weft_scratch_begin(ctx);
  Grapher g = {.graph = {WEFT_NEW_ARRAY(arena, WeftDependenceNode, count), count, {arena}},
               .scratch = scratch,
               .block = block,
               .storage = storage,
               .user = user,
               .predecessors = {scratch},
               .places = WEFT_NEW_ARRAY(scratch, uint32_t, count),
               .last_ordered = NONE,
               .last_guard = NONE,
               .last_clobber = NONE,
               .accesses = {scratch},
               .touched = {scratch}};
  WEFT_FOR_OPS (op, block) add_node(&g, arena, op);
  add_successors(arena, g.graph);
  weft_scratch_end(ctx, scratch);
  return g.graph;
}
