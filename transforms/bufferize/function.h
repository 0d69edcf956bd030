// Carries out the placement of one function's tensors.
#ifndef WEFT_BUFFERIZE_FUNCTION_H
#define WEFT_BUFFERIZE_FUNCTION_H

#include "placement/placement.h"

// A tensor becomes a row-major memref, also inside a future. Other types stay.
const WeftType *bufferized_type(const WeftType *type);
const WeftType *bufferized_signature(WeftArena *arena, const WeftType *function);

// Fails, with a located error and nothing changed, if an op on tensors cannot be lowered.
WeftStatus bufferize_function(WeftArena *arena, WeftOp *function, int64_t *copies);

#endif
