// Turning each kind of job into launches.
#ifndef WEFT_KERNELS_JOBS_H
#define WEFT_KERNELS_JOBS_H

#include "parts.h"
#include "schedule.h"

// jobs.c

// Returns NULL if the residence does not suit.
typedef Kernel *Emitter(const void *subject, Assumptions *a, Residence residence);
// Launches the first variant whose assumptions hold, from the most hopeful to one that has none.
void launch_variants(Host *host, Emitter *emit, const void *subject, Residence first);

typedef struct {
  Nest *nest;
  bool runs_across;
  WeftValue *totals; // of a scan in parts
  bool fills_totals;
} Sweepable;

Sweepable prepare_sweep(const Job *job);
void lower_maps(Host *host, const Job *jobs, size_t count);
void lower_scan(Job *job);

// reductions.c
void lower_reductions(Reducer *r);

#endif
