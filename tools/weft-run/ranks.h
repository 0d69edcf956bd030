// This process's place in an MPI job, and the communicators of a program's groups.
#ifndef WEFT_RUN_RANKS_H
#define WEFT_RUN_RANKS_H

#include "options.h"

#include <weft/interpreter.h>

typedef struct Mesh Mesh;

typedef struct {
  WeftContext *ctx;
  const Options *options;
  int rank, size;
  WeftCommunicator *world; // through MPI; NULL without a launcher
  Mesh *meshes;
} Ranks;

// Reports the runtime's error if `status` is a failure.
WeftStatus report(WeftContext *ctx, WeftStatus status, const WeftRunError *error);

WeftStatus join_ranks(Ranks *ranks);
// All ranks must call it, so not after a failure.
void leave_ranks(Ranks *ranks);
// The GPU for this rank among those of its node.
int choose_gpu(void);

// Fails unless all ranks have the same `digest`, of what `what` names.
WeftStatus require_same(Ranks *ranks, uint64_t digest, const char *what);
// Prints each rank's lines on rank 0, in order.
WeftStatus print_in_order(Ranks *ranks, WeftArena *arena, WeftString lines);
// For the interpreter.
WeftStatus exchange_messages(Ranks *ranks, const WeftHostMessage *messages, size_t count);

// Sets the groups of `options`, for its device.
WeftStatus connect_groups(Ranks *ranks, WeftArena *arena, const WeftOp *module,
                          WeftLoadOptions *options);
// Whether ranks compare each collective before they start it.
void set_comparing(Ranks *ranks, bool comparing);
// Fails if another rank goes on to a collective where this one's call has ended.
WeftStatus compare_ends(Ranks *ranks);

#endif
