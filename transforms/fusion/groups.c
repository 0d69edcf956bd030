// Merging roots into kernels. A group may stand anywhere between what it needs and what needs it,
// so two can merge if those windows overlap, and if they agree on the positions of what they share.
#include "fusion.h"

#include <stdlib.h>
#include <weft/dialect/coll.h>

// These bound a kernel's code and parameters, and with them the time that one merge takes.
enum {
  MAX_OPS = 600,
  MAX_MAP_TENSORS = 64,
  MAX_REDUCE_TENSORS = 32,
  MAX_BATCH_TENSORS = 400,
  MAX_SUCCESSORS = 1024,
};

enum {
  MAX_CALLS_BETWEEN_READERS = 4,  // further apart, merging would keep results alive for too long
  MAX_BATCHED_ELEMENTS = 1 << 23, // a larger kernel hides its launch
  OPEN_BATCHES = 4,
};

static int place_compare(Place a, Place b) {
  if (a.index != b.index) return a.index < b.index ? -1 : 1;
  return (a.serial > b.serial) - (a.serial < b.serial);
}

static bool is_before(Place a, Place b) { return place_compare(a, b) < 0; }

// The earliest place for both, if there is any.
static bool find_place(Fusion *f, const Group *early, const Group *late, Place *place) {
  *place = early->place;
  WEFT_FOR_EACH (link, late->links) {
    const Group *from = link->from->group;
    if (from != early && from != late && !is_before(from->place, *place))
      *place = (Place){from->place.index, ++f->serial};
  }
  if (is_before(late->place, *place)) *place = late->place;
  if (early->successors.count > MAX_SUCCESSORS) return false;
  WEFT_FOR_EACH (it, early->successors) {
    const Group *successor = (*it)->group;
    if (successor != early && successor != late && !is_before(*place, successor->place))
      return false;
  }
  return true;
}

static void absorb(Group *early, Group *late, Place place) {
  WEFT_FOR_EACH (root, late->roots) {
    (*root)->group = early;
    WEFT_PUSH(&early->roots, *root);
  }
  WEFT_FOR_EACH (link, late->links)
    if (link->from->group != early) WEFT_PUSH(&early->links, *link);
  WEFT_FOR_EACH (successor, late->successors) WEFT_PUSH(&early->successors, *successor);
  early->place = place;
  early->ops += late->ops;
  early->tensors += late->tensors;
  late->roots.count = 0;
}

//===--- Sharing values --------------------------------------------------------------------===//

// A way to merge: the group whose frame counts, and the tiers that each side's tiers become.
typedef struct {
  const Group *leader;
  Tier early[TIER_COUNT], late[TIER_COUNT];
  bool broadcasts_rows, shares_data;
} Union;

static bool link_fits(Union *plan, const Link *link) {
  Tier made = plan->early[link->from->tier];
  Tier needed = link->to->role == ROLE_REDUCE ? TIER_FULL : plan->late[link->to->tier];
  plan->shares_data |= link->carries_data;
  if (link->access.kind != ACCESS_BROADCAST)
    return link->access.kind == ACCESS_NONE || (link->access.kind == ACCESS_SAME && made == needed);
  plan->broadcasts_rows = true;
  return made == TIER_ROW && needed == TIER_FULL &&
         frame_equal(link->access.frame, plan->leader->frame);
}

static bool links_fit(Union *plan, const Group *early, const Group *late) {
  plan->broadcasts_rows = plan->shares_data = false;
  WEFT_FOR_EACH (link, late->links)
    if (link->from->group == early && !link_fits(plan, link)) return false;
  return true;
}

// Whether `columns` sums up the very rows that `rows` reduces, and so can be their by-product.
static bool reduces_across(const Group *columns, const Group *rows) {
  Frame flipped = frame_of_rows(columns->frame);
  return frame_is_columns(columns->frame) && !columns->broadcasts_rows &&
         frame_equal(&flipped, rows->frame);
}

static bool unite_reductions(Union *plan, const Group *early, const Group *late) {
  if (reduces_across(late, early)) {
    plan->late[TIER_ROW] = TIER_COLUMN;
  } else if (reduces_across(early, late)) {
    plan->early[TIER_ROW] = TIER_COLUMN;
    plan->leader = late;
  } else if (!frame_equal(early->frame, late->frame)) {
    return false;
  }
  return links_fit(plan, early, late);
}

