#include "placement.h"

#include "heap.h"

#include <math.h>

static double *keys_in_order(WeftArena *arena, const Dag *dag) {
  double *keys = WEFT_NEW_ARRAY(arena, double, dag->reference.count);
  for (size_t task = 0; task < dag->reference.count; task++) keys[task] = dag->rank[task];
  return keys;
}

// The rank of the first start that depends on each task.
static double *keys_feeding_first(WeftArena *arena, const Problem *problem, const Dag *dag) {
  size_t count = dag->reference.count;
  double *keys = WEFT_NEW_ARRAY(arena, double, count);
  for (size_t rank = count; rank--;) {
    TaskId task = dag->reference.items[rank].task;
    keys[task] = (double)(problem->tasks.items[task].kind == TASK_START ? rank : count);
    WEFT_FOR_EACH (later, dag->after[task]) keys[task] = fmin(keys[task], keys[*later]);
  }
  return keys;
}

static double *keys_nearest_first(WeftArena *arena, const Problem *problem, const Dag *dag) {
  double *keys = WEFT_NEW_ARRAY(arena, double, dag->reference.count);
  for (size_t rank = dag->reference.count; rank--;) {
    TaskId task = dag->reference.items[rank].task;
    if (problem->tasks.items[task].kind == TASK_START) continue;
    keys[task] = INFINITY;
    WEFT_FOR_EACH (later, dag->after[task]) keys[task] = fmin(keys[task], keys[*later]);
    keys[task] += problem->tasks.items[task].cost;
  }
  return keys;
}

static double *keys_critical_first(WeftArena *arena, const Problem *problem, const Dag *dag) {
  double *keys = dag_tails(arena, problem, dag, true);
  for (size_t task = 0; task < problem->tasks.count; task++)
    keys[task] = -(keys[task] + problem->tasks.items[task].cost);
  return keys;
}

Placer placer_create(WeftArena *arena, const Problem *problem, const Dag *dag, Limits limits) {
  Placer placer = {
      .problem = problem,
      .dag = dag,
      .limits = limits,
      .keys = {keys_in_order(arena, dag), keys_feeding_first(arena, problem, dag),
               keys_nearest_first(arena, problem, dag), keys_critical_first(arena, problem, dag)},
      .work_after = dag_tails(arena, problem, dag, false),
      .users = WEFT_NEW_ARRAY(arena, Ids, problem->buffers.count),
  };
  for (size_t i = 0; i < problem->buffers.count; i++) placer.users[i].arena = arena;
  size_t count = dag->reference.count;
  Swing *swings = WEFT_NEW_ARRAY(arena, Swing, count);
  Simulator sim = simulator_create(arena, problem);
  for (size_t rank = 0; rank < count; rank++) {
    TaskId id = dag->reference.items[rank].task;
    const Task *task = &problem->tasks.items[id];
    int64_t before = sim.live;
    simulator_use_memory(&sim, id);
    swings[rank] = (Swing){task->allocates, sim.live - before};
    WEFT_FOR_EACH (buffer, task->buffers) WEFT_PUSH(&placer.users[*buffer], id);
    if (task->kind != TASK_START) placer.work += task->cost;
  }
  placer.forecast = forecast_create(arena, swings, count);
  placer.spare = limits.memory - sim.peak;
  return placer;
}

typedef struct {
  const Placer *placer;
  const Task *tasks;
  Policy policy;
  Simulator sim;
  Forecast forecast;
  Steps steps;
  uint32_t *missing; // by task: predecessors not yet placed
  bool *placed;
  uint32_t *trailing; // by buffer: how many of its last users are placed
  size_t frontier;    // the rank of the first task not yet placed, which always fits
  double work_left;
  // The ready tasks. Entries that were placed by another route are dropped when they surface.
  TaskHeap preferred, earliest; // compute, by the policy and by rank
  TaskHeap waits;               // by the time when they would not stall
  TaskHeap *starts;             // by channel
} Placement;

