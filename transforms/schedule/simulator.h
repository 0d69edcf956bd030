// Predicts how a schedule runs. Compute is one stream, which issues collectives and stalls at their
// waits; each link is a stream of its own.
#ifndef WEFT_SCHEDULE_SIMULATOR_H
#define WEFT_SCHEDULE_SIMULATOR_H

#include "dag.h"

typedef struct {
  double begin, end;
} TimeSpan;

// A schedule that is being played, step by step.
typedef struct {
  const Problem *problem;
  double now;
  double *link_free; // by link
  double all_free;
  TimeSpan *spans;     // by task; the members of a bucket share one
  Allocation *buffers; // with the users that are still to come
  int64_t live, peak;
} Simulator;

Simulator simulator_create(WeftArena *arena, const Problem *problem);
// A task's two effects. A bucket is timed once, after all of its members have taken their memory.
void simulator_use_memory(Simulator *sim, TaskId id);
void simulator_spend_time(Simulator *sim, const Step *bucket, size_t count);

typedef struct {
  double time;
  double exposed; // the part of `time` beyond the compute's own cost
  int64_t peak;
  size_t buckets, copies;
  const TimeSpan *spans;
} Rating;

Rating schedule_rate(WeftArena *arena, const Problem *problem, const Steps *steps);
// Its halves: all but the peak, and the peak.
Rating schedule_rate_time(WeftArena *arena, const Problem *problem, const Steps *steps);
int64_t schedule_peak(WeftArena *arena, const Problem *problem, const Steps *steps);

// A time that no schedule can beat, whatever its memory.
double schedule_lower_bound(WeftArena *arena, const Problem *problem, const Dag *dag);

#endif
