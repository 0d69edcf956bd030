// What each root needs of earlier roots and ops, and at which positions.
#include "fusion.h"

// How the operands of `item` are read, if its result is read with `access`.
static Access access_through(const Fusion *f, const Item *item, Access access) {
  if (item->role == ROLE_REDUCE || weft_kernel_keeps_positions(item->op)) return access;
  if (access.kind == ACCESS_SAME && weft_op_is(item->op, &weft_nd_broadcast_op))
    return (Access){ACCESS_BROADCAST, frame_of_broadcast(f->arena, f->sizes, item->op)};
  return (Access){ACCESS_OTHER};
}

// A walk over the ops that are computed within one root.
typedef struct {
  Fusion *f;
  Item *root;
  WeftMap visited; // the Access of each item
  WeftMap tensors;
  Items fellow_readers;
  bool is_product; // then even a small input is read over and over, and so is worth sharing
} Walk;

static void add_link(Item *to, Link link) {
  if (!link.from || link.from == to) return;
  link.to = to;
  WEFT_PUSH(&to->group->links, link);
  Items *successors = &link.from->group->successors;
  if (!successors->count || WEFT_LAST(successors) != to) WEFT_PUSH(successors, to);
}

static void link_edges(const Fusion *f, Item *to, const WeftOp *op) {
  WEFT_FOR_PREDECESSORS (before, op) {
    Item *from = weft_map_get(&f->by_op, before);
    add_link(to, (Link){from->stays ? from : from->context.first, .is_edge = true});
  }
}

// The overwriter comes later, so the link waits in its group.
static void link_overwriter(Walk *walk, Item *overwriter, Access access) {
  if (!overwriter || overwriter->index <= walk->root->index) return;
  AccessKind kind = access.kind == ACCESS_SAME ? ACCESS_NONE : ACCESS_OTHER;
  add_link(overwriter, (Link){walk->root, .access = {kind}});
}

static void read_operand(Walk *walk, WeftValue *value, Access access) {
  Fusion *f = walk->f;
  if (weft_value_constant(value) && !weft_type_is_tensor(value->type)) return;
  add_link(walk->root, (Link){fusion_producer(f, value), .access = access, .carries_data = true});
  if (!weft_type_is_tensor(value->type) || !weft_map_add(&walk->tensors, value)) return;
  int64_t elements = weft_size_typical(walk->root->group->elements);
  bool is_minor = access.kind == ACCESS_BROADCAST || fusion_typical_elements(f, value) < elements;
  if (is_minor && !walk->is_product) return;
  Item **reader = (Item **)weft_map_slot(&f->last_reader, value);
  if (*reader) WEFT_PUSH(&walk->fellow_readers, *reader);
  *reader = walk->root;
}

// Whether visiting the item with this access can add a link. It widens the access if need be, so no
// item is visited more than twice.
static bool is_news(Walk *walk, const Item *item, Access *access) {
  Access **seen = (Access **)weft_map_slot(&walk->visited, item);
  if (*seen) {
    const Access *old = *seen;
    bool is_same =
        old->kind == access->kind && (!old->frame || frame_equal(old->frame, access->frame));
    if (is_same || old->kind == ACCESS_OTHER) return false;
    *access = (Access){ACCESS_OTHER};
  }
  *seen = weft_arena_copy(walk->f->arena, access, sizeof *access);
  return true;
}

static void visit(Walk *walk, const Item *item, Access access) {
  if (!is_news(walk, item, &access)) return;
  if (!item->stays && (item == walk->root || !item->is_root))
    link_edges(walk->f, walk->root, item->op);
  walk->is_product |= weft_map_has(&walk->f->factors, item->op);
  access = access_through(walk->f, item, access);
  for (size_t i = 0; i < item->op->num_operands; i++) {
    const WeftUse *use = item->op->operands + i;
    const Item *source = fusion_producer(walk->f, use->value);
    if (!fusion_is_inlined(walk->f, use)) {
      read_operand(walk, use->value, access);
      link_overwriter(walk, item->overwriters.items[i], access);
    } else if (source) {
      visit(walk, source, access);
    }
  }
}

static void link_outside_op(Fusion *f, Item *item) {
  Link link = {.access = {ACCESS_OTHER}, .carries_data = true};
  WEFT_FOR_EACH (use, weft_op_operands(item->op)) {
    link.from = fusion_producer(f, use->value);
    add_link(item, link);
  }
  if (item->op->num_regions && !weft_op_has_trait(item->op, WEFT_ISOLATED))
    WEFT_FOR_EACH (value, weft_op_captures(f->arena, item->op)) {
      link.from = fusion_producer(f, *value);
      add_link(item, link);
    }
  link_edges(f, item, item->op);
}

Items fusion_link(Fusion *f, Item *item) {
  Walk walk = {f, item, {f->arena}, {f->arena}, {f->arena}};
  if (item->stays) {
    link_outside_op(f, item);
  } else {
    visit(&walk, item, (Access){ACCESS_SAME});
    item->group->ops = walk.visited.count;
    item->group->tensors = walk.tensors.count + item->op->num_results;
  }
  return walk.fellow_readers;
}
