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
  BY_PRODUCT_LANES = 8,
};

// Whether vectors would gain nothing, and only cost a variant.
bool is_tiny(const Nest *nest);
// Whether each element takes many bytes. Then small accesses cost more than empty slots do.
bool is_heavy(const Nest *nest);
bool has_atomics(const Nest *nest);

typedef struct {
  int var, limit;
  bool may_peel;  // to align each row's vectors
  bool may_leave; // a rest that does not fill a vector
} Wanted;

// The widest vectors in which the main stream moves whole.
Lanes *choose_lanes(Nest *nest, Assumptions *a, Wanted wanted);

// With TRUST_HINTS the hinted length of a row, which makes all of the schedule constant.
const WeftSize *planned_length(const Nest *nest, Trust trust);
// Then lets such a schedule take rows of up to `most` vectors, and down to half of that.
void admit_similar_rows(Schedule *s, int64_t most);

// One thread, with one slot, for each row.
Schedule start_schedule(Lanes *lanes);
// No more than this many whole vectors fit in a row.
const WeftSize *count_vectors(const Schedule *s);
bool assume_row_fits(const Schedule *s, Assumptions *a, int64_t vectors);
// Gives each thread slots for so many elements.
void fit_registers(Schedule *s, int elements);
// Divides a row among so many blocks.
void split_row(Schedule *s, const WeftSize *splits);
// Gives each block so many vectors of a row.
void cut_row(Schedule *s, const WeftSize *share);
// The smallest team, up to `limit`, that holds `vectors` in its slots.
const WeftSize *team_for(const Schedule *s, const WeftSize *vectors, int limit);
void widen_team(Schedule *s, const WeftSize *at_least);
// The rest of a row takes a slot for each team's worth of its elements.
void make_room_for_rest(Schedule *s);
// Drops the slots that no thread would use.
void trim_slots(Schedule *s, const WeftSize *vectors);
// Puts enough teams in a block for it to have `threads` threads.
void fill_block(Schedule *s, int threads);

// schedule_by_products.c: fails unless the rows fit in registers beside the sums of by-products.
bool keep_beside_by_products(Schedule *s, Assumptions *a);

#endif
