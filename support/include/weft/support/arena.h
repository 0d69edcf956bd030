// Bump allocation, freed all at once, and what happens when memory runs out.
#ifndef WEFT_SUPPORT_ARENA_H
#define WEFT_SUPPORT_ARENA_H

#include <weft/support/base.h>

WEFT_BEGIN_DECLS

// An arena starts as {0}, and belongs to one thread at a time.
typedef struct WeftArena {
  char *next, *end;
  struct WeftChunk *chunks;
  size_t reserved; // bytes in all chunks
} WeftArena;

// Allocation never returns NULL: it unwinds to the innermost weft_guard of its thread, which then
// returns false. Public entry points set a guard; a program that allocates outside any aborts.
// Unwinding skips cleanup, so hold no lock while allocating, and own resources outside the guard.
bool weft_guard(void (*body)(void *data), void *data);
__attribute__((noreturn)) void weft_out_of_memory(void);

void *weft_arena_refill(WeftArena *arena, size_t size);

// Uninitialized memory, aligned to 8 bytes.
static inline void *weft_arena_alloc(WeftArena *arena, size_t size) {
  char *start = arena->next;
  if (WEFT_UNLIKELY(size >= (size_t)(arena->end - start))) return weft_arena_refill(arena, size);
  arena->next += (size + 7) & ~(size_t)7;
  return start;
}

// Zeroed memory for `count` items. A product that overflows counts as running out.
void *weft_arena_calloc(WeftArena *arena, size_t count, size_t size);
void *weft_arena_copy(WeftArena *arena, const void *data, size_t size);
char *weft_arena_printf(WeftArena *arena, const char *format, ...) WEFT_PRINTF(2, 3);
char *weft_arena_vprintf(WeftArena *arena, const char *format, va_list args) WEFT_PRINTF(2, 0);

#define WEFT_NEW(arena, Type) ((Type *)weft_arena_calloc(arena, 1, sizeof(Type)))
#define WEFT_NEW_ARRAY(arena, Type, count) ((Type *)weft_arena_calloc(arena, count, sizeof(Type)))

// Both end the life of all allocations and leave the arena usable. A reset keeps one chunk.
void weft_arena_reset(WeftArena *arena);
void weft_arena_destroy(WeftArena *arena);

WEFT_END_DECLS

#endif
