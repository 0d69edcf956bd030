// A lower bound on a block's time. Each stream does one job at a time, so for any set of its jobs
// the block takes at least: the least head + all their work + the least tail.
#include "simulator.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  double head, work, tail;
  double shared; // paid once by the whole set, at best: a bucket's latency
} Job;

typedef WEFT_ARRAY(Job) Jobs;

static int by_falling_head(const void *left, const void *right) {
  const Job *a = left, *b = right;
  return (a->head < b->head) - (a->head > b->head);
}

// Tries the sets of the jobs with the latest heads.
static double bound_by_heads(Jobs *jobs) {
  qsort(jobs->items, jobs->count, sizeof(Job), by_falling_head);
  double bound = 0, work = 0, shared = 0, tail = INFINITY;
  WEFT_FOR_EACH (job, *jobs) {
    work += job->work;
    shared = fmax(shared, job->shared);
    tail = fmin(tail, job->tail);
    bound = fmax(bound, job->head + shared + work + tail);
  }
  return bound;
}

static double bound_stream(Jobs *jobs) {
  if (!jobs->count) return 0;
  double forward = bound_by_heads(jobs);
  WEFT_FOR_EACH (job, *jobs) *job = (Job){job->tail, job->work, job->head, job->shared};
  return fmax(forward, bound_by_heads(jobs));
}

double schedule_lower_bound(WeftArena *arena, const Problem *problem, const Dag *dag) {
  const double *heads = dag_heads(arena, problem, dag, true);
  const double *tails = dag_tails(arena, problem, dag, true);
  size_t compute = problem->links.count;
  Jobs *streams = WEFT_NEW_ARRAY(arena, Jobs, compute + 1);
  for (size_t i = 0; i <= compute; i++) streams[i].arena = arena;

  double bound = 0;
  for (TaskId id = 0; id < problem->tasks.count; id++) {
    const Task *task = &problem->tasks.items[id];
    Job job = {heads[id], task->cost, tails[id]};
    if (task->kind == TASK_START) {
      const Channel *channel = &problem->channels.items[task->channel];
      *(channel->can_merge ? &job.shared : &job.work) += channel->latency;
      WEFT_PUSH(&streams[channel->link], job);
    } else if (task->cost > 0) {
      WEFT_PUSH(&streams[compute], job);
    }
    bound = fmax(bound, job.head + job.shared + job.work + job.tail);
  }
  for (size_t i = 0; i <= compute; i++) bound = fmax(bound, bound_stream(&streams[i]));
  return bound;
}