// All of a map's roots have one size, so they take one tier together.
static bool unite_with_map(Union *plan, const Group *early, const Group *late) {
  bool is_late = late->kind == GROUP_MAP;
  plan->leader = is_late ? early : late;
  Tier last = plan->leader->kind == GROUP_MAP ? TIER_FULL : is_late ? TIER_COLUMN : TIER_ROW;
  for (Tier tier = TIER_FULL; tier <= last; tier++) {
    (is_late ? plan->late : plan->early)[TIER_FULL] = tier;
    if (links_fit(plan, early, late) &&
        (plan->shares_data || (tier == TIER_FULL && early->elements == late->elements)))
      return true;
  }
  return false;
}

static bool can_share(const Group *group) {
  return group->kind == GROUP_MAP || group->kind == GROUP_REDUCE;
}

static void try_merge(Fusion *f, Group *a, Group *b) {
  if (a == b || !can_share(a) || !can_share(b)) return;
  Group *early = is_before(a->place, b->place) ? a : b, *late = early == a ? b : a;
  bool are_maps = a->kind == GROUP_MAP && b->kind == GROUP_MAP;
  size_t max_tensors = are_maps ? MAX_MAP_TENSORS : MAX_REDUCE_TENSORS;
  if (a->ops + b->ops > MAX_OPS || a->tensors + b->tensors > max_tensors) return;

  Union plan = {early, {TIER_FULL, TIER_ROW, TIER_COLUMN}, {TIER_FULL, TIER_ROW, TIER_COLUMN}};
  bool has_map = a->kind == GROUP_MAP || b->kind == GROUP_MAP;
  Place place;
  if (!(has_map ? unite_with_map : unite_reductions)(&plan, early, late) ||
      !find_place(f, early, late, &place))
    return;
  WEFT_FOR_EACH (root, early->roots) (*root)->tier = plan.early[(*root)->tier];
  WEFT_FOR_EACH (root, late->roots) (*root)->tier = plan.late[(*root)->tier];
  // A value that one computes for the other takes no parameter.
  WEFT_FOR_EACH (link, late->links)
    if (link->from->group == early && link->carries_data && late->tensors > 1) late->tensors--;
  early->kind = plan.leader->kind;
  early->frame = plan.leader->frame;
  early->elements = plan.leader->elements;
  early->broadcasts_rows |= late->broadcasts_rows || plan.broadcasts_rows;
  absorb(early, late, place);
}

static bool are_near(const Fusion *f, const Group *a, const Group *b, size_t max_calls) {
  const Item *first = &f->items[WEFT_MIN(a->place.index, b->place.index)];
  const Item *last = &f->items[WEFT_MAX(a->place.index, b->place.index)];
  return last->collectives_before == first->collectives_before &&
         last->calls_before - first->calls_before <= max_calls;
}

static int latest_first(const void *a, const void *b) {
  return place_compare((*(Item *const *)b)->group->place, (*(Item *const *)a)->group->place);
}

// A producer can be joined only once all later ones are, so those are tried first.
static void join_neighbors(Fusion *f, Item *root, Items fellow_readers) {
  Items producers = {f->arena};
  WEFT_FOR_EACH (link, root->group->links)
    if (link->carries_data && link->from->is_root) WEFT_PUSH(&producers, link->from);
  if (producers.count) qsort(producers.items, producers.count, sizeof(Item *), latest_first);
  WEFT_FOR_EACH (producer, producers) try_merge(f, (*producer)->group, root->group);
  WEFT_FOR_EACH (reader, fellow_readers)
    if (are_near(f, (*reader)->group, root->group, MAX_CALLS_BETWEEN_READERS))
      try_merge(f, (*reader)->group, root->group);
}

//===--- Sharing a launch ------------------------------------------------------------------===//

static bool is_collective(const Item *item) {
  return item->op->info->dialect == &weft_coll_dialect;
}

static bool takes_data_from(const Item *item, const Group *group) {
  WEFT_FOR_EACH (link, item->group->links)
    if (link->from->group == group && !link->is_edge) return true;
  return false;
}

