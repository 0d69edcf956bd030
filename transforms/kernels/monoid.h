// The arithmetic of reductions: within a thread, and among the threads of a team.
#ifndef WEFT_KERNELS_MONOID_H
#define WEFT_KERNELS_MONOID_H

#include "code.h"

#include <weft/dialect/nd.h>

// Besides each WeftReduction: the maximum m of some numbers x together with the sum of exp(x - m),
// which lets a softmax find both in one pass.
enum { REDUCE_SOFTMAX = WEFT_REDUCE_ARGMIN + 1 };

typedef struct {
  int kind;
  WeftValue *value; // a scalar or a vector, as the next is
  WeftValue *extra; // an argmax's position, a softmax's sum; else NULL
} State;

typedef WEFT_ARRAY(State) States;

static inline bool reduction_has_positions(int kind) {
  return kind == WEFT_REDUCE_ARGMAX || kind == WEFT_REDUCE_ARGMIN;
}

WeftReduction scatter_reduction(WeftScatterKind kind);
const WeftAttr *reduction_identity(int kind, const WeftType *type);

// `extra` is NULL for a state without one.
State state_identity(Kernel *k, int kind, const WeftType *type, const WeftType *extra, int lanes);
State state_combine(Kernel *k, State a, State b);
State state_select(Kernel *k, WeftValue *condition, State then, State other);
// The state, or where `mask` is false the identity.
State state_masked(Kernel *k, State state, WeftValue *mask);
State state_fold_lanes(Kernel *k, State state);
// A softmax's state after `numbers`, each a scalar or a vector that counts if its mask holds.
State state_add_to_softmax(Kernel *k, State state, Values numbers, Values masks);

// To carry states through loops and branches. Unpacking returns how many values it took.
void states_pack(const States *states, Values *values);
size_t states_unpack(States *states, WeftValue *const *values);

// The threads that reduce a row together. They are `stride` apart in their block.
typedef struct {
  const WeftSize *size; // a power of two, or a known number of warps
  int stride, max_threads;
  WeftValue *member; // i32
  WeftValue *round;  // i32: counts the trips of a loop around all exchanges; NULL without one
  WeftValue *mailboxes;
} Team;

// Afterwards all members hold the same states. All threads of the block must get here.
void team_combine(Kernel *k, const Team *team, States *states);
// The same among the blocks of a cluster, each of which is one team that has combined its states.
// A kernel begins as early as it can, and meets once, as late as it can, before its first exchange.
void cluster_begin(Kernel *k, Team *team, int exchanges);
void cluster_meet(Kernel *k);
void cluster_combine(Kernel *k, const Team *team, int exchange, States *states);

#endif
