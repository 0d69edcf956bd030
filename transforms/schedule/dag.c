#include "dag.h"

#include "heap.h"

// Groups the edges by their source, or by their target if `incoming`.
static IdList *index_edges(WeftArena *arena, size_t task_count, const Precedences *edges,
                           bool incoming) {
  IdList *lists = WEFT_NEW_ARRAY(arena, IdList, task_count);
  WEFT_FOR_EACH (edge, *edges) lists[incoming ? edge->to : edge->from].count++;
  TaskId *storage = WEFT_NEW_ARRAY(arena, TaskId, edges->count);
  for (size_t task = 0; task < task_count; task++) {
    lists[task].items = storage;
    storage += lists[task].count;
    lists[task].count = 0;
  }
  WEFT_FOR_EACH (edge, *edges) {
    IdList *list = &lists[incoming ? edge->to : edge->from];
    ((TaskId *)list->items)[list->count++] = incoming ? edge->from : edge->to;
  }
  return lists;
}

// Sorts topologically by the problem's edges. A task that `wishes` hold back goes only when nothing
// else can, which is when the wishes close a cycle.
static void sort_tasks(WeftArena *arena, const Problem *problem, const Precedences *wishes,
                       Dag *dag) {
  size_t count = problem->tasks.count;
  IdList *needed_by = index_edges(arena, count, &problem->edges, false);
  IdList *wished_by = index_edges(arena, count, wishes, false);
  uint32_t *needs = WEFT_NEW_ARRAY(arena, uint32_t, count);
  uint32_t *hopes = WEFT_NEW_ARRAY(arena, uint32_t, count);
  bool *done = WEFT_NEW_ARRAY(arena, bool, count);
  WEFT_FOR_EACH (edge, problem->edges) needs[edge->to]++;
  WEFT_FOR_EACH (wish, *wishes) hopes[wish->to]++;

  TaskHeap ready = {arena};
  for (TaskId task = 0; task < count; task++)
    if (!needs[task]) heap_push(&ready, (Queued){hopes[task] > 0, task, task});
  while (ready.count) {
    TaskId task = heap_pop(&ready);
    if (done[task]) continue;
    done[task] = true;
    dag->rank[task] = dag->reference.count;
    WEFT_PUSH(&dag->reference, (Step){task});
    WEFT_FOR_EACH (next, wished_by[task])
      if (!--hopes[*next] && !needs[*next]) heap_push(&ready, (Queued){false, *next, *next});
    WEFT_FOR_EACH (next, needed_by[task])
      if (!--needs[*next]) heap_push(&ready, (Queued){hopes[*next] > 0, *next, *next});
  }
}

Dag dag_create(WeftArena *arena, const Problem *problem, bool avoid_copies) {
  size_t count = problem->tasks.count;
  Precedences wishes = {arena};
  if (avoid_copies) {
    WEFT_FOR_EACH (hazard, problem->hazards)
      WEFT_FOR_EACH (reader, hazard->readers)
        WEFT_PUSH(&wishes, (Precedence){*reader, hazard->writer});
  }
  Dag dag = {.reference = {arena}, .rank = WEFT_NEW_ARRAY(arena, uint32_t, count)};
  sort_tasks(arena, problem, &wishes, &dag);

  Precedences edges = {arena};
  WEFT_FOR_EACH (edge, problem->edges) WEFT_PUSH(&edges, *edge);
  WEFT_FOR_EACH (wish, wishes)
    if (dag.rank[wish->from] < dag.rank[wish->to]) WEFT_PUSH(&edges, *wish);
  dag.before = index_edges(arena, count, &edges, true);
  dag.after = index_edges(arena, count, &edges, false);
  return dag;
}

// The least time from the beginning of `from` to that of `to`. Only its wait waits for a start.
static double lag(const Problem *problem, TaskId from, TaskId to, bool with_links) {
  const Task *first = &problem->tasks.items[from], *second = &problem->tasks.items[to];
  if (first->kind != TASK_START) return first->cost;
  bool awaited = with_links && second->kind == TASK_WAIT && second->start == from;
  return awaited ? first->cost + problem->channels.items[first->channel].latency : 0;
}

double *dag_heads(WeftArena *arena, const Problem *problem, const Dag *dag, bool with_links) {
  double *heads = WEFT_NEW_ARRAY(arena, double, problem->tasks.count);
  WEFT_FOR_EACH (step, dag->reference) {
    WEFT_FOR_EACH (earlier, dag->before[step->task]) {
      double head = heads[*earlier] + lag(problem, *earlier, step->task, with_links);
      heads[step->task] = WEFT_MAX(heads[step->task], head);
    }
  }
  return heads;
}

double *dag_tails(WeftArena *arena, const Problem *problem, const Dag *dag, bool with_links) {
  size_t count = problem->tasks.count;
  double *tails = WEFT_NEW_ARRAY(arena, double, count);
  double *spans = WEFT_NEW_ARRAY(arena, double, count); // from a task's beginning to the end
  for (size_t place = count; place--;) {
    TaskId id = dag->reference.items[place].task;
    const Task *task = &problem->tasks.items[id];
    WEFT_FOR_EACH (later, dag->after[id]) {
      const Task *next = &problem->tasks.items[*later];
      bool follows_end = task->kind != TASK_START || (next->kind == TASK_WAIT && next->start == id);
      if (follows_end) tails[id] = WEFT_MAX(tails[id], spans[*later]);
      spans[id] = WEFT_MAX(spans[id], lag(problem, id, *later, with_links) + spans[*later]);
    }
    if (task->kind != TASK_START) spans[id] = task->cost + tails[id];
  }
  return tails;
}
