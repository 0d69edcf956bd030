#include "npy.h"

#include <ctype.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_SIZE = 6, MAX_RANK = 64, HEADER_ALIGNMENT = 64 };

// The header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
typedef struct {
  WeftString rest;
  NpyArray *array;
  int64_t *sizes;
  bool big_endian;
} Reader;

static void advance(Reader *reader, size_t count) {
  reader->rest = weft_string_trim(weft_string_slice(reader->rest, count, reader->rest.size));
}

static bool accept(Reader *reader, const char *token) {
  if (!weft_string_starts_with(reader->rest, token)) return false;
  advance(reader, strlen(token));
  return true;
}

static bool read_string(Reader *reader, WeftString *string) {
  WeftString rest = reader->rest;
  if (!rest.size || (rest.data[0] != '\'' && rest.data[0] != '"')) return false;
  const char *end = memchr(rest.data + 1, rest.data[0], rest.size - 1);
  if (!end) return false;
  *string = weft_string_slice(rest, 1, end - rest.data);
  advance(reader, string->size + 2);
  return true;
}

static bool read_size(Reader *reader, int64_t *size) {
  size_t digits = 0;
  for (*size = 0; digits < reader->rest.size && isdigit((unsigned char)reader->rest.data[digits]);
       digits++)
    if (__builtin_mul_overflow(*size, 10, size) ||
        __builtin_add_overflow(*size, reader->rest.data[digits] - '0', size))
      return false;
  advance(reader, digits);
  accept(reader, "L"); // Python 2
  return digits > 0;
}

static bool read_shape(Reader *reader) {
  size_t rank = 0;
  if (!accept(reader, "(")) return false;
  for (; !accept(reader, ")"); rank++) {
    if (rank == MAX_RANK || !read_size(reader, &reader->sizes[rank])) return false;
    if (!accept(reader, ",") && !weft_string_starts_with(reader->rest, ")")) return false;
  }
  reader->array->shape = weft_ints(reader->sizes, rank);
  return true;
}

static bool is_one_of(char c, const char *set) { return c && strchr(set, c); }

static bool read_type(Reader *reader) {
  WeftString text;
  if (!read_string(reader, &text) || text.size != 3) return false;
  reader->big_endian = text.data[0] == '>';
  reader->array->kind = text.data[1];
  reader->array->element_bytes = text.data[2] - '0';
  return is_one_of(text.data[0], "<>|=") && is_one_of(text.data[1], "fiubV") &&
         is_one_of(text.data[2], "1248");
}

static const char *read_header(Reader *reader) {
  const char *malformed = "its header is malformed";
  bool has_type = false, has_order = false, has_shape = false;
  if (!accept(reader, "{")) return malformed;
  while (!accept(reader, "}")) {
    WeftString key;
    if (!read_string(reader, &key) || !accept(reader, ":")) return malformed;
    if (weft_string_is(key, "descr")) {
      if (!(has_type = read_type(reader))) return "its elements are not floats, integers or bools";
    } else if (weft_string_is(key, "fortran_order")) {
      reader->array->fortran_order = accept(reader, "True");
      if (!(has_order = reader->array->fortran_order || accept(reader, "False"))) return malformed;
    } else if (!weft_string_is(key, "shape") || !(has_shape = read_shape(reader))) {
      return malformed;
    }
    if (!accept(reader, ",") && !weft_string_starts_with(reader->rest, "}")) return malformed;
  }
  return has_type && has_order && has_shape && !reader->rest.size ? NULL : malformed;
}

static WeftString swap_bytes(WeftArena *arena, WeftString data, size_t width) {
  char *swapped = weft_arena_alloc(arena, data.size);
  for (size_t i = 0; i < data.size; i++) swapped[i] = data.data[i ^ (width - 1)];
  return (WeftString){swapped, data.size};
}

const char *npy_parse(WeftArena *arena, WeftString file, NpyArray *array) {
  if (!weft_string_starts_with(file, MAGIC)) return "it is not a .npy file";
  if (file.size < MAGIC_SIZE + 6) return "it is truncated";
  int version = (unsigned char)file.data[MAGIC_SIZE];
  if (version < 1 || version > 3) return "its format is newer than version 3";
  uint32_t length = 0;
  size_t length_bytes = version == 1 ? 2 : 4, start = MAGIC_SIZE + 2 + length_bytes;
  memcpy(&length, file.data + MAGIC_SIZE + 2, length_bytes);
  if (length > file.size - start) return "it is truncated";

  WeftString header = weft_string_trim(weft_string_slice(file, start, start + length));
  Reader reader = {header, array, WEFT_NEW_ARRAY(arena, int64_t, MAX_RANK)};
  const char *problem = read_header(&reader);
  if (problem) return problem;
  int64_t bytes;
  if (!weft_ints_product(array->shape, &bytes) ||
      __builtin_mul_overflow(bytes, array->element_bytes, &bytes))
    return "its size overflows";
  array->data = weft_string_slice(file, start + length, file.size);
  if (array->data.size < (size_t)bytes) return "it is truncated";
  if (array->data.size > (size_t)bytes) return "it has more data than its shape holds";
  if (reader.big_endian) array->data = swap_bytes(arena, array->data, array->element_bytes);
  return NULL;
}

WeftString npy_header(WeftArena *arena, const NpyArray *array) {
  WeftBuffer out = {arena};
  weft_buffer_append(&out, MAGIC "\1\0\0\0", MAGIC_SIZE + 4);
  weft_buffer_printf(&out, "{'descr': '%c%c%d', 'fortran_order': %s, 'shape': (",
                     array->element_bytes == 1 ? '|' : '<', array->kind, array->element_bytes,
                     array->fortran_order ? "True" : "False");
  for (size_t i = 0; i < array->shape.count; i++)
    weft_buffer_printf(&out, "%s%lld", i ? ", " : "", (long long)array->shape.items[i]);
  weft_buffer_puts(&out, array->shape.count == 1 ? ",), }" : "), }");
  while ((out.size + 1) % HEADER_ALIGNMENT) weft_buffer_putc(&out, ' ');
  weft_buffer_putc(&out, '\n');
  uint16_t length = out.size - MAGIC_SIZE - 4;
  memcpy(out.data + MAGIC_SIZE + 2, &length, sizeof length);
  return weft_buffer_string(&out);
}
