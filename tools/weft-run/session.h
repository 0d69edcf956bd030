// What lasts from one call to the next, and the things that can be done with a call.
#ifndef WEFT_RUN_SESSION_H
#define WEFT_RUN_SESSION_H

#include "call.h"
#include "ranks.h"

typedef struct {
  WeftContext *ctx;
  Options options;
  Ranks ranks;
  WEFT_ARRAY(WeftNamedCustomOp) custom_ops;
  WeftDevice *device;
  void *stream;
  WeftExecutable *executable; // of the current module
  WeftArena arena;            // for the current call
  WeftBuffer output;          // likewise
} Session;

// reference.c
WeftStatus interpret_call(Session *session, const Arguments *arguments, Outcome *outcome);

// execute.c. `outcome` may be NULL. It also times and traces the call, if asked to.
WeftStatus execute_call(Session *session, const Arguments *arguments, Outcome *outcome);

// compare.c
WeftStatus compare_outcomes(Session *session, const Outcome *expected, const Outcome *actual);

// print.c. It prints, or saves, the results and the arguments that differ from `before`.
WeftStatus show_outcome(Session *session, const Arguments *before, const Outcome *outcome);
// The element at `offset`, as MLIR writes it.
void print_element(WeftBuffer *out, const WeftHostArray *array, int64_t offset);

#endif
