// What a block keeps of a row in its own memory from sweep to sweep. A GPU keeps inputs, to read
// them just once. The host, whose caches do that by themselves, keeps what is costly to compute.
// Only the thread that puts a vector there reads it, so none of this needs a barrier.
#ifndef WEFT_KERNELS_STASH_H
#define WEFT_KERNELS_STASH_H

#include "grid.h"

typedef struct {
  const Grid *g;
  Values arrays; // for each of the schedule's stashed expressions
} Stash;

Stash stash_create(const Grid *g);

// `vector` is that of the first slot, and NULL for the rest of a row.

// On a GPU, before the first sweep.
void stash_start_copies(const Stash *stash, Slots slots, WeftValue *vector);
// Gives the slots what is stashed, and stashes what is `ready` (by id) just now.
void stash_exchange(const Stash *stash, Slots slots, WeftValue *vector, const int *ready,
                    int sweep);

#endif
