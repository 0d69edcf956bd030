// What the cost models of maps, rows and columns share.
//
// On a GPU they rest on four facts. Memory runs at full speed only in accesses of 16 bytes, with
// some 32 KiB of them in flight on each multiprocessor. A thread can hold about 32 values of each
// input without costing occupancy. Blocks start at about one a nanosecond, so each must move
// several KiB. And a kernel that is too small to fill the device is as slow as its longest thread.
#ifndef WEFT_KERNELS_COST_H
#define WEFT_KERNELS_COST_H

#include "schedule.h"

enum {
  MIN_THREADS = 128,
  USUAL_THREADS = 256,
  MAX_THREADS = 512,
  LOOP_SLOTS = 4,
  LINE_VECTORS = 8, // in a cache line
  HOST_BLOCK_ELEMENTS = 1 << 12,
};

// Whether vectors would gain nothing, and only cost a variant.
bool is_tiny(const Nest *nest);
bool has_atomics(const Nest *nest);

typedef struct {
  int var, limit;
  bool may_peel;  // to align each row's vectors
  bool may_leave; // a rest that does not fill a vector
} Wanted;

// The widest vectors in which the main stream moves whole.
Lanes *choose_lanes(Nest *nest, Assumptions *a, Wanted wanted);

// One thread, with one slot, for each row.
Schedule start_schedule(Lanes *lanes);
// No more than this many whole vectors fit in a row.
const WeftSize *count_vectors(const Schedule *s);
// Divides a row among so many blocks.
void split_row(Schedule *s, const WeftSize *splits);
// Gives each block so many vectors of a row.
void cut_row(Schedule *s, const WeftSize *share);
// The smallest team, up to `limit`, that holds `vectors` in its slots.
const WeftSize *team_for(const Schedule *s, const WeftSize *vectors, int limit);
// Drops the slots that no thread would use.
void trim_slots(Schedule *s, const WeftSize *vectors);
// Puts enough teams in a block for it to have `threads` threads.
void fill_block(Schedule *s, int threads);

#endif
