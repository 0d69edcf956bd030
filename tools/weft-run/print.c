// Prints values as MLIR literals, or saves them.
#include "files.h"
#include "session.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <weft/dialect/func.h>
#include <weft/support/folder.h>

// The fewest digits that read back as the same bits, but all of a modest integer's.
static void print_float(WeftBuffer *out, WeftFloatFormat format, uint64_t bits) {
  char text[WEFT_FLOAT_TEXT_SIZE];
  double value = weft_float_to_double(format, bits);
  if (!isfinite(value)) {
    weft_buffer_append(out, text, weft_float_format(text, format, bits));
  } else if (value == trunc(value) && fabs(value) < 1e15) {
    weft_buffer_printf(out, "%.1f", value);
  } else {
    for (int digits = 1; digits <= DBL_DECIMAL_DIG; digits++) {
      snprintf(text, sizeof text, "%.*g", digits, value);
      if (weft_float_from_double(format, strtod(text, NULL)) == bits) break;
    }
    int point = strcspn(text, ".e"); // MLIR needs one
    weft_buffer_printf(out, "%.*s%s%s", point, text, text[point] == '.' ? "" : ".0", text + point);
  }
}

void print_element(WeftBuffer *out, const WeftHostArray *array, int64_t offset) {
  const WeftType *element = array->element;
  uint64_t bits = load_bits(array, offset);
  if (is_poison(array, offset))
    weft_buffer_puts(out, "poison");
  else if (weft_type_is_float(element))
    print_float(out, element->format, bits);
  else if (element->width == 1 && bits <= 1)
    weft_buffer_puts(out, bits ? "true" : "false");
  else if (element->signedness == WEFT_UNSIGNED)
    weft_buffer_put_uint(out, bits);
  else
    weft_buffer_put_int(out, integer_value(element, bits));
}

static void print_axis(WeftBuffer *out, const WeftHostArray *array, size_t axis, int64_t offset) {
  if (axis == array->sizes.count) {
    print_element(out, array, offset);
    return;
  }
  int64_t step = array->strides.items[axis] * weft_type_element_bytes(array->element);
  weft_buffer_putc(out, '[');
  for (int64_t i = 0; i < array->sizes.items[axis]; i++) {
    if (i) weft_buffer_puts(out, ", ");
    print_axis(out, array, axis + 1, offset + i * step);
  }
  weft_buffer_putc(out, ']');
}

static void print_value(WeftBuffer *out, const WeftType *type, const WeftHostArray *array) {
  if (weft_type_is_scalar(type)) {
    print_element(out, array, 0);
    if (!weft_type_is_i1(type)) weft_buffer_printf(out, " : %s", weft_type_text(type));
    return;
  }
  weft_buffer_puts(out, "dense<");
  if (count_elements(array)) print_axis(out, array, 0, 0);
  weft_buffer_printf(out, "> : %s", weft_type_text(weft_type_tensor(array->sizes, array->element)));
}

static void show_value(Session *session, ArrayFiles *files, const char *role, size_t index,
                       const WeftType *type, const WeftHostArray *array) {
  const char *folder = session->options.output_folder;
  if (!folder) {
    weft_buffer_printf(&session->output, "%s %zu: ", role, index);
    print_value(&session->output, type, array);
    weft_buffer_putc(&session->output, '\n');
    return;
  }
  WeftArena *arena = &session->arena;
  const char *rank =
      session->ranks.size > 1 ? weft_arena_printf(arena, "rank%d.", session->ranks.rank) : "";
  add_array_file(files, weft_arena_printf(arena, "%s/%s%s%zu.npy", folder, rank, role, index),
                 array);
}

static WeftStatus save(Session *session, ArrayFiles *files) {
  const char *folder = session->options.output_folder;
  const char *failed = weft_folder_create(folder, ACCESSPERMS) ? folder : save_array_files(files);
  return failed ? REFUSE(session->ctx, "cannot write '%s': %s", failed, strerror(errno)) : WEFT_OK;
}

static bool has_changed(const WeftHostArray *before, const WeftHostArray *after) {
  int64_t bytes = span_bytes(before);
  if (!bytes || memcmp(before->data, after->data, bytes) == 0) return false;
  // Another argument may lie between the elements.
  for (int64_t i = 0, count = count_elements(before); i < count; i++) {
    int64_t offset = element_offset(before, i);
    if (load_bits(before, offset) != load_bits(after, offset)) return true;
  }
  return false;
}

WeftStatus show_outcome(Session *session, const Arguments *before, const Outcome *outcome) {
  ArrayFiles files = {&session->arena};
  WeftTypes types = weft_func_type(before->func)->function.results;
  for (size_t i = 0; i < types.count; i++)
    show_value(session, &files, "result", i, types.items[i], &outcome->results.items[i]);
  for (size_t i = 0; i < before->types.count; i++) {
    const WeftHostArray *after = &outcome->arguments.arrays[i];
    if (has_changed(&before->arrays[i], after))
      show_value(session, &files, "argument", i, before->types.items[i], after);
  }
  return session->options.output_folder ? save(session, &files) : WEFT_OK;
}