static void make_ready(Placement *p, TaskId id) {
  const Task *task = &p->tasks[id];
  uint32_t rank = p->placer->dag->rank[id];
  if (task->kind == TASK_START) {
    double key = p->policy.starts_by_need ? -p->placer->work_after[id] : 0;
    heap_push(&p->starts[task->channel], (Queued){key, rank, id});
  } else if (task->kind == TASK_WAIT) {
    double end = task->start == NO_TASK ? 0 : p->sim.spans[task->start].end;
    heap_push(&p->waits, (Queued){end, rank, id});
  } else {
    heap_push(&p->preferred, (Queued){p->placer->keys[p->policy.compute_rule][id], rank, id});
    heap_push(&p->earliest, (Queued){0, rank, id});
  }
}

static const Queued *peek(Placement *p, TaskHeap *heap) {
  while (heap->count && p->placed[heap->items[0].task]) heap_pop(heap);
  return heap->count ? heap->items : NULL;
}

static bool fits(const Placement *p, TaskId id) {
  const Task *task = &p->tasks[id];
  uint32_t rank = p->placer->dag->rank[id];
  if (!task->allocates || rank == p->frontier) return true;
  int64_t room = p->placer->limits.memory - p->sim.live - task->allocates;
  if (task->kind == TASK_START)
    room -= (int64_t)((1 - p->policy.start_share) * (double)p->placer->spare);
  return forecast_fits(&p->forecast, rank, room);
}

// If `id` was to free the buffer, that falls to the last of the users that remain.
static void hand_over_free(Placement *p, TaskId id, uint32_t buffer) {
  const Allocation *allocation = &p->placer->problem->buffers.items[buffer];
  const Ids *users = &p->placer->users[buffer];
  size_t left = users->count - p->trailing[buffer];
  if (allocation->users != users->count || users->items[left - 1] != id) return;
  while (left && p->placed[users->items[left - 1]]) left--;
  p->trailing[buffer] = users->count - left;
  if (left)
    forecast_add_free(&p->forecast, p->placer->dag->rank[users->items[left - 1]],
                      allocation->bytes);
}

// Places a task. Its time is spent by `finish`, once its bucket is complete.
static void append(Placement *p, TaskId id, bool joins) {
  const Dag *dag = p->placer->dag;
  WEFT_PUSH(&p->steps, (Step){id, joins});
  p->placed[id] = true;
  simulator_use_memory(&p->sim, id);
  forecast_remove(&p->forecast, dag->rank[id]);
  WEFT_FOR_EACH (buffer, p->tasks[id].buffers) hand_over_free(p, id, *buffer);
  while (p->frontier < dag->reference.count && p->placed[dag->reference.items[p->frontier].task])
    p->frontier++;
}

static void finish(Placement *p, size_t first) {
  simulator_spend_time(&p->sim, &p->steps.items[first], p->steps.count - first);
  for (size_t i = first; i < p->steps.count; i++) {
    WEFT_FOR_EACH (later, p->placer->dag->after[p->steps.items[i].task])
      if (!--p->missing[*later]) make_ready(p, *later);
  }
}

static void place(Placement *p, TaskId id) {
  append(p, id, false);
  p->work_left -= p->tasks[id].cost;
  finish(p, p->steps.count - 1);
}

