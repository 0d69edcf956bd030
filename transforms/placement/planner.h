// What the parts of the planner share.
//
// A backward pass first notes where each tensor's users would like it (wishes.c). A forward pass
// then gives each value a place (ops.c, regions.c, choices.c). Wishes are only hints: the plan is
// right because every write claims its memory first (claims.c), which moves out of the way whatever
// is still needed there, or refuses.
#ifndef WEFT_PLACEMENT_PLANNER_H
#define WEFT_PLACEMENT_PLANNER_H

#include "placement/contracts.h"
#include "placement/placement.h"

typedef struct Goal Goal;

typedef struct Wish {
  const Goal *goal;     // memory that the value will be copied to, unless it is made there
  const Layout *layout; // strides that spare a copy
  Form form;
  bool is_firm;     // a user needs exactly those strides
  bool is_returned; // it ends up in a fresh result of the function
} Wish;

// What is known of a tensor, a future or a memref.
typedef struct State {
  Wish wish;
  const Place *place;   // where it is now; for a memref, only if it is a root
  Resident *resident;   // its entry there
  Resident *twin;       // a row-major copy that an earlier use needed, or NULL
  const Place *spare;   // where another branch had it saved, before they parted; or NULL
  const Place *carried; // where a loop's argument is when an iteration starts
  const Place *pinned;  // the same, if that is one place in all iterations
} State;

typedef struct Eviction {
  WeftValue *value;
  const Place *from;
} Eviction;

typedef struct Planner {
  const Liveness *liveness;
  const Geometry *g;
  WeftArena *arena;
  Step *steps;
  WeftMap states;
  WeftMap origins;                // from each Memory to the State of the root that was placed first
  WeftMap owned_exits;            // the operands that hand their storage over to a region or its op
  WEFT_ARRAY(Eviction) evictions; // of tensors, so far
  uint32_t scan;                  // counts the looks at a storage's residents
} Planner;

// places.c

State *planner_state(Planner *p, const WeftValue *value);

static inline Step *planner_step(const Planner *p, const Point *point) {
  return &p->steps[point->position];
}
static inline const Point *planner_point(const Planner *p, const WeftOp *op) {
  return timeline_point(&p->liveness->timeline, op);
}
static inline const Place **planner_operand(const Planner *p, const WeftUse *use) {
  return &planner_step(p, planner_point(p, use->user))->operands[weft_use_index(use)];
}

const Place *place_create(Planner *p, Storage *storage, const Layout *layout);
// New memory, allocated just before `point`.
const Place *place_allocate(Planner *p, const Point *point, const Layout *layout);
// The memory that `value` brings with it once it is a memref.
const Place *place_given(Planner *p, WeftValue *value, const Layout *layout);
const Place *place_of_memref(Planner *p, WeftValue *memref);

bool place_equal(const Place *a, const Place *b);
// Whether they are equal, or are row-major and differ only by a reshape.
bool place_has_same_positions(const Planner *p, const Place *a, const Place *b);
// Whether it spans all of its storage, whoever owns that.
bool place_fills_storage(const Planner *p, const Place *place);
// Whether it spans all of a local allocation.
bool place_is_whole(const Planner *p, const Place *place);
bool place_starts_allocation(const Place *place);

void planner_copy(Planner *p, const Point *point, Copy copy);
// Copies an operand, for that use alone, to new memory that becomes its place.
void planner_copy_operand(Planner *p, WeftUse *use, const Layout *layout, const char *reason);

// residents.c

typedef enum {
  RESIDENT_TENSOR,    // can be saved elsewhere at any time
  RESIDENT_HELD,      // a collective's input, which can be copied before the start
  RESIDENT_SHARED,    // a memref that is never written, and can be made a copy after all
  RESIDENT_TWIN,      // a second copy of a tensor, which can be forgotten
  RESIDENT_MEMORY,    // any other memref; it stays, but its contents may be dead
  RESIDENT_IN_FLIGHT, // a collective's output
  RESIDENT_RESERVED,  // spoken for by the op that is being planned
} ResidentKind;

// Something whose contents are in a storage, and may be needed.
struct Resident {
  ResidentKind kind;
  const Place *place;
  const Life *life; // NULL if reserved
  WeftValue *value; // of a tensor, or the origin of a memory
  WeftUse *use;     // that is held
  uint32_t last;    // it is needed no later than this
  uint32_t scan;    // the last one that chose to move it
  bool is_gone;
};

