// Whether memory may be overwritten at a point, and what must be saved first.
#include "placement/planner.h"

#include <weft/dialect/kernel.h>

// Past this many live residents in one storage, all are taken to be in the way. That keeps the
// time linear.
enum { CROWD = 1024 };

static bool overlaps(const Planner *p, const Place *place, const Storage *storage,
                     const Layout *layout) {
  return place->storage != storage || layout_equal(place->layout, storage->layout) ||
         layout_may_overlap(p->g, place->layout, layout);
}

static Storage *home_of(const Claim *claim) {
  Storage *home = claim->place->storage->homes.items[0];
  storage_prune(home, claim->point);
  return home;
}

// Memrefs

typedef struct {
  Planner *p;
  const Place *place;
} Region;

static bool touches(const void *user, const Access *access) {
  const Region *region = user;
  const Place *accessed = place_of_memref(region->p, access->value);
  return overlaps(region->p, accessed, region->place->storage, region->place->layout);
}

// Whether nothing reads what the memref holds in the claimed place: all of it is overwritten
// first, on every path, and only once the new value is free to move.
static bool contents_are_dead(Planner *p, const Resident *resident, const Claim *claim) {
  if (liveness_alias(p->liveness, resident->value)->memory->is_untracked) return false;
  Region region = {p, claim->place};
  Accesses now = life_between(resident->life, claim->point->position, claim->point->position);
  WEFT_FOR_EACH (access, now)
    if (touches(&region, access)) return false;
  const Access *next = life_next(resident->life, claim->point, touches, &region);
  if (!next) return true;
  WeftOp *op = next->point->op;
  if (!weft_op_is(op, &weft_nd_write_op) || next->point->position <= claim->until ||
      !point_ancestor_in(claim->point, op->block))
    return false;
  const Place *target = place_of_memref(p, next->value);
  return target->storage == claim->place->storage &&
         layout_covers(p->g, target->layout, claim->place->layout);
}

// Tensors

// Whether the op can do without this operand once it starts to write.
static bool gives_way(Planner *p, const Resident *resident, const Claim *claim, WeftUse *use) {
  if (*planner_operand(p, use)) return true; // it has been copied for this use already
  // An update reads and writes a window, which is another one in another shape.
  bool coincides = claim->base ? place_equal(resident->place, claim->place)
                               : place_has_same_positions(p, resident->place, claim->place);
  if (!coincides) return false;
  if (use == claim->base) return true;
  bool is_filled_first =
      claim->base && !place_equal(planner_state(p, claim->base->value)->place, claim->place);
  return claim->result && !is_filled_first && contract_may_overwrite(use, claim->result);
}

// Whether the tensor's one remaining use replaces all that the claim writes.
static bool is_replaced_anyway(Planner *p, const Resident *resident, const Claim *claim,
                               const Access *next) {
  WeftOp *op = next->point->op;
  if (next != &WEFT_LAST(&resident->life->accesses) || next->point->position <= claim->until ||
      resident->place->storage != claim->place->storage || !contract_insertion(op) ||
      contract_updated_operand(weft_op_result(op, 0)) != next->use ||
      life_next(resident->life, next->point, NULL, NULL))
    return false;
  const Layout *part = contract_written_part(p->g, weft_op_result(op, 0), resident->place->layout);
  return layout_covers(p->g, part, claim->written);
}

static bool tensor_is_in_the_way(Planner *p, const Resident *resident, const Claim *claim) {
  Accesses now = life_between(resident->life, claim->point->position, claim->point->position);
  WEFT_FOR_EACH (access, now)
    if (!gives_way(p, resident, claim, access->use)) return true;
  const Access *next = life_next(resident->life, claim->point, NULL, NULL);
  return next && !is_replaced_anyway(p, resident, claim, next);
}

static bool can_move(const Resident *resident) { return resident->kind <= RESIDENT_TWIN; }

static bool must_move(Planner *p, const Resident *resident, const Claim *claim, bool is_crowded) {
  bool is_needed = resident->kind == RESIDENT_TENSOR ? tensor_is_in_the_way(p, resident, claim)
                                                     : resident_is_needed(resident, claim->point);
  // A kernel states that it writes all of an output, which no collective may then hold a part of.
  bool counts_as_whole =
      resident->kind == RESIDENT_HELD && weft_op_is(claim->point->op, &weft_kernel_fused_op);
  const Layout *written = counts_as_whole ? claim->place->layout : claim->written;
  return is_needed && (is_crowded || overlaps(p, resident->place, claim->place->storage, written));
}

