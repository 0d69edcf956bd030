// How expressions vary among the lanes of a vector that runs along one coordinate, and how the
// accesses of such vectors are aligned.
#ifndef WEFT_KERNELS_LANES_H
#define WEFT_KERNELS_LANES_H

#include "job.h"

typedef struct {
  WeftValue *memref;
  const Expr *offset;
} Stream;

typedef struct {
  Nest *nest;
  Assumptions *assumptions;
  int var, count;
  // If NULL, a vector starts where its coordinate is a multiple of `count`; else where this is.
  const Expr *peeled;
  const WeftSize **steps;
  bool *is_known;
} Lanes;

Lanes *lanes_create(Nest *nest, Assumptions *assumptions, int var, int count, const Expr *peeled);

// By how much a position grows from lane to lane: 0 for anything that is the same in all lanes, and
// NULL where each lane must be computed for itself.
const WeftSize *lanes_step(Lanes *lanes, const Expr *expr);
bool lanes_are_uniform(Lanes *lanes, const Expr *expr);
bool lanes_are_adjacent(Lanes *lanes, const Expr *offset);

// In bytes, of a vector of adjacent elements.
int lanes_alignment(Lanes *lanes, Stream stream);
// Whether the vector is adjacent, and as aligned as the target cares for.
bool lanes_move_whole(Lanes *lanes, Stream stream);
// Whether no position needs a division, and no mask a comparison, in each lane.
bool lanes_are_regular(Lanes *lanes);

// The bytes that one lane streams.
int lanes_streamed_bytes(Lanes *lanes);

// The access whose speed matters most, among those that vary with `var`: a store if there is one.
// Its memref is NULL if there is none at all.
Stream nest_main_stream(const Nest *nest, int var);
// That are loaded and stored, not counting what all rows share.
int nest_bytes_per_element(const Nest *nest);
// The most lanes that are worth having along `var`.
int nest_widest_vector(const Nest *nest, int var);
// Whether it is a load that varies with the column, and with the row if there are several.
bool nest_streams(const Nest *nest, const Expr *expr);
// Whether 32 bits hold all positions. `has_scalars`: a thread computes many of them for few bytes.
bool nest_is_narrow(const Nest *nest, Assumptions *assumptions, bool has_scalars);

#endif
