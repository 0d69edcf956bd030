// Delays the steps of a schedule that do no work until something needs them or their memory.
#include "placement.h"

typedef struct {
  const Dag *dag;
  Simulator sim;
  Steps steps;
  bool *emitted;
  Ids stack;
} Sinker;

static void emit(Sinker *s, Step step) {
  s->emitted[step.task] = true;
  simulator_use_memory(&s->sim, step.task);
  WEFT_PUSH(&s->steps, step);
}

static bool push_held_predecessors(Sinker *s, TaskId task) {
  size_t depth = s->stack.count;
  IdList before = s->dag->before[task];
  for (size_t i = before.count; i--;)
    if (!s->emitted[before.items[i]]) WEFT_PUSH(&s->stack, before.items[i]);
  return s->stack.count > depth;
}

// Emits the held tasks on the stack, each after its own predecessors.
static void drain(Sinker *s) {
  while (s->stack.count) {
    TaskId task = WEFT_LAST(&s->stack);
    if (!s->emitted[task] && push_held_predecessors(s, task)) continue;
    s->stack.count--;
    if (!s->emitted[task]) emit(s, (Step){task});
  }
}

static void release(Sinker *s, TaskId task) {
  WEFT_PUSH(&s->stack, task);
  drain(s);
}

Steps schedule_sink_waits(WeftArena *arena, const Problem *problem, const Dag *dag,
                          const Steps *steps, int64_t peak) {
  Sinker s = {dag, simulator_create(arena, problem), .steps = {arena},
              .emitted = WEFT_NEW_ARRAY(arena, bool, steps->count), .stack = {arena}};
  WEFT_RESERVE(&s.steps, steps->count);
  Ids held = {arena};
  size_t oldest = 0;
  for (size_t first = 0, end; first < steps->count; first = end) {
    end = steps_bucket_end(steps, first);
    TaskKind kind = problem->tasks.items[steps->items[first].task].kind;
    if (kind == TASK_WAIT || kind == TASK_VIEW) {
      WEFT_PUSH(&held, steps->items[first].task);
      continue;
    }
    int64_t bytes = 0;
    for (size_t i = first; i < end; i++) {
      push_held_predecessors(&s, steps->items[i].task);
      drain(&s);
      bytes += problem->tasks.items[steps->items[i].task].allocates;
    }
    while (oldest < held.count && s.sim.live + bytes > peak) release(&s, held.items[oldest++]);
    for (size_t i = first; i < end; i++) emit(&s, steps->items[i]);
  }
  while (oldest < held.count) release(&s, held.items[oldest++]);
  return s.steps;
}
