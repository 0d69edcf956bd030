// The status that fallible functions return, and the few macros that all headers need.
#ifndef WEFT_SUPPORT_BASE_H
#define WEFT_SUPPORT_BASE_H

#include <assert.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define WEFT_BEGIN_DECLS extern "C" {
#define WEFT_END_DECLS }
#else
#define WEFT_BEGIN_DECLS
#define WEFT_END_DECLS
#endif

// Whoever first returns WEFT_FAILED has reported why; callers only pass it on.
typedef enum { WEFT_OK, WEFT_FAILED } WeftStatus;

#define WEFT_TRY(status)                                                                           \
  do {                                                                                             \
    if (WEFT_UNLIKELY((status) != WEFT_OK)) return WEFT_FAILED;                                    \
  } while (0)

#define WEFT_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define WEFT_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define WEFT_PRINTF(position, first) __attribute__((format(printf, position, first)))
#define WEFT_UNUSED __attribute__((unused))
#define WEFT_COUNT(array) (sizeof(array) / sizeof((array)[0]))

// These evaluate an argument twice.
#define WEFT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WEFT_MAX(a, b) ((a) > (b) ? (a) : (b))

// Every span in weft is {items, count}. This makes one of type `Span` from its elements, which
// live until the end of the enclosing block. C only.
#define WEFT_SPAN(Span, Item, ...)                                                                 \
  ((Span){(Item[]){__VA_ARGS__}, sizeof((Item[]){__VA_ARGS__}) / sizeof(Item)})

#endif
