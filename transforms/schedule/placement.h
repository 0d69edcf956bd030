// List scheduling: plays a block forward in time and, at each moment, places what a policy prefers
// among the tasks that are ready and fit in memory.
#ifndef WEFT_SCHEDULE_PLACEMENT_H
#define WEFT_SCHEDULE_PLACEMENT_H

#include "forecast.h"
#include "simulator.h"

typedef enum {
  COMPUTE_IN_ORDER,
  COMPUTE_FEEDING_FIRST, // what the earliest collective needs
  COMPUTE_NEAREST_FIRST, // what has the least work left before some collective can start
  COMPUTE_CRITICAL_FIRST,
  COMPUTE_RULE_COUNT,
} ComputeRule;

typedef struct {
  ComputeRule compute_rule;
  bool starts_by_need; // rather than in order
  bool just_in_time;   // a start is held until its link is about to fall idle
  double bucket_time;  // a bucket grows until its transfer takes this many latencies,
  bool fills_slack;    // and beyond that while it still ends before it is needed
  double start_share;  // of the spare memory, what early starts may take
} Policy;

typedef struct {
  int64_t memory;       // the highest peak allowed
  int64_t bucket_bytes; // the most that a bucket of several may allocate
} Limits;

// What all placements of one graph share.
typedef struct {
  const Problem *problem;
  const Dag *dag;
  Limits limits;
  const double *keys[COMPUTE_RULE_COUNT]; // by task; the least goes first
  const double *work_after;               // by task: the compute that cannot begin before it ends
  double work;
  Ids *users; // by buffer, in the reference order
  Forecast forecast;
  int64_t spare; // the memory that the reference order leaves; negative if it does not fit
} Placer;

Placer placer_create(WeftArena *arena, const Problem *problem, const Dag *dag, Limits limits);
// Needs `placer->spare >= 0`. The result stays within the limits.
Steps placer_run(WeftArena *arena, const Placer *placer, Policy policy);

// Moves waits and views as late as they can go without raising the peak above `peak`. That costs no
// predicted time, and spares a stall where a collective turns out slower than predicted.
Steps schedule_sink_waits(WeftArena *arena, const Problem *problem, const Dag *dag,
                          const Steps *steps, int64_t peak);

#endif
