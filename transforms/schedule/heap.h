// A priority queue of tasks. The least key comes first and the least rank breaks ties, so that no
// choice depends on anything but the program.
#ifndef WEFT_SCHEDULE_HEAP_H
#define WEFT_SCHEDULE_HEAP_H

#include "problem.h"

typedef struct {
  double key;
  uint32_t rank;
  TaskId task;
} Queued;

typedef WEFT_ARRAY(Queued) TaskHeap;

static inline bool queued_before(Queued a, Queued b) {
  return a.key != b.key ? a.key < b.key : a.rank < b.rank;
}

static inline void heap_push(TaskHeap *heap, Queued entry) {
  WEFT_PUSH(heap, entry);
  size_t hole = heap->count - 1;
  for (; hole && queued_before(entry, heap->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
    heap->items[hole] = heap->items[(hole - 1) / 2];
  heap->items[hole] = entry;
}

static inline TaskId heap_pop(TaskHeap *heap) {
  TaskId top = heap->items[0].task;
  Queued last = WEFT_POP(heap);
  size_t hole = 0;
  for (size_t child; (child = 2 * hole + 1) < heap->count; hole = child) {
    child += child + 1 < heap->count && queued_before(heap->items[child + 1], heap->items[child]);
    if (!queued_before(heap->items[child], last)) break;
    heap->items[hole] = heap->items[child];
  }
  heap->items[hole] = last;
  return top;
}

#endif