// What has a stated cost, or borders on a collective, is left for the scheduler to place.
static bool can_batch(const Group *group) {
  if (group->kind != GROUP_MAP && group->kind != GROUP_CLOSED) return false;
  WEFT_FOR_EACH (root, group->roots)
    if (weft_op_find_attr((*root)->op, "weft.cost")) return false;
  WEFT_FOR_EACH (link, group->links)
    if (!link->is_edge && is_collective(link->from)) return false;
  WEFT_FOR_EACH (successor, group->successors)
    if (is_collective(*successor) && takes_data_from(*successor, group)) return false;
  return weft_size_typical(group->elements) <= MAX_BATCHED_ELEMENTS;
}

static bool try_batch(Fusion *f, Group *batch, Group *group) {
  if (!batch || batch->tensors + group->tensors > MAX_BATCH_TENSORS) return false;
  WEFT_FOR_EACH (link, group->links)
    if (link->from->group == batch && !link->is_edge) return false;
  Place place;
  if (!are_near(f, batch, group, 0) || !find_place(f, batch, group, &place)) return false;
  batch->kind = GROUP_BATCH;
  absorb(batch, group, place);
  return true;
}

static int earliest_first(const void *a, const void *b) {
  return place_compare((*(Group *const *)a)->place, (*(Group *const *)b)->place);
}

Groups fusion_kernels_in_order(const Fusion *f) {
  Groups groups = {f->arena};
  for (const Item *item = f->items; item != f->items + f->count; item++)
    if (item->is_root && item->group->roots.items[0] == item) WEFT_PUSH(&groups, item->group);
  if (groups.count) qsort(groups.items, groups.count, sizeof(Group *), earliest_first);
  return groups;
}

static void form_batches(Fusion *f) {
  Group *open[OPEN_BATCHES] = {0};
  size_t opened = 0;
  WEFT_FOR_EACH (group, fusion_kernels_in_order(f)) {
    if (!can_batch(*group)) continue;
    size_t i = 0;
    while (i < OPEN_BATCHES && !try_batch(f, open[(opened + i) % OPEN_BATCHES], *group)) i++;
    if (i == OPEN_BATCHES) open[opened++ % OPEN_BATCHES] = *group;
  }
}

//===--- The whole block -------------------------------------------------------------------===//

GroupKind fusion_kind_of(const Fusion *f, const Item *item) {
  const WeftOp *op = item->op;
  if (item->stays) return GROUP_OUTSIDE;
  if (item->role == ROLE_REDUCE) return GROUP_REDUCE;
  if (item->role == ROLE_SCAN) return GROUP_SCAN;
  bool is_closed = (weft_nd_updates_base(op) && !fusion_is_inlined(f, op->operands)) ||
                   weft_op_is(op, &weft_nd_concat_op);
  return is_closed ? GROUP_CLOSED : GROUP_MAP;
}

static void create_group(Fusion *f, Item *item) {
  Group *group = item->group = WEFT_NEW(f->arena, Group);
  *group = (Group){fusion_kind_of(f, item), {f->arena}, {f->arena}, {f->arena}, {item->index}};
  WEFT_PUSH(&group->roots, item);
  if (item->stays) return (void)(group->op = item->op);
  WeftValue *domain = weft_op_result(item->op, 0);
  if (item->role == ROLE_IN_PLACE) domain = weft_op_operand(item->op, 1);
  if (item->role == ROLE_REDUCE) {
    domain = weft_op_operand(item->op, 0);
    group->frame = frame_of_reduction(f->arena, f->sizes, item->op);
    item->tier = TIER_ROW;
  }
  group->elements = weft_size_of_elements(f->sizes, domain);
}

void fusion_form_groups(Fusion *f) {
  Item *end = f->items + f->count, *guard = NULL;
  for (Item *item = f->items; item != end; item++)
    if (item->is_root || item->stays) create_group(f, item);
  for (Item *item = f->items; item != end; item++) {
    if (!item->group) continue;
    Items fellow_readers = fusion_link(f, item);
    if (item->is_root && guard) WEFT_PUSH(&item->group->links, (Link){guard, item});
    if (item->is_root) join_neighbors(f, item, fellow_readers);
    if (item->role == ROLE_OUTSIDE && (weft_op_effect_kinds(item->op) & WEFT_EFFECT_GUARD))
      guard = item;
  }
  form_batches(f);
}
