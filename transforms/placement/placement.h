// Decides where each tensor of a function lives, and which copies that takes. It changes no IR:
// --reinplace reports its decisions, and --bufferize carries them out.
#ifndef WEFT_PLACEMENT_PLACEMENT_H
#define WEFT_PLACEMENT_PLACEMENT_H

#include "analysis/liveness.h"

typedef struct Resident Resident;

// One memref that values are laid out in.
typedef struct Storage {
  WeftValue *memref;    // NULL if it is yet to be allocated
  const Layout *layout; // of that memref
  const WeftType *type; // the best one to allocate it with, or NULL

  // The rest is the planner's.
  uint32_t birth;        // the first position at which it exists
  bool is_local;         // the function may return it as fresh memory
  bool is_expendable;    // it is not, but the caller has no more use for it
  bool is_read_only;     // no value may be put there on speculation
  bool is_interior;      // it may start in the middle of an allocation
  uint32_t reservations; // by the loops that keep a carried value there
  // Those that own the memory that it may refer to, and list its residents. Most are their own.
  WEFT_ARRAY(struct Storage *) homes;
  WEFT_ARRAY(Resident *) residents;
} Storage;

typedef struct Place {
  Storage *storage;
  const Layout *layout;
} Place;

typedef struct Copy {
  const Place *from, *to;
  const char *reason;
  WeftUse *for_use; // the operand whose place is `to`, or whose place had to be vacated
  WeftValue *saved; // the tensor that was moved out of the way, or NULL
  WeftUse *held;    // if it was moved only for the collective that holds it: that operand
} Copy;

// What happens at one op: first the allocations, then the copies in order, then the op itself.
typedef struct Step {
  WEFT_ARRAY(Storage *) allocations;
  WEFT_ARRAY(Copy) copies;
  const Place **operands, **results; // for tensors, their futures, and what nd.to_memref makes
  bool is_redundant;                 // what the op would store is there already
} Step;

typedef struct Placement {
  const Liveness *liveness;
  Step *steps; // by position
} Placement;

// The timeline must have no obstacle. The result lives in the arena of `liveness`.
Placement placement_create(const Liveness *liveness);

#endif
