// Text, or any bytes, that grow in an arena. A buffer starts as {arena}.
#ifndef WEFT_SUPPORT_BUFFER_H
#define WEFT_SUPPORT_BUFFER_H

#include <weft/support/string.h>

WEFT_BEGIN_DECLS

typedef struct WeftBuffer {
  WeftArena *arena;
  char *data;
  size_t size, capacity;
} WeftBuffer;

void weft_buffer_grow(WeftBuffer *buffer, size_t extra);

// Makes room for `extra` bytes and a NUL, and returns where they go. The caller adds to `size`.
static inline char *weft_buffer_reserve(WeftBuffer *buffer, size_t extra) {
  if (WEFT_UNLIKELY(extra >= buffer->capacity - buffer->size)) weft_buffer_grow(buffer, extra);
  return buffer->data + buffer->size;
}

static inline void weft_buffer_append(WeftBuffer *buffer, const void *data, size_t size) {
  if (size) memcpy(weft_buffer_reserve(buffer, size), data, size);
  buffer->size += size;
}

static inline void weft_buffer_putc(WeftBuffer *buffer, char c) {
  *weft_buffer_reserve(buffer, 1) = c;
  buffer->size++;
}

static inline void weft_buffer_puts(WeftBuffer *buffer, const char *text) {
  weft_buffer_append(buffer, text, strlen(text));
}

static inline void weft_buffer_put_string(WeftBuffer *buffer, WeftString string) {
  weft_buffer_append(buffer, string.data, string.size);
}

void weft_buffer_put_int(WeftBuffer *buffer, int64_t value);
void weft_buffer_put_uint(WeftBuffer *buffer, uint64_t value);
void weft_buffer_printf(WeftBuffer *buffer, const char *format, ...) WEFT_PRINTF(2, 3);
void weft_buffer_vprintf(WeftBuffer *buffer, const char *format, va_list args) WEFT_PRINTF(2, 0);

// weft_buffer_put_string, in the form that takes the printer's output. It cannot fail.
WeftStatus weft_buffer_sink(void *buffer, WeftString piece);

// The contents, followed by a NUL. Valid until the next append.
WeftString weft_buffer_string(WeftBuffer *buffer);

WEFT_END_DECLS

#endif
