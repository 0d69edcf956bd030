#include "simulator.h"

Simulator simulator_create(WeftArena *arena, const Problem *problem) {
  return (Simulator){
      .problem = problem,
      .link_free = WEFT_NEW_ARRAY(arena, double, problem->links.count),
      .spans = WEFT_NEW_ARRAY(arena, TimeSpan, problem->tasks.count),
      .buffers = weft_arena_copy(arena, problem->buffers.items,
                                 problem->buffers.count * sizeof(Allocation)),
      .live = problem->resident,
      .peak = problem->resident,
  };
}

void simulator_use_memory(Simulator *sim, TaskId id) {
  const Task *task = &sim->problem->tasks.items[id];
  sim->live += task->allocates;
  sim->peak = WEFT_MAX(sim->peak, sim->live);
  WEFT_FOR_EACH (buffer, task->buffers)
    if (!--sim->buffers[*buffer].users) sim->live -= sim->buffers[*buffer].bytes;
}

// Compute is slower for as long as some link is busy.
static TimeSpan compute(Simulator *sim, double cost) {
  double begin = sim->now, slowdown = sim->problem->slowdown;
  double shared = WEFT_MIN(cost, WEFT_MAX(sim->all_free - begin, 0) / slowdown);
  sim->now += cost + shared * (slowdown - 1);
  return (TimeSpan){begin, sim->now};
}

static TimeSpan communicate(Simulator *sim, const Step *bucket, size_t count) {
  const Task *tasks = sim->problem->tasks.items;
  const Channel *channel = &sim->problem->channels.items[tasks[bucket->task].channel];
  double begin = WEFT_MAX(sim->now, sim->link_free[channel->link]), end = begin + channel->latency;
  for (size_t i = 0; i < count; i++) end += tasks[bucket[i].task].cost;
  sim->link_free[channel->link] = end;
  sim->all_free = WEFT_MAX(sim->all_free, end);
  return (TimeSpan){begin, end};
}

static TimeSpan stall(Simulator *sim, TaskId start) {
  double begin = sim->now;
  if (start != NO_TASK) sim->now = WEFT_MAX(begin, sim->spans[start].end);
  return (TimeSpan){begin, sim->now};
}

void simulator_spend_time(Simulator *sim, const Step *bucket, size_t count) {
  const Task *task = &sim->problem->tasks.items[bucket->task];
  TimeSpan span = task->kind == TASK_START  ? communicate(sim, bucket, count)
                  : task->kind == TASK_WAIT ? stall(sim, task->start)
                                            : compute(sim, task->cost);
  for (size_t i = 0; i < count; i++) sim->spans[bucket[i].task] = span;
}

// By task: the cost of the copies that it needs because a reader comes after it.
static double *forced_copies(WeftArena *arena, const Problem *problem, const Steps *steps,
                             size_t *count) {
  uint32_t *place = WEFT_NEW_ARRAY(arena, uint32_t, steps->count);
  for (size_t i = 0; i < steps->count; i++) place[steps->items[i].task] = i;
  double *costs = WEFT_NEW_ARRAY(arena, double, steps->count);
  WEFT_FOR_EACH (hazard, problem->hazards) {
    bool forced = false;
    WEFT_FOR_EACH (reader, hazard->readers) forced |= place[*reader] > place[hazard->writer];
    costs[hazard->writer] += forced ? hazard->cost : 0;
    *count += forced;
  }
  return costs;
}

Rating schedule_rate_time(WeftArena *arena, const Problem *problem, const Steps *steps) {
  Rating rating = {0};
  const double *copies = forced_copies(arena, problem, steps, &rating.copies);
  Simulator sim = simulator_create(arena, problem);
  double work = 0;
  for (size_t first = 0, end; first < steps->count; first = end) {
    end = steps_bucket_end(steps, first);
    TaskId id = steps->items[first].task;
    compute(&sim, copies[id]);
    simulator_spend_time(&sim, &steps->items[first], end - first);
    if (problem->tasks.items[id].kind == TASK_START)
      rating.buckets++;
    else
      work += problem->tasks.items[id].cost;
  }
  rating.time = WEFT_MAX(sim.now, sim.all_free);
  rating.exposed = WEFT_MAX(rating.time - work, 0);
  rating.spans = sim.spans;
  return rating;
}

int64_t schedule_peak(WeftArena *arena, const Problem *problem, const Steps *steps) {
  Simulator sim = simulator_create(arena, problem);
  WEFT_FOR_EACH (step, *steps) simulator_use_memory(&sim, step->task);
  return sim.peak;
}

Rating schedule_rate(WeftArena *arena, const Problem *problem, const Steps *steps) {
  Rating rating = schedule_rate_time(arena, problem, steps);
  rating.peak = schedule_peak(arena, problem, steps);
  return rating;
}