// Starts `leader` in a bucket with as many of its channel's ready starts as the policy wants.
static void issue(Placement *p, TaskId leader) {
  const Placer *placer = p->placer;
  uint32_t channel_id = p->tasks[leader].channel;
  const Channel *channel = &placer->problem->channels.items[channel_id];
  double begin = fmax(p->sim.now, p->sim.link_free[channel->link]) + channel->latency;
  double transfer = p->tasks[leader].cost, work_after = placer->work_after[leader];
  int64_t bytes = p->tasks[leader].allocates;
  size_t first = p->steps.count;
  append(p, leader, false);
  for (const Queued *next; channel->can_merge && (next = peek(p, &p->starts[channel_id]));) {
    const Task *task = &p->tasks[next->task];
    bool small = transfer < p->policy.bucket_time * channel->latency;
    transfer += task->cost;
    bytes += task->allocates;
    work_after = fmax(work_after, placer->work_after[next->task]);
    bool in_time = begin + transfer <= p->sim.now + p->work_left - work_after;
    if (!small && !(p->policy.fills_slack && in_time)) break;
    if (bytes > placer->limits.bucket_bytes || !fits(p, next->task)) break;
    append(p, next->task, true);
  }
  finish(p, first);
}

// Whether a start must go before the compute stream is next free, at `horizon`.
static bool is_due(const Placement *p, TaskId start, double horizon) {
  double free = p->sim.link_free[p->placer->problem->channels.items[p->tasks[start].channel].link];
  return !p->policy.just_in_time || free < horizon || free <= p->sim.now;
}

static TaskId choose_start(Placement *p, double horizon) {
  const Queued *best = NULL;
  for (size_t channel = 0; channel < p->placer->problem->channels.count; channel++) {
    const Queued *top = peek(p, &p->starts[channel]);
    if (!top || (best && queued_before(*best, *top))) continue;
    if (is_due(p, top->task, horizon) && fits(p, top->task)) best = top;
  }
  if (best) return best->task;
  TaskId oldest = p->placer->dag->reference.items[p->frontier].task;
  return p->tasks[oldest].kind == TASK_START && is_due(p, oldest, horizon) ? oldest : NO_TASK;
}

static TaskId choose_compute(Placement *p) {
  const Queued *top = peek(p, &p->preferred);
  if (!top) return NO_TASK;
  if (fits(p, top->task)) return top->task;
  top = peek(p, &p->earliest);
  return fits(p, top->task) ? top->task : NO_TASK;
}

static void advance(Placement *p) {
  const Queued *wait = peek(p, &p->waits);
  if (wait && wait->key <= p->sim.now) {
    place(p, wait->task);
    return;
  }

  TaskId compute = choose_compute(p);
  double horizon = compute != NO_TASK ? p->sim.now + p->tasks[compute].cost
                   : wait             ? wait->key
                                      : INFINITY;
  // Free steps go first, since they may make more starts ready for the same bucket.
  bool is_free = compute != NO_TASK && !p->tasks[compute].cost;
  TaskId start = is_free ? NO_TASK : choose_start(p, horizon);
  // The frontier is ready and fits, so one of the three kinds always has something to offer.
  if (start != NO_TASK)
    issue(p, start);
  else
    place(p, compute != NO_TASK ? compute : wait->task);
}

Steps placer_run(WeftArena *arena, const Placer *placer, Policy policy) {
  const Problem *problem = placer->problem;
  size_t count = problem->tasks.count;
  Placement p = {
      .placer = placer,
      .tasks = problem->tasks.items,
      .policy = policy,
      .sim = simulator_create(arena, problem),
      .forecast = forecast_copy(arena, &placer->forecast),
      .steps = {arena},
      .missing = WEFT_NEW_ARRAY(arena, uint32_t, count),
      .placed = WEFT_NEW_ARRAY(arena, bool, count),
      .trailing = WEFT_NEW_ARRAY(arena, uint32_t, problem->buffers.count),
      .work_left = placer->work,
      .preferred = {arena},
      .earliest = {arena},
      .waits = {arena},
      .starts = WEFT_NEW_ARRAY(arena, TaskHeap, problem->channels.count),
  };
  WEFT_RESERVE(&p.steps, count);
  for (size_t channel = 0; channel < problem->channels.count; channel++)
    p.starts[channel].arena = arena;
  for (TaskId id = 0; id < count; id++)
    if (!(p.missing[id] = placer->dag->before[id].count)) make_ready(&p, id);
  while (p.steps.count < count) advance(&p);
  return p.steps;
}
