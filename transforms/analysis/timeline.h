// The ops of a function in one line, through its branches and loops, and when things are needed.
#ifndef WEFT_ANALYSIS_TIMELINE_H
#define WEFT_ANALYSIS_TIMELINE_H

#include <weft/ir.h>

// An op's place in the line. It comes before the ops in its regions.
typedef struct Point {
  WeftOp *op;
  const struct Point *parent; // NULL in the function's own block
  uint32_t position;
  uint32_t last, last_in_block; // the last positions inside the op, and inside its block
  uint32_t guards;              // how many assertions come earlier
  bool is_loop;
} Point;

// Leaves out what is inside isolated ops, such as kernels.
typedef struct Timeline {
  WeftOp *function;
  WEFT_ARRAY(Point *) points; // by position
  WeftMap by_op;
  // The first op with regions that cannot be followed, or with a `bad_type`: an array that the nd
  // dialect does not take, or a tensor's future that passes through its regions. NULL if there is
  // none; otherwise the points may be incomplete.
  WeftOp *obstacle;
  const WeftType *bad_type;
} Timeline;

// `function` is any op with regions that use no value from outside.
Timeline timeline_create(WeftArena *arena, WeftOp *function);

static inline const Point *timeline_point(const Timeline *timeline, const WeftOp *op) {
  return weft_map_get(&timeline->by_op, op);
}

// The first op at which the value can be used.
const Point *timeline_birth(const Timeline *timeline, const WeftValue *value);

// `point`, or the point around it, that stands directly in `block`; NULL if there is none.
const Point *point_ancestor_in(const Point *point, const WeftBlock *block);
// The outermost loop around `point` that is inside `block`; NULL if there is none.
const Point *point_outer_loop(const Point *point, const WeftBlock *block);

typedef struct Access {
  const Point *point;
  WeftValue *value;
  WeftUse *use;   // if `value` is a tensor or a future
  unsigned kinds; // WEFT_READ and WEFT_WRITE
} Access;

typedef struct Accesses {
  const Access *items;
  size_t count;
} Accesses;

// All accesses to a value, or to a piece of memory, that is made anew on each entry to `block`.
typedef struct Life {
  const WeftBlock *block;
  WEFT_ARRAY(Access) accesses;
  uint32_t last; // no access can follow this position
} Life;

// Accesses must be added in the order of their positions.
void life_add(Life *life, Access access);
// Those with positions from `first` to `last`.
Accesses life_between(const Life *life, uint32_t first, uint32_t last);

// The first access that can run after `point` has started, and that `matters`, if that is given.
// It may be in a later iteration, and so at any position of a loop; those always matter, as does
// any after too many that did not.
typedef bool AccessFilter(const void *user, const Access *access);
const Access *life_next(const Life *life, const Point *point, AccessFilter *matters,
                        const void *user);

#endif
