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
// Combines the lanes. For a softmax, `extra` must be NULL: the lanes are single numbers.
State state_fold_lanes(Kernel *k, State state);

// To carry states through loops and branches. Unpacking returns how many values it took.
void states_pack(const States *states, Values *values);
size_t states_unpack(States *states, WeftValue *const *values);

// The threads that reduce a row together. They are `stride` apart in their block.
typedef struct {
  const WeftSize *size; // a power of two
  int stride, max_threads;
  WeftValue *member; // i32
  // In a loop, 0 and 1 in turn, so that one round's exchange does not overwrite the last one's.
  WeftValue *parity;
} Team;

// Afterwards all members hold the same states. All threads of the block must get here.
void team_combine(Kernel *k, const Team *team, States *states);
// The same among the blocks of a cluster, each of which is one team that has combined its states.
void cluster_combine(Kernel *k, const Team *team, States *states);

#endif
