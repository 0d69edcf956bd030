// Builds the memrefs that stand for places.
#ifndef WEFT_BUFFERIZE_MEMREFS_H
#define WEFT_BUFFERIZE_MEMREFS_H

#include "placement/placement.h"

// Starts as {g, {g->arena}}. Ops must be built in program order, as views are used again.
typedef struct Memrefs {
  const Geometry *g;
  WeftTable views;
} Memrefs;

WeftMixedList memrefs_build_list(const Geometry *g, WeftBuilder *b, const WeftSize *const *sizes,
                                 size_t count);
void memrefs_allocate(Memrefs *memrefs, WeftBuilder *b, Storage *storage);
// `type` is the memref's, or that of the tensor whose shape and elements it has.
WeftValue *memrefs_view(Memrefs *memrefs, WeftBuilder *b, const Place *place, const WeftType *type);
WeftOp *memrefs_copy(Memrefs *memrefs, WeftBuilder *b, const Copy *copy);

#endif
