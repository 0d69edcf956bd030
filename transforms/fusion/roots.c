// Choosing the values that exist as a whole. Ops are visited last first, so each knows where all of
// its users are computed.
#include "fusion.h"

#include <limits.h>
#include <weft/dialect/coll.h>
#include <weft/dialect/hop.h>

enum {
  MAX_OPS_IN_ROOT = 200,
  MAX_DEPTH = 400,
  MAX_COPIES = 16,

  // Instructions that an element may cost if it is computed over and over: in each lane of a
  // vector, or once for all lanes, or in a kernel so small that its launch is what takes time.
  PER_LANE_ALLOWANCE = 8,
  PER_VECTOR_ALLOWANCE = 100,
  SMALL_KERNEL_ALLOWANCE = 200,
  SMALL_KERNEL_ELEMENTS = 1 << 16,
};

typedef struct {
  Fusion *f;
  WeftMap storage;    // of each tensor view
  WeftMap overwriter; // of each storage: the nearest op after the current one that may store there
} Chooser;

bool fusion_is_inlined(const Fusion *f, const WeftUse *use) {
  const Item *user = weft_map_get(&f->by_op, use->user);
  if (user && user->role == ROLE_IN_PLACE && weft_use_index(use) == 0) return false;
  const Item *source = fusion_producer(f, use->value);
  const WeftOp *op = weft_value_op(use->value);
  if (fusion_is_generator(op) && (source || weft_op_has_trait(op, WEFT_CONSTANT))) return true;
  return source && source->role != ROLE_OUTSIDE && !source->is_root;
}

//===--- Updates in place ------------------------------------------------------------------===//

// Names the memory that a tensor or memref would be in if nothing were copied.
static WeftValue *storage_of(const Chooser *c, WeftValue *value) {
  if (weft_type_is_memref(value->type)) return weft_nd_view_root(value);
  const WeftOp *read = weft_value_defined_by(value, &weft_nd_read_op);
  return read ? weft_nd_view_root(weft_op_operand(read, 0)) : weft_map_value(&c->storage, value);
}

static void find_storages(Chooser *c) {
  WEFT_FOR_OPS (op, c->f->block)
    if (weft_nd_is_tensor_view(op))
      weft_map_put(&c->storage, weft_op_result(op, 0), storage_of(c, weft_op_operand(op, 0)));
}

static void note_overwritten(Chooser *c, Item *item, WeftUses uses) {
  WEFT_FOR_EACH (use, uses)
    if (weft_type_is_shaped(use->value->type))
      weft_map_put(&c->overwriter, storage_of(c, use->value), item);
}

// `op` is the item's own, or is nested in it.
static void note_overwrites_of(Chooser *c, Item *item, const WeftOp *op) {
  if (weft_op_is(op, &weft_hop_auto_functionalized_v2_op)) {
    note_overwritten(c, item, weft_op_operand_group(op, WEFT_AUTO_BASES));
  } else if (weft_nd_updates_base(op)) {
    if (item->role != ROLE_MAP) note_overwritten(c, item, (WeftUses){op->operands, 1});
  } else if (weft_op_has_flows(op) || weft_op_is(op, &weft_coll_all_reduce_op)) {
    note_overwritten(c, item, weft_op_operands(op));
  } else if (!op->num_regions && (weft_op_effect_kinds(op) & WEFT_WRITE)) {
    WEFT_FOR_EACH (effect, weft_op_effects(c->f->arena, op))
      if (effect->value && (effect->kinds & WEFT_WRITE))
        weft_map_put(&c->overwriter, storage_of(c, effect->value), item);
  }
}

static void note_overwrites(Chooser *c, Item *item) {
  note_overwrites_of(c, item, item->op);
  if (!weft_op_is(item->op, &weft_kernel_fused_op))
    WEFT_FOR_NESTED_OPS (op, item->op) note_overwrites_of(c, item, op);
  // A value that is written back is best computed right where it goes.
  if (!item->is_root) return;
  WEFT_FOR_USES (use, weft_op_result(item->op, 0))
    if (weft_op_is(use->user, &weft_nd_write_op))
      note_overwritten(c, item, (WeftUses){use->user->operands + WEFT_WRITE_TO, 1});
}

