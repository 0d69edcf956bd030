// How long a block of bufferized IR needs each reference that it owns.
#ifndef WEFT_ARENAS_LIFETIMES_H
#define WEFT_ARENAS_LIFETIMES_H

#include "analysis/layout.h"

// An argument of the block, or a memref that one of its ops allocates or is handed.
typedef struct Buffer {
  WeftValue *memref;
  const WeftSize *bytes;
  uint32_t first, last; // the ops from its definition to its last use, or that of a view
  bool escapes;         // it is returned, yielded, carried or given to a custom op
  bool is_released;     // by an nd.release that is there already
} Buffer;

typedef struct Schedule {
  WEFT_ARRAY(WeftOp *) ops;
  WEFT_ARRAY(Buffer *) buffers; // by `first`
} Schedule;

// One for each block of `function`, kernels aside. Its control flow must be structured.
typedef WEFT_ARRAY(Schedule *) Schedules;
Schedules schedules_create(const Geometry *g, WeftOp *function);

#endif