Resident *resident_add(Planner *p, Resident resident);
// Gives a place to a tensor or a future, and to its early slices.
void planner_settle(Planner *p, WeftValue *value, const Place *place);
// Makes `place` that of a root, and the first of its memory.
void planner_bind(Planner *p, WeftValue *root, const Place *place, ResidentKind kind);
void planner_reserve(Planner *p, const Point *point, const Place *place);

// The place of a row-major copy that this operand can use, or NULL.
const Place *planner_twin(Planner *p, const WeftUse *use);
// Makes such a copy the operand's place, and offers a new one to later uses.
void planner_use_twin(Planner *p, WeftUse *use, const char *reason);

// Forgets the residents that cannot be needed at `point` or after.
void storage_prune(Storage *home, const Point *point);
// Whether the op at `point`, or one that can follow, needs the resident.
bool resident_is_needed(const Resident *resident, const Point *point);
// Whether a tensor resident is a view of one that this scan chose to move, and can follow it.
bool resident_follows_source(Planner *p, const Resident *resident);
// Gives a tensor, held or shared resident memory of its own before `point` runs, or forgets a twin.
void resident_evict(Planner *p, Resident *resident, const Point *point, WeftUse *for_use);

// What one branch overwrote is intact when the next starts. Both take the count of evictions before
// the op: the first goes between its branches, and the second after the last.
void planner_undo_evictions(Planner *p, const Point *point, size_t first);
void planner_redo_evictions(Planner *p, size_t first);

// claims.c

// A wish to write memory.
typedef struct Claim {
  const Point *point;
  const Place *place;    // that the new value takes
  const Layout *written; // the part of it that changes
  WeftUse *base;         // the operand that the new value starts as, or NULL
  WeftValue *result;     // the new value, if the op may compute it over an operand
  uint32_t until;        // the new value cannot be moved before this position has passed
  const Point *deadline; // an op that will overwrite the place anyway, or NULL
} Claim;

#define COST_IMPOSSIBLE (INT64_MAX / 4)

// The bytes that must be saved first, and why. It is COST_IMPOSSIBLE if the memory cannot be had.
typedef struct Cost {
  int64_t bytes;
  const char *reason;
} Cost;

Cost claim_cost(Planner *p, const Claim *claim);
// Vacates the memory. The claim must be possible, or else be a write that the program spells out.
void claim_take(Planner *p, const Claim *claim);
// Whether the operand is the last that anything needs of its storage, which is whole.
bool claim_is_sole_owner(Planner *p, const WeftUse *use, const Place *place);

// wishes.c

void planner_collect_wishes(Planner *p);

typedef struct Destination {
  const Place *place; // NULL if there is none
  const Point *deadline;
} Destination;

// Where `goal`, which may be NULL, lies, if that memory exists at `point`.
Destination goal_destination(Planner *p, const Goal *goal, const Point *point);
// Whether the op only inserts an operand that is already in its slice of the base.
bool planner_is_inserted(Planner *p, WeftOp *op);

// choices.c

// A value in want of a place.
typedef struct Request {
  const Point *point;
  WeftValue *value;
  Wish wish;
  Form form;
  const Layout *exact; // its strides, or NULL
  uint32_t until;      // as in a claim

  // For a value that starts as an operand's.
  WeftUse *base;
  const char *copy_reason; // if it may not take over the operand's place
  bool starts_allocation, is_whole;
} Request;

// Each claims and reserves the place that it returns, and fills it with the base.
const Place *planner_choose(Planner *p, const Request *request);
// Only the base's own place, and only if that costs nothing; else NULL.
const Place *planner_take_over(Planner *p, const Request *request);
// The destination of `wish`, with the operand copied there, if it is to be had; else NULL.
const Place *planner_deliver(Planner *p, WeftUse *use, const Wish *wish);

// ops.c, regions.c and lineage.c

void planner_plan_block(Planner *p, WeftBlock *block);
void planner_plan_regions(Planner *p, const Point *point);
void planner_plan_exit(Planner *p, const Point *terminator);

// How a loop's carried value comes back at the end of an iteration.
typedef enum {
  LINEAGE_REPLACED,   // as a value that cannot share its memory
  LINEAGE_RECOMPUTED, // unchanged, or through ops that may overwrite it
  LINEAGE_UPDATED,    // through an op that changes it in place
} Lineage;

// A guess for each argument of the first block of the loop.
Lineage *planner_trace_lineage(Planner *p, const Point *loop);
// The block argument that a loop's operand, or its terminator's, starts an iteration as; or NULL.
WeftValue *planner_carried_argument(Planner *p, const WeftUse *use);

#endif