static void find_overwriters(const Chooser *c, Item *item) {
  WEFT_FOR_EACH (use, weft_op_operands(item->op)) {
    Item *overwriter = weft_map_get(&c->overwriter, storage_of(c, use->value));
    WEFT_PUSH(&item->overwriters, overwriter);
  }
}

// Whether the operand is read at just the positions that `update` then stores to.
static bool reads_own_window(const Item *item, const WeftUse *use, const WeftOp *update) {
  const WeftOp *slice = item->role == ROLE_VIEW ? item->op : weft_value_op(use->value);
  bool is_aligned = !item->context.is_repeated && item->context.via == update->operands + 1;
  return is_aligned && weft_kernel_reads_window(slice, update) &&
         weft_op_operand(slice, 0) == weft_op_operand(update, 0);
}

// Whether computing the op within its roots would read memory too late, and so force a copy.
static bool would_read_late(const Item *item) {
  const Item *last = item->context.last;
  for (size_t i = 0; i < item->overwriters.count; i++) {
    const Item *overwriter = item->overwriters.items[i];
    if (!overwriter) continue;
    if (overwriter->index < last->index && item->role != ROLE_VIEW) return true;
    if (overwriter == last && last->role == ROLE_IN_PLACE &&
        !reads_own_window(item, item->op->operands + i, last->op))
      return true;
  }
  return false;
}

//===--- Contexts --------------------------------------------------------------------------===//

// How many instructions an element of the operand may cost, given how often `use` asks for it.
static int find_allowance(const Fusion *f, const WeftUse *use) {
  const WeftOp *op = use->user;
  if (weft_map_has(&f->factors, op)) return 0;
  WeftValue *result = weft_op_result(op, 0);
  int64_t needed = fusion_typical_elements(f, result);
  if (needed / MAX_SELECTED_PIECES <= fusion_typical_elements(f, use->value) &&
      !weft_op_is(op, &weft_nd_broadcast_op))
    return INT_MAX;
  if (needed <= SMALL_KERNEL_ELEMENTS) return SMALL_KERNEL_ALLOWANCE;
  size_t rank = weft_type_rank(use->value->type);
  bool varies_by_lane = rank && weft_type_size(use->value->type, rank - 1) != 1;
  if (weft_op_is(op, &weft_nd_broadcast_op) && varies_by_lane)
    varies_by_lane =
        weft_ints_contain(weft_op_ints(op, WEFT_BROADCAST_DIMS), weft_type_rank(result->type) - 1);
  return varies_by_lane ? PER_LANE_ALLOWANCE : PER_VECTOR_ALLOWANCE;
}

static Context context_of_use(const Fusion *f, const Item *user, const WeftUse *use) {
  Context context = user->context;
  context.depth++;
  if (user->role == ROLE_REDUCE || weft_kernel_keeps_positions(user->op)) return context;
  context.via = use;
  if (user->is_root && weft_op_is(user->op, &weft_nd_concat_op)) {
    context.ops = WEFT_NEW(f->arena, int);
  } else if (user->role != ROLE_IN_PLACE) {
    int allowance = find_allowance(f, use);
    context.allowance = WEFT_MIN(context.allowance, allowance);
    context.copies *= fusion_count_terms(user->op);
  }
  return context;
}

static void join_context(Context *into, Context other) {
  if (!into->first) return (void)(*into = other);
  into->is_repeated |= other.is_repeated || other.first != into->first || other.via != into->via;
  if (other.first->index < into->first->index) into->first = other.first;
  if (other.last->index > into->last->index) into->last = other.last;
  into->allowance = WEFT_MIN(into->allowance, other.allowance);
  into->copies = WEFT_MAX(into->copies, other.copies);
  into->depth = WEFT_MAX(into->depth, other.depth);
}

static void gather_uses(const Fusion *f, Item *item, const WeftValue *result) {
  WEFT_FOR_USES (use, result) {
    const Item *user = weft_map_get(&f->by_op, use->user);
    bool is_base = user && user->role == ROLE_IN_PLACE && weft_use_index(use) == 0;
    if (!user || user->stays || (is_base && user->is_root)) item->needs_memory = true;
    if (user && user->context.first && !is_base)
      join_context(&item->context, context_of_use(f, user, use));
  }
}

