#include <weft/support/array.h>
#include <weft/support/buffer.h>

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MIN_CHUNK = 4 << 10, HUGE_PAGE = 2 << 20, MIN_ARRAY = 8 };

typedef struct WeftChunk {
  struct WeftChunk *next;
  size_t size;
  char bytes[];
} Chunk;

enum { MAX_CHUNK = HUGE_PAGE - sizeof(Chunk) };

static _Thread_local jmp_buf *innermost_guard;

bool weft_guard(void (*body)(void *data), void *data) {
  jmp_buf guard, *outer = innermost_guard;
  if (setjmp(guard)) {
    innermost_guard = outer;
    return false;
  }
  innermost_guard = &guard;
  body(data);
  innermost_guard = outer;
  return true;
}

void weft_out_of_memory(void) {
  if (!innermost_guard) abort();
  longjmp(*innermost_guard, 1);
}

// Huge pages spare a large job nearly all its page faults and TLB misses.
static void *allocate(size_t size) {
  if (size < HUGE_PAGE) return malloc(size);
  void *memory;
  if (posix_memalign(&memory, HUGE_PAGE, size) != 0) return NULL;
  madvise(memory, size, MADV_HUGEPAGE);
  return memory;
}

static Chunk *add_chunk(WeftArena *arena, size_t size) {
  Chunk *chunk = allocate(sizeof(Chunk) + size);
  if (!chunk) weft_out_of_memory();
  *chunk = (Chunk){arena->chunks, size};
  arena->chunks = chunk;
  arena->reserved += size;
  return chunk;
}

void *weft_arena_refill(WeftArena *arena, size_t size) {
  if (size > PTRDIFF_MAX / 2) weft_out_of_memory();
  size = (size + 7) & ~(size_t)7;
  size_t chunk_size = WEFT_MIN(WEFT_MAX(arena->reserved, MIN_CHUNK), MAX_CHUNK);
  // A large request gets a chunk to itself, so that the rest of the current one is not wasted.
  if (size > chunk_size / 4) return add_chunk(arena, size)->bytes;
  Chunk *chunk = add_chunk(arena, chunk_size);
  // Where huge pages are off, this gets all pages in one call rather than in a fault for each.
  if (chunk_size == MAX_CHUNK) madvise(chunk, HUGE_PAGE, MADV_POPULATE_WRITE);
  arena->next = chunk->bytes + size;
  arena->end = chunk->bytes + chunk_size;
  return chunk->bytes;
}

static size_t array_size(size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes)) weft_out_of_memory();
  return bytes;
}

void *weft_arena_calloc(WeftArena *arena, size_t count, size_t size) {
  size_t bytes = array_size(count, size);
  return memset(weft_arena_alloc(arena, bytes), 0, bytes);
}

void *weft_arena_copy(WeftArena *arena, const void *data, size_t size) {
  void *copy = weft_arena_alloc(arena, size);
  return size ? memcpy(copy, data, size) : copy;
}

char *weft_arena_vprintf(WeftArena *arena, const char *format, va_list args) {
  WeftBuffer buffer = {arena};
  weft_buffer_vprintf(&buffer, format, args);
  return buffer.data;
}

char *weft_arena_printf(WeftArena *arena, const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *text = weft_arena_vprintf(arena, format, args);
  va_end(args);
  return text;
}

static void free_chunks(Chunk *chunk, const Chunk *kept) {
  for (Chunk *next; chunk; chunk = next) {
    next = chunk->next;
    if (chunk != kept) free(chunk);
  }
}

void weft_arena_reset(WeftArena *arena) {
  Chunk *current = arena->chunks;
  while (current && current->bytes + current->size != arena->end) current = current->next;
  free_chunks(arena->chunks, current);
  *arena = (WeftArena){0};
  if (!current) return;
  current->next = NULL;
  *arena = (WeftArena){current->bytes, current->bytes + current->size, current, current->size};
}

void weft_arena_destroy(WeftArena *arena) {
  free_chunks(arena->chunks, NULL);
  *arena = (WeftArena){0};
}

void *weft_array_grow(WeftArena *arena, const void *items, size_t item_size, size_t *capacity,
                      size_t wanted) {
  size_t grown = WEFT_MAX(wanted, WEFT_MAX(2 * *capacity, MIN_ARRAY));
  void *copy = weft_arena_alloc(arena, array_size(grown, item_size));
  if (*capacity) memcpy(copy, items, *capacity * item_size);
  *capacity = grown;
  return copy;
}
