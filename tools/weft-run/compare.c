// --check: compares a compiled call with the interpreter's.
#include "session.h"

#include <inttypes.h>
#include <math.h>
#include <weft/dialect/coll.h>
#include <weft/dialect/func.h>

typedef struct {
  Session *session;
  const WeftOp *func;
  const char *role; // "result" or "argument"
  size_t index;
} Subject;

WEFT_PRINTF(2, 3) static WeftStatus differs(const Subject *subject, const char *format, ...) {
  va_list args;
  va_start(args, format);
  const char *how = weft_arena_vprintf(&subject->session->arena, format, args);
  va_end(args);
  return weft_error(subject->session->ctx, subject->func->loc,
                    "%s %zu differs from the interpreter's: %s", subject->role, subject->index,
                    how);
}

static double default_tolerance(WeftFloatFormat format) {
  static const double tolerances[] = {[WEFT_FLOAT_F64] = 1e-12,
                                      [WEFT_FLOAT_F32] = 1e-5,
                                      [WEFT_FLOAT_F16] = 1e-3,
                                      [WEFT_FLOAT_BF16] = 8e-3};
  return tolerances[format];
}

// Errors of sums that cancel are relative to their terms, for which the other elements stand in.
static double mean_magnitude(const WeftHostArray *array) {
  int64_t count = count_elements(array);
  double mean = 0;
  for (int64_t i = 0; i < count; i++) {
    double value =
        weft_float_to_double(array->element->format, load_bits(array, element_offset(array, i)));
    if (isfinite(value)) mean += fabs(value) / count;
  }
  return mean;
}

static bool floats_match(WeftFloatFormat format, uint64_t expected_bits, uint64_t actual_bits,
                         double tolerance, double scale) {
  double expected = weft_float_to_double(format, expected_bits),
         actual = weft_float_to_double(format, actual_bits);
  if (!isfinite(expected)) return isnan(expected) && isnan(actual);
  return tolerance > 0 && fabs(actual - expected) <= tolerance * fabs(expected) + tolerance * scale;
}

static const char *element_text(WeftArena *arena, const WeftHostArray *array, int64_t index) {
  WeftBuffer text = {arena};
  print_element(&text, array, element_offset(array, index));
  return weft_buffer_string(&text).data;
}

static WeftStatus compare_arrays(const Subject *subject, const WeftHostArray *expected,
                                 const WeftHostArray *actual) {
  WeftArena *arena = &subject->session->arena;
  if (!weft_ints_equal(expected->sizes, actual->sizes))
    return differs(subject, "it has sizes %s, not %s", weft_ints_text(arena, actual->sizes),
                   weft_ints_text(arena, expected->sizes));
  const WeftType *element = expected->element;
  bool is_float = weft_type_is_float(element);
  double tolerance = subject->session->options.tolerance,
         scale = is_float ? mean_magnitude(expected) : 0;
  if (is_float && tolerance < 0) tolerance = default_tolerance(element->format);
  int64_t count = count_elements(expected), wrong = 0, first = 0;
  for (int64_t i = 0; i < count; i++) {
    int64_t offset = element_offset(expected, i);
    uint64_t wanted = load_bits(expected, offset),
             got = load_bits(actual, element_offset(actual, i));
    if (wanted == got || is_poison(expected, offset) ||
        (is_float && floats_match(element->format, wanted, got, tolerance, scale)))
      continue;
    if (!wrong++) first = i;
  }
  if (!wrong) return WEFT_OK;
  return differs(subject, "element %s is %s, not %s (%" PRId64 " of %" PRId64 " differ)",
                 element_position(arena, expected, first), element_text(arena, actual, first),
                 element_text(arena, expected, first), wrong, count);
}

static const char *position_text(WeftArena *arena, Position position) {
  if (position.storage < 0) return "fresh";
  return weft_arena_printf(arena, "%" PRId64 " bytes into argument %" PRId64, position.offset,
                           position.storage);
}

static WeftStatus compare_layouts(const Subject *subject, const Outcome *expected,
                                  const Outcome *actual) {
  WeftArena *arena = &subject->session->arena;
  const WeftHostArray *wanted = &expected->results.items[subject->index],
                      *got = &actual->results.items[subject->index];
  for (size_t i = 0; count_elements(wanted) && i < wanted->sizes.count; i++)
    if (wanted->sizes.items[i] > 1 && wanted->strides.items[i] != got->strides.items[i])
      return differs(subject, "it has strides %s, not %s", weft_ints_text(arena, got->strides),
                     weft_ints_text(arena, wanted->strides));
  Position there = expected->result_positions[subject->index],
           here = actual->result_positions[subject->index];
  if (there.storage == here.storage && there.offset == here.offset) return WEFT_OK;
  return differs(subject, "it is %s, not %s", position_text(arena, here),
                 position_text(arena, there));
}

// Overwrites the expected elements with the actual ones, so that only what lies between can differ.
static WeftStatus compare_gaps(Subject *subject, const Arguments *expected,
                               const Arguments *actual) {
  for (size_t i = 0; i < expected->types.count; i++)
    if (!weft_type_is_scalar(expected->types.items[i]))
      copy_elements(&expected->arrays[i], &actual->arrays[i]);
  for (subject->index = 0; subject->index < expected->types.count; subject->index++) {
    const Storage *wanted = &expected->storages[subject->index];
    if (wanted->size &&
        memcmp(wanted->data, actual->storages[subject->index].data, wanted->size) != 0)
      return differs(subject, "memory outside its elements was written");
  }
  return WEFT_OK;
}

WeftStatus compare_outcomes(Session *session, const Outcome *expected, const Outcome *actual) {
  const Arguments *arguments = &expected->arguments;
  WeftTypes types = weft_func_type(arguments->func)->function.results;
  Subject subject = {session, arguments->func, "result"};
  for (size_t i = 0; i < types.count; i++) {
    subject.index = i;
    WEFT_TRY(compare_arrays(&subject, &expected->results.items[i], &actual->results.items[i]));
    if (weft_type_is_memref(weft_coll_payload(types.items[i])))
      WEFT_TRY(compare_layouts(&subject, expected, actual));
  }
  subject.role = "argument";
  for (size_t i = 0; i < arguments->types.count; i++) {
    subject.index = i;
    if (weft_func_arg_is_expendable(arguments->func, i)) continue;
    WEFT_TRY(compare_arrays(&subject, &arguments->arrays[i], &actual->arguments.arrays[i]));
  }
  return compare_gaps(&subject, arguments, &actual->arguments);
}
