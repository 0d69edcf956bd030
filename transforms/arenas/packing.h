// Packs a block's temporaries into arenas, as far as that leaves its peak memory almost unchanged.
#ifndef WEFT_ARENAS_PACKING_H
#define WEFT_ARENAS_PACKING_H

#include "arenas/lifetimes.h"

// Offsets and sizes in an arena are multiples of this many bytes.
enum { ARENA_ALIGNMENT = 256 };

typedef struct Member {
  Buffer *buffer;
  int64_t size, offset; // in units
} Member;

typedef struct Packing {
  const WeftSize *unit; // in bytes
  int64_t size;         // in units
  uint32_t last;        // as in a buffer
  struct {
    Member *items; // at least two, in the order of their allocation
    size_t count;
  } members;
} Packing;

typedef WEFT_ARRAY(Packing) Packings;
Packings schedule_pack(const Geometry *g, const Schedule *schedule);

#endif
