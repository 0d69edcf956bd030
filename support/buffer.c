#include <weft/support/array.h>
#include <weft/support/buffer.h>

#include <stdio.h>

enum { MAX_DIGITS = 20, TYPICAL_TEXT = 64 };

void weft_buffer_grow(WeftBuffer *buffer, size_t extra) {
  if (extra > PTRDIFF_MAX) weft_out_of_memory();
  buffer->data =
      weft_array_grow(buffer->arena, buffer->data, 1, &buffer->capacity, buffer->size + extra + 1);
}

void weft_buffer_put_uint(WeftBuffer *buffer, uint64_t value) {
  size_t digits = 1;
  for (uint64_t rest = value; rest >= 10; rest /= 10) digits++;
  char *text = weft_buffer_reserve(buffer, MAX_DIGITS);
  buffer->size += digits;
  for (; digits; value /= 10) text[--digits] = (char)('0' + value % 10);
}

void weft_buffer_put_int(WeftBuffer *buffer, int64_t value) {
  if (value < 0) weft_buffer_putc(buffer, '-');
  weft_buffer_put_uint(buffer, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void weft_buffer_vprintf(WeftBuffer *buffer, const char *format, va_list args) {
  char *text = weft_buffer_reserve(buffer, TYPICAL_TEXT);
  size_t room = buffer->capacity - buffer->size;
  va_list first_try;
  va_copy(first_try, args);
  size_t size = (size_t)vsnprintf(text, room, format, first_try);
  va_end(first_try);
  if (size >= room) vsnprintf(weft_buffer_reserve(buffer, size), size + 1, format, args);
  buffer->size += size;
}

void weft_buffer_printf(WeftBuffer *buffer, const char *format, ...) {
  va_list args;
  va_start(args, format);
  weft_buffer_vprintf(buffer, format, args);
  va_end(args);
}

WeftString weft_buffer_string(WeftBuffer *buffer) {
  *weft_buffer_reserve(buffer, 0) = '\0';
  return (WeftString){buffer->data, buffer->size};
}

WeftStatus weft_buffer_sink(void *buffer, WeftString piece) {
  weft_buffer_put_string(buffer, piece);
  return WEFT_OK;
}
