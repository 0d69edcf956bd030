// How a nest of rows and columns is spread over blocks, threads and lanes.
//
// A *team* of threads sweeps each row, or its share of a row that is split among blocks. In one
// *trip* a thread has several *slots* in flight, each a vector. A map is a nest without reductions,
// and usually with one row.
#ifndef WEFT_KERNELS_SCHEDULE_H
#define WEFT_KERNELS_SCHEDULE_H

#include "code.h"
#include "lanes.h"
#include "layout.h"

// Where a row is between the sweeps over it.
typedef enum {
  IN_SCALARS, // for a row of unknown length that turns out too short for vectors
  IN_REGISTERS,
  IN_CLUSTER_REGISTERS,
  IN_SHARED_MEMORY,
  IN_PLACE,
  RESIDENCE_COUNT,
} Residence;

typedef struct {
  Lanes *lanes; // along VAR_COLUMN; or along VAR_ROW, and then a team takes as many rows at once
  Residence residence;
  const WeftSize *length;  // of the rows that it is planned for
  Exprs stashed;           // IN_SHARED_MEMORY: what is kept there
  int64_t stashed_vectors; // on the host, how many of each there is room for
  int slots;
  bool is_ragged; // the vectors may leave a rest of their coordinate
  bool is_online; // a softmax finds its maximum and its sum in one sweep

  const WeftSize *team, *teams; // threads in a team, teams in a block
  const WeftSize *splits;       // blocks along a row
  const WeftSize *share;        // vectors of a row that each of those takes
  bool is_clustered;            // they combine their reductions themselves
  bool skips_empty_slots;       // the last sweep, which only stores, branches around each
  bool prefetches;              // teams that take many rows ask the cache for the next but one
  bool hides_length;            // the code must not depend on the length of its one row
  int max_threads, min_blocks;
} Schedule;

static inline bool schedule_is_resident(const Schedule *s) {
  return s->residence <= IN_CLUSTER_REGISTERS;
}
static inline bool schedule_runs_across(const Schedule *s) { return s->lanes->var == VAR_ROW; }

// The cost models. That of rows fails if the residence does not suit the nest.

// TRUST_HINTS, if a variant that is planned for the hinted length of the rows would be a better
// one.
Trust highest_trust(const Nest *nest);

// Both nests are of one job: `flat` has one row, `rows` as many as make its positions linear.
bool map_goes_by_rows(Nest *flat, Nest *rows, Trust trust);
void schedule_map(Schedule *s, Nest *flat, Nest *rows, Assumptions *a, bool is_batched);
bool schedule_rows(Schedule *s, Nest *nest, Assumptions *a, Residence residence);
void schedule_columns(Schedule *s, Nest *nest, Assumptions *a);
// Each row by one thread, or by one lane of one.
void schedule_serial(Schedule *s, Nest *nest, Assumptions *a, bool runs_across);

// Positive where it pays to split each row of a reduction between two launches; NULL if it never
// does.
const WeftSize *gain_of_splitting(Host *host, const WeftSize *rows, const WeftSize *columns,
                                  bool runs_across);
// Into how many parts.
const WeftSize *count_parts(Host *host, const WeftSize *rows, const WeftSize *columns,
                            bool runs_across);
// Whether each row fits in the shared memory of a cluster, and there are enough to fill the device.
bool clusters_hold_rows(Nest *nest);
// Whether a row is likely to fit in registers, beside the sums of its by-products.
bool by_products_fit(const Host *host, const WeftSize *columns);
// How many teams should each sum the by-products of some rows.
const WeftSize *count_by_product_parts(Host *host, const WeftSize *rows, const WeftSize *columns);

// The kernels

Kernel *emit_sweep(const Schedule *s);
Kernel *emit_tiles(Nest *nest, Assumptions *a);
// With `totals`, blocks share rows: a first launch fills it, and a second starts from it.
Kernel *emit_scan(Nest *nest, Assumptions *a, bool runs_across, WeftValue *totals, bool fills);

#endif
