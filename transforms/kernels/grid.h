// Where a thread of a schedule stands, and the slots that are its part of a row.
#ifndef WEFT_KERNELS_GRID_H
#define WEFT_KERNELS_GRID_H

#include "monoid.h"
#include "schedule.h"
#include "slot.h"

typedef WEFT_ARRAY(Slot *) Slots;

typedef struct {
  const Schedule *s;
  const Nest *nest;
  Kernel *k;
  Lanes *scalars;
  Team team;

  // These are of the kernel's index type.
  WeftValue *group; // the team's number among those that take the same share of other rows
  WeftValue *is_active;
  WeftValue *member, *split, *step; // the step is the size of the team
  WeftValue *columns;
  WeftValue *begin, *end; // of the share, in vectors
  WeftValue *head;        // the columns before the first vector
  WeftValue *vectors;     // in the whole row
  WeftValue *rest;        // the columns outside of vectors that this block takes
} Grid;

// Starts a kernel with `groups` teams for each split, and with the span of the row `grid.group`.
Grid grid_create(const Schedule *s, const WeftSize *groups);
// How many teams it takes for each to have one row, or one vector of rows.
const WeftSize *grid_count_groups(const Schedule *s);

// `number` counts vectors of rows if the lanes run across. `mask` may be NULL.
Slot *grid_row(const Grid *g, WeftValue *number, WeftValue *mask);
// This thread's slots in the trip that starts at `vector`. If `is_inside`, that one is in the share
// and `mask` holds.
Slots grid_trip(const Grid *g, Slot *row, WeftValue *vector, WeftValue *mask, bool is_inside);
// The slot of the rest's element `index`; on the host, one partial vector for all of the rest.
Slot *grid_rest(const Grid *g, Slot *row, WeftValue *index, WeftValue *mask);

#endif
