// Turning each kind of job into launches.
#ifndef WEFT_KERNELS_JOBS_H
#define WEFT_KERNELS_JOBS_H

#include "parts.h"
#include "schedule.h"

// jobs.c

// Returns NULL if the residence does not suit.
typedef Kernel *Emitter(const void *subject, Assumptions *a, Residence residence);
// Launches the first variant whose assumptions hold, from the most hopeful to one that has none.
void launch_variants(Host *host, Emitter *emit, const void *subject, Trust highest,
                     Residence first);

typedef struct {
  Nest *nest;
  bool runs_across;
  WeftValue *totals; // of a scan in parts
  bool fills_totals;
} Sweepable;

Sweepable prepare_sweep(const Job *job);
void lower_maps(Host *host, const Job *jobs, size_t count);
void lower_scan(Job *job);

// partials.c

// The product of the job's swept sizes, or of the others.
const WeftSize *count_half(const Job *job, bool swept);
// Allocates `count` partial results for each of `ops`.
Reductions start_progress(Host *host, Ops ops, const WeftSize *count);
// How many lines of a row-major matrix, reduced down its columns, to take as one line of whole
// vectors.
int choose_fold(Sweepable whole);
// Launches `job` and fills in its `unfinished`. Returns how many partial results each row has.
const WeftSize *leave_partials(Job *job, Ops ops, int fold);

// reductions.c

void launch_sweep(Sweepable sweepable);
void lower_reductions(Reducer *r);

#endif
