// One block as the overlap scheduler sees it: tasks with costs, the buffers that they touch, and
// the order that they must keep. Times are in microseconds.
#ifndef WEFT_SCHEDULE_PROBLEM_H
#define WEFT_SCHEDULE_PROBLEM_H

#include <weft/support.h>

// Tasks are numbered in the block's order.
typedef uint32_t TaskId;
#define NO_TASK UINT32_MAX

typedef WEFT_ARRAY(uint32_t) Ids;

typedef enum {
  TASK_COMPUTE,
  TASK_VIEW, // names memory and does no work, so it can wait until something needs it
  TASK_START,
  TASK_WAIT,
} TaskKind;

typedef struct {
  const uint32_t *items;
  size_t count;
} IdList;

typedef struct {
  struct WeftOp *op;
  TaskKind kind;
  double cost;       // of a start: its time on the link, without the latency
  int64_t allocates; // bytes
  IdList buffers;    // what it defines or uses, each once
  uint32_t channel;  // of a start
  TaskId start;      // of a wait; NO_TASK if the future comes from outside the block
} Task;

// Starts that are alike: those of one channel can share a bucket, and pay its latency once.
typedef struct {
  uint32_t link; // a process group, whose collectives run one after another
  double latency;
  bool can_merge;
} Channel;

typedef struct {
  int64_t bytes;
  uint32_t users; // the tasks that touch it, and one more if it outlives the block
} Allocation;

// `writer` can update a value in place only after its `readers`. Any other order costs a copy.
typedef struct {
  TaskId writer;
  Ids readers;
  double cost;
} Hazard;

typedef struct {
  TaskId from, to;
} Precedence;

typedef WEFT_ARRAY(Precedence) Precedences;

typedef struct {
  WEFT_ARRAY(Task) tasks;
  WEFT_ARRAY(Channel) channels;
  WEFT_ARRAY(Allocation) buffers;
  WEFT_ARRAY(Hazard) hazards;
  WEFT_ARRAY(const char *) links; // their names
  Precedences edges;              // all point forward
  int64_t resident;               // bytes that are there throughout, such as arguments
  double slowdown;                // of compute while a link is busy, 1 or more
} Problem;

// A place in a schedule. Starts that `join` the step before them make a bucket.
typedef struct {
  TaskId task;
  bool joins;
} Step;

typedef WEFT_ARRAY(Step) Steps;

// The end of the bucket, or the single step, that begins at `first`.
static inline size_t steps_bucket_end(const Steps *steps, size_t first) {
  size_t end = first + 1;
  while (end < steps->count && steps->items[end].joins) end++;
  return end;
}

#endif
