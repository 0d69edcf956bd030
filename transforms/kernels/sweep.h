// What sweep.c and by_products.c share.
#ifndef WEFT_KERNELS_SWEEP_H
#define WEFT_KERNELS_SWEEP_H

#include "grid.h"
#include "phases.h"
#include "stash.h"

typedef struct {
  Grid g;
  Kernel *k;
  Phases phases;
  Stash stash;
  States by_products; // in registers: for each slot, one for each of the nest's
} Sweep;

// One row on its way through the sweeps.
typedef struct {
  Slot *scope;
  Slots resident; // if the row stays in registers
  int sweep;
  States states; // of that sweep's accumulations
} Row;

typedef void Visitor(Sweep *w, Row *row, Slots slots, WeftValue *vector);

static inline bool is_resident(const Sweep *w) { return schedule_is_resident(w->g.s); }

// sweep.c

Row sweep_open_row(const Sweep *w, WeftValue *number, WeftValue *mask);
// The loads of a row in registers that are worth starting before its first sweep.
Exprs sweep_early_loads(const Sweep *w);
// Visits all of this thread's slots once.
void sweep_walk_row(Sweep *w, Row *row, Visitor *visit);
// Does all phases, and the stores.
void sweep_row(Sweep *w, Row *row);

// The state of a reduction after just this slot's `term`. `position` may be NULL.
State slot_state(Slot *slot, int kind, const Expr *term, const Expr *position);
Address partial_address(Slot *slot, const Partial *partial, size_t buffer, WeftValue *part);
void partial_store(Slot *slot, const Partial *partial, WeftValue *part, State state,
                   WeftValue *mask);

// by_products.c

void sweep_add_by_products(Sweep *w, Slots slots);
void sweep_many_rows(Sweep *w);

#endif