// Costs

static const Cost free_of_cost = {0};

static Cost cost_to_stay(Planner *p, const Resident *resident, const Claim *claim) {
  if (resident->kind == RESIDENT_MEMORY) {
    if (contents_are_dead(p, resident, claim)) return free_of_cost;
    return (Cost){COST_IMPOSSIBLE, resident->value->is_argument
                                       ? "it is an input, whose contents are still needed"
                                       : "the memref that it was read from is still needed"};
  }
  if (!resident_is_needed(resident, claim->point) ||
      !overlaps(p, resident->place, claim->place->storage, claim->place->layout))
    return free_of_cost;
  return (Cost){COST_IMPOSSIBLE, "another result is stored in its memory"};
}

static const char *reason_to_move(const Resident *resident, const Claim *claim) {
  if (resident->kind == RESIDENT_HELD) return "a collective holds it until its wait";
  if (life_next(resident->life, claim->point, NULL, NULL)) return "its old value is read again";
  return "another operand of the op shares its memory";
}

static bool outlives_deadline(const Resident *resident, const Claim *claim) {
  return claim->deadline && point_ancestor_in(claim->deadline, resident->life->block) &&
         life_next(resident->life, claim->deadline, NULL, NULL);
}

static Cost cost_to_move(Planner *p, Resident *resident, const Claim *claim) {
  if (resident->kind == RESIDENT_TWIN || !must_move(p, resident, claim, false)) return free_of_cost;
  // Earlier ops of the loop already count on finding it where it is.
  if (point_outer_loop(claim->point, resident->life->block))
    return (Cost){COST_IMPOSSIBLE, "its old value is read again in the next iteration"};
  resident->scan = p->scan;
  if (resident_follows_source(p, resident) || outlives_deadline(resident, claim))
    return free_of_cost;
  return (Cost){layout_typical_bytes(resident->place->layout), reason_to_move(resident, claim)};
}

Cost claim_cost(Planner *p, const Claim *claim) {
  if (claim->place->storage->is_read_only) return (Cost){COST_IMPOSSIBLE, "it is read-only"};
  if (!claim->place->layout->distinct)
    return (Cost){COST_IMPOSSIBLE, "its elements may share addresses"};
  Storage *home = home_of(claim);
  if (home->residents.count > CROWD)
    return (Cost){COST_IMPOSSIBLE, "too many values share its memory"};
  Cost total = free_of_cost;
  p->scan++;
  WEFT_FOR_EACH (it, home->residents) {
    Cost cost = can_move(*it) ? cost_to_move(p, *it, claim) : cost_to_stay(p, *it, claim);
    if (cost.bytes == COST_IMPOSSIBLE) return cost;
    if (cost.bytes) total = (Cost){total.bytes + cost.bytes, cost.reason};
  }
  return total;
}

void claim_take(Planner *p, const Claim *claim) {
  Storage *home = home_of(claim);
  bool is_crowded = home->residents.count > CROWD;
  p->scan++;
  // Those that move go to other storages, so the list does not change.
  WEFT_FOR_EACH (it, home->residents)
    if (can_move(*it) && must_move(p, *it, claim, is_crowded))
      resident_evict(p, *it, claim->point, claim->base);
}

bool claim_is_sole_owner(Planner *p, const WeftUse *use, const Place *place) {
  Storage *storage = place->storage;
  if (storage->is_read_only || storage->reservations || !place_is_whole(p, place)) return false;
  const Point *point = planner_point(p, use->user);
  storage_prune(storage, point);
  WEFT_FOR_EACH (it, storage->residents) {
    const Resident *resident = *it;
    bool is_own = resident->kind == RESIDENT_TENSOR && resident->value == use->value &&
                  life_between(resident->life, point->position, point->position).count == 1 &&
                  !life_next(resident->life, point, NULL, NULL);
    if (!is_own && resident_is_needed(resident, point)) return false;
  }
  return true;
}
