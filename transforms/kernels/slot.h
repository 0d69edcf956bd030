// Emitting expressions for one position, or for one vector of positions.
#ifndef WEFT_KERNELS_SLOT_H
#define WEFT_KERNELS_SLOT_H

#include "code.h"
#include "lanes.h"

typedef struct Slot Slot;
struct Slot {
  Kernel *k;
  Lanes *lanes;
  WeftValue *vars[VAR_COUNT]; // in the first lane
  WeftValue *mask;            // whether the slot is in the domain at all; NULL if it always is
  WeftValue *lane_mask;       // which of its lanes are, the first always among them; or NULL
  Slot *row;                  // if not NULL, has all that is the same in every column
  WeftOp *scope;              // of a row: the loop or branch before which it must now emit
  WeftValue **values;         // by id
};

Slot *slot_create(Kernel *k, Lanes *lanes);
// At `column` in the row. It does not inherit the row's mask.
Slot *slot_in_row(Slot *row, Lanes *lanes, WeftValue *column, WeftValue *mask);

// A scalar if it is the same in all lanes. Of a position with a step, the first lane's.
WeftValue *slot_value(Slot *slot, const Expr *expr);
// With a value for each of the slot's lanes.
WeftValue *slot_vector(Slot *slot, const Expr *expr);
// Gives the value of an EXPR_REDUCED, or of a load that was made some other way.
void slot_define(Slot *slot, const Expr *expr, WeftValue *value);

// Where the slot reads or writes `stream`, if `mask` holds too.
Address slot_address(Slot *slot, Stream stream, const Expr *mask, bool is_written);
// Starts to bring what `load` reads in the first lane to the cache.
void slot_prefetch(Slot *slot, const Expr *load);
void slot_store(Slot *slot, const Store *store, WeftValue *value, WeftValue *mask);

#endif