//===--- Decisions -------------------------------------------------------------------------===//

static bool can_be_view(const WeftOp *op) {
  if (!weft_nd_is_tensor_view(op)) return false;
  if (weft_op_is(op, &weft_nd_slice_op))
    WEFT_FOR_EACH (step, weft_op_ints(op, WEFT_SLICE_STEPS))
      if (*step < 0) return false;
  return true;
}

// Whether the view rearranges a computed value that nothing else needs, so that the computation may
// as well store it rearranged.
static bool rearranges_private_value(const Fusion *f, const Item *view) {
  bool rearranges = false;
  for (int depth = 0; view && view->role == ROLE_VIEW && depth < MAX_COPIES; depth++) {
    if (!weft_nd_is_tensor_view(view->op)) return rearranges;
    WeftValue *input = weft_op_operand(view->op, 0);
    if (!weft_value_has_one_use(input)) return false;
    rearranges |= !weft_kernel_keeps_positions(view->op);
    view = fusion_producer(f, input);
  }
  return rearranges && view && view->role == ROLE_MAP;
}

// A matrix product reads transposed and broadcast operands at no cost.
static bool suits_its_users(const WeftOp *view) {
  if (!weft_op_is(view, &weft_nd_permute_op) && !weft_op_is(view, &weft_nd_broadcast_op))
    return false;
  WEFT_FOR_USES (use, weft_op_result(view, 0))
    if (!weft_op_is(use->user, &weft_nd_matmul_op)) return false;
  return true;
}

// Whether an op that must follow this one would run before the first root that computes it.
static bool would_break_order(const Fusion *f, const Item *item) {
  WEFT_FOR_SUCCESSORS (op, item->op) {
    const Item *successor = weft_map_get(&f->by_op, op);
    if (!successor->stays) successor = successor->context.first;
    if (successor->index < item->context.first->index) return true;
  }
  return false;
}

static bool is_better_whole(const Fusion *f, const Item *item) {
  const Context *context = &item->context;
  if ((context->is_repeated && !item->is_cheap) || would_read_late(item)) return true;
  if (item->role == ROLE_VIEW) return context->depth >= MAX_DEPTH;
  if (weft_op_is(item->op, &weft_nd_concat_op) &&
      (item->op->num_operands > MAX_SELECTED_PIECES || item->work > PER_VECTOR_ALLOWANCE))
    return true;
  return item->work > context->allowance ||
         context->copies * fusion_count_terms(item->op) > MAX_COPIES ||
         would_break_order(f, item) || (!context->is_repeated && *context->ops >= MAX_OPS_IN_ROOT);
}

static void decide(const Fusion *f, Item *item) {
  bool is_inlinable = item->role == ROLE_VIEW || item->role == ROLE_MAP;
  if (item->needs_memory)
    item->stays =
        can_be_view(item->op) && (suits_its_users(item->op) || !rearranges_private_value(f, item));
  if (item->needs_memory && !item->stays)
    item->is_root = true;
  else if (item->context.first)
    item->is_root = !is_inlinable || (!item->stays && is_better_whole(f, item));

  if (item->is_root)
    item->context =
        (Context){item, item, .allowance = INT_MAX, .copies = 1, .ops = WEFT_NEW(f->arena, int)};
  else if (item->context.first && item->role == ROLE_MAP)
    ++*item->context.ops;
  else if (!item->stays)
    weft_op_bypass_edges(item->op); // it is dead, or takes no time
}

void fusion_choose_roots(Fusion *f) {
  Chooser c = {f, {f->arena}, {f->arena}};
  find_storages(&c);
  for (Item *item = f->items + f->count; item-- != f->items;) {
    item->stays = item->role == ROLE_OUTSIDE;
    if (!item->stays) {
      find_overwriters(&c, item);
      WEFT_FOR_EACH (result, weft_op_results(item->op)) gather_uses(f, item, result);
      decide(f, item);
    }
    if (item->is_root || item->role == ROLE_OUTSIDE) note_overwrites(&c, item);
  }
}
