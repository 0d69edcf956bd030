// The alias and liveness analysis: which memrefs share memory, and when each tensor and each piece
// of memory is needed. It sees through branches and loops by their flows, and ignores order edges.
#ifndef WEFT_ANALYSIS_LIVENESS_H
#define WEFT_ANALYSIS_LIVENESS_H

#include "analysis/layout.h"
#include "analysis/timeline.h"

// Memory that memrefs refer to. Different ones never overlap where either is written.
typedef struct Memory {
  WeftValue *origin; // the first memref that refers to it
  Life life;         // the caller reads what it can reach when the function returns
  Life writes;
  bool is_written, is_returned;
  bool is_expendable;    // an argument that the caller does not read afterwards
  bool is_exposed;       // a custom op is given it
  bool is_untracked;     // it passes through a region or an unknown op, so `life` says too little
  struct Memory *merged; // private
} Memory;

// A memref is a view of a root. Two roots of one memory lie at an unknown distance.
typedef struct Alias {
  Memory *memory;
  WeftValue *root;
  const Layout *layout; // from the root's first element
} Alias;

// A tensor or a future.
typedef struct Tensor {
  Life life;
  const Point *birth; // the first op at which it exists
  // Slices of it that are taken to exist from its birth, wherever they are written. They are no
  // accesses: where only they are needed, the rest of the tensor is not.
  WEFT_ARRAY(WeftValue *) early_slices;
  bool is_early_slice;
} Tensor;

typedef struct Liveness {
  Geometry geometry;
  Timeline timeline;
  Life writes; // to any memory
  WeftMap aliases, tensors;
} Liveness;

// If the timeline has an obstacle, nothing else is filled in.
Liveness *liveness_create(WeftArena *arena, WeftOp *function);

// Whether the embedder gives the block its arguments. Only it promises that they are disjoint where
// one is written, and that a written one does not overlap itself.
bool block_is_program_entry(const WeftBlock *block);

// Whether it is a tensor or the future of one; and the same for a memref.
bool value_is_tensor(const WeftValue *value);
bool value_is_memory(const WeftValue *value);
// Among its operands and results.
bool op_has_tensors(const WeftOp *op);

static inline const Alias *liveness_alias(const Liveness *liveness, const WeftValue *memref) {
  return weft_map_get(&liveness->aliases, memref);
}

static inline const Tensor *liveness_tensor(const Liveness *liveness, const WeftValue *tensor) {
  return weft_map_get(&liveness->tensors, tensor);
}

// What the op at `point`, or those inside it, write.
static inline Accesses liveness_writes(const Liveness *liveness, const Point *point) {
  return life_between(&liveness->writes, point->position, point->last);
}

#endif
