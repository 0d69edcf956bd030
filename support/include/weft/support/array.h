// A typed array that grows in an arena.
//
//   WEFT_ARRAY(WeftOp *) ops = {arena};
//   WEFT_PUSH(&ops, op);
//   WEFT_FOR_EACH (it, ops) visit(*it);
#ifndef WEFT_SUPPORT_ARRAY_H
#define WEFT_SUPPORT_ARRAY_H

#include <weft/support/arena.h>

WEFT_BEGIN_DECLS

// NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types or new names
#define WEFT_ARRAY(Item)                                                                           \
  struct {                                                                                         \
    WeftArena *arena;                                                                              \
    Item *items;                                                                                   \
    size_t count, capacity;                                                                        \
  }

// Returns a copy of `items` with room for `wanted` or more, and updates `capacity`.
void *weft_array_grow(WeftArena *arena, const void *items, size_t item_size, size_t *capacity,
                      size_t wanted);

// The macros evaluate `array` more than once. Growth moves the items.
#define WEFT_RESERVE(array, wanted)                                                                \
  ((void)(WEFT_UNLIKELY((wanted) > (array)->capacity) &&                                           \
          ((array)->items = (__typeof__((array)->items))weft_array_grow(                           \
               (array)->arena, (array)->items, sizeof *(array)->items, &(array)->capacity,         \
               wanted))))

#define WEFT_PUSH(array, ...)                                                                      \
  do {                                                                                             \
    __typeof__(*(array)->items) weft_pushed = __VA_ARGS__;                                         \
    WEFT_RESERVE(array, (array)->count + 1);                                                       \
    (array)->items[(array)->count++] = weft_pushed;                                                \
  } while (0)

#define WEFT_POP(array) ((array)->items[--(array)->count])
#define WEFT_LAST(array) ((array)->items[(array)->count - 1])

// Points `it` at each item of an array or a span, which must not grow meanwhile.
#define WEFT_FOR_EACH(it, span)                                                                    \
  for (__typeof__(&*(span).items) it = (span).items, it##_end = it ? it + (span).count : it;       \
       it != it##_end; it++)
// NOLINTEND(bugprone-macro-parentheses)

WEFT_END_DECLS

#endif
