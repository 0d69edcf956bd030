// Makes arguments from the command line and from the function's attributes.
#include "call.h"
#include "files.h"
#include "generate.h"
#include "recipe.h"

#include <inttypes.h>
#include <stdlib.h>
#include <weft/dialect/coll.h>
#include <weft/dialect/func.h>

enum { GAP_BYTE = 0xa5 }; // between the elements of a strided argument

typedef struct {
  WeftArena *arena;
  WeftContext *ctx;
  const InputSet *inputs;
  Arguments *arguments;
  size_t index;
  const WeftType *type, *element;
  Recipe recipe;
  WeftStatus status;
} Maker;

WEFT_PRINTF(2, 3) static WeftStatus fail(const Maker *maker, const char *format, ...) {
  va_list args;
  va_start(args, format);
  const char *message = weft_arena_vprintf(maker->arena, format, args);
  va_end(args);
  return weft_error(maker->ctx, maker->arguments->func->loc, "argument %zu: %s", maker->index,
                    message);
}

static const WeftAttr *attribute(const Maker *maker, const char *name) {
  return weft_func_arg_attr(maker->arguments->func, maker->index, name);
}

static WeftInts size_hint(const Maker *maker) {
  const WeftAttr *hint = attribute(maker, "weft.size_hint");
  bool valid =
      hint && hint->kind == WEFT_ATTR_DENSE_ARRAY && hint->type == weft_type_i64(maker->ctx);
  return valid ? weft_attr_ints_value(hint) : (WeftInts){0};
}

static WeftStatus check_sizes(const Maker *maker, WeftInts sizes) {
  WeftInts wanted = weft_type_shape(maker->type);
  bool fits = sizes.count == wanted.count;
  for (size_t i = 0; fits && i < sizes.count; i++)
    fits = sizes.items[i] >= 0 &&
           (wanted.items[i] == WEFT_DYNAMIC || wanted.items[i] == sizes.items[i]);
  if (!fits)
    return fail(maker, "sizes %s do not fit %s", weft_ints_text(maker->arena, sizes),
                weft_type_text(maker->type));
  int64_t count;
  return weft_ints_product(sizes, &count) && count <= INT64_MAX / 8
             ? WEFT_OK
             : fail(maker, "its size overflows");
}

static WeftStatus choose_sizes(const Maker *maker, WeftInts *sizes) {
  *sizes = weft_type_shape(maker->type);
  if (maker->recipe.sizes.items)
    *sizes = maker->recipe.sizes;
  else if (weft_type_count_dynamic(maker->type) && !(*sizes = size_hint(maker)).count)
    return fail(maker, "%s needs sizes, as in --input='random sizes [...]'",
                weft_type_text(maker->type));
  return check_sizes(maker, *sizes);
}

//===--- Sources ---------------------------------------------------------------------------===//

// One element, seen at every position.
static WeftStatus repeat_bits(const Maker *maker, uint64_t bits, WeftHostArray *values) {
  *values = create_array(maker->arena, maker->element, (WeftInts){0});
  store_bits(values, 0, bits);
  WEFT_TRY(choose_sizes(maker, &values->sizes));
  values->strides =
      weft_ints(WEFT_NEW_ARRAY(maker->arena, int64_t, values->sizes.count), values->sizes.count);
  return WEFT_OK;
}

static WeftStatus read_number(const Maker *maker, const WeftAttr *number, WeftHostArray *values) {
  const WeftType *element = maker->element;
  bool is_float = number->kind == WEFT_ATTR_FLOAT;
  if (number->type == element) return repeat_bits(maker, weft_attr_bits(number), values);
  if (weft_type_is_float(element)) {
    double value = is_float ? weft_attr_float_value(number) : weft_attr_int_value(number);
    return repeat_bits(maker, weft_float_from_double(element->format, value), values);
  }
  int64_t value = is_float ? 0 : weft_attr_int_value(number);
  bool fits = integer_value(element, weft_bits_truncate(value, element->width)) == value ||
              weft_bits_truncate(value, element->width) == (WeftBits)value;
  if (is_float || !fits)
    return fail(maker, "%s is not a value of %s", weft_attr_text(number), weft_type_text(element));
  return repeat_bits(maker, value, values);
}

static WeftStatus read_attribute(Maker *maker, const WeftAttr *attr, WeftHostArray *values) {
  if (attr->kind == WEFT_ATTR_INTEGER || attr->kind == WEFT_ATTR_FLOAT)
    return read_number(maker, attr, values);
  if (attr->kind != WEFT_ATTR_DENSE) return fail(maker, "expected dense data or a number");
  if (attr->type->element != maker->element)
    return fail(maker, "expected elements of %s, but got %s", weft_type_text(maker->element),
                weft_type_text(attr->type->element));
  WeftInts sizes = weft_type_shape(attr->type);
  if (attr->dense.count == 1) {
    if (!maker->recipe.sizes.items) maker->recipe.sizes = weft_ints_copy(maker->arena, sizes);
    return repeat_bits(maker, weft_attr_element_bits(attr, 0), values);
  }
  *values = (WeftHostArray){maker->element, (void *)attr->dense.data, sizes,
                            row_major_strides(maker->arena, sizes)};
  return WEFT_OK;
}

static WeftStatus read_literal(Maker *maker, WeftString text, WeftHostArray *values) {
  if (weft_string_starts_with(text, "dense") && !memchr(text.data, ':', text.size)) {
    WeftInts sizes;
    WEFT_TRY(choose_sizes(maker, &sizes));
    const char *type = weft_type_text(weft_type_tensor(sizes, maker->element));
    text = weft_string(weft_arena_printf(maker->arena, "%.*s : %s", WEFT_STRING_ARG(text), type));
  }
  const WeftAttr *attr = weft_attr_from_text(maker->ctx, text);
  if (attr) return read_attribute(maker, attr, values);
  return fail(maker, "expected FILE.npy, dense<...>, a number, random, iota or argument N");
}

static WeftStatus read_file(const Maker *maker, WeftString source, WeftHostArray *values) {
  const char *path =
      path_for_rank(maker->arena, weft_string_copy(maker->arena, source).data, maker->inputs->rank);
  const char *problem = load_array(maker->arena, path, maker->element, values);
  return problem ? fail(maker, "cannot read '%s': %s", path, problem) : WEFT_OK;
}

static WeftStatus generate(const Maker *maker, bool is_random, WeftHostArray *values) {
  WeftInts sizes;
  WEFT_TRY(choose_sizes(maker, &sizes));
  *values = create_array(maker->arena, maker->element, sizes);
  const Recipe *recipe = &maker->recipe;
  bool is_float = weft_type_is_float(maker->element);
  uint64_t seed =
      weft_hash_mix(weft_hash_mix(maker->inputs->seed, maker->inputs->rank), maker->index);
  if (!is_random)
    fill_iota(values, maker->inputs->rank * count_elements(values));
  else if (recipe->has_range)
    fill_random(maker->arena, values, seed, recipe->low, recipe->high);
  else
    fill_random(maker->arena, values, seed, is_float ? -1 : 0, is_float ? 1 : 8);
  return WEFT_OK;
}

//===--- Layout ----------------------------------------------------------------------------===//

// Strides that the type leaves open step past all that the others reach, innermost first.
static WeftStatus choose_strides(const Maker *maker, WeftInts sizes, WeftInts *result) {
  *result =
      maker->recipe.strides.items ? maker->recipe.strides : row_major_strides(maker->arena, sizes);
  if (result->count != sizes.count) return fail(maker, "expected %zu strides", sizes.count);
  int64_t *strides = WEFT_NEW_ARRAY(maker->arena, int64_t, sizes.count);
  if (maker->recipe.strides.items || !weft_type_is_memref(maker->type) ||
      !maker->type->shaped.layout)
    return WEFT_OK;
  if (!weft_type_strides(maker->type, strides, NULL))
    return fail(maker, "its layout is not strided");
  uint64_t reach = 1;
  for (size_t i = 0; i < sizes.count; i++) {
    if (strides[i] == WEFT_DYNAMIC) continue;
    if (strides[i] < 0) return fail(maker, "it has a negative stride");
    reach = WEFT_MAX(reach, (uint64_t)strides[i] * sizes.items[i]);
  }
  for (size_t i = sizes.count; i--;) {
    if (strides[i] != WEFT_DYNAMIC) continue;
    strides[i] = WEFT_MIN(reach, INT64_MAX);
    reach *= WEFT_MAX(sizes.items[i], 1);
  }
  *result = weft_ints(strides, sizes.count);
  return WEFT_OK;
}

// Sets the argument's layout, and finds the bytes from the start of its storage to its end.
static WeftStatus lay_out(const Maker *maker, WeftInts sizes, Position base, int64_t *end) {
  WeftHostArray *array = &maker->arguments->arrays[maker->index];
  Position *position = &maker->arguments->positions[maker->index];
  *array = (WeftHostArray){maker->element, NULL, sizes};
  WEFT_TRY(choose_strides(maker, sizes, &array->strides));
  int64_t span = span_bytes(array), offset;
  position->storage = base.storage;
  if (span < 0 ||
      __builtin_mul_overflow(maker->recipe.offset, weft_type_element_bytes(maker->element),
                             &offset) ||
      __builtin_add_overflow(base.offset, offset, &position->offset) ||
      __builtin_add_overflow(position->offset, span, end))
    return fail(maker, "its extent overflows");
  return WEFT_OK;
}

static WeftStatus place_values(const Maker *maker, const WeftHostArray *values, bool may_adopt) {
  WEFT_TRY(check_sizes(maker, values->sizes));
  Storage *storage = &maker->arguments->storages[maker->index];
  WeftHostArray *array = &maker->arguments->arrays[maker->index];
  WEFT_TRY(lay_out(maker, values->sizes, (Position){maker->index}, &storage->size));
  if (may_adopt && !maker->recipe.offset && weft_ints_equal(array->strides, values->strides)) {
    array->data = storage->data = values->data;
    return WEFT_OK;
  }
  storage->data = memset(weft_arena_alloc(maker->arena, storage->size), GAP_BYTE, storage->size);
  array->data = storage->data + maker->arguments->positions[maker->index].offset;
  copy_elements(array, values);
  return WEFT_OK;
}

static WeftStatus place_view(const Maker *maker, size_t other) {
  Arguments *arguments = maker->arguments;
  if (other >= maker->index || weft_type_is_scalar(maker->type) ||
      weft_type_is_scalar(arguments->types.items[other]))
    return fail(maker, "it can only view an earlier argument, and neither may be a scalar");
  WeftInts sizes;
  int64_t end = 0;
  WEFT_TRY(choose_sizes(maker, &sizes));
  WEFT_TRY(lay_out(maker, sizes, arguments->positions[other], &end));
  Position position = arguments->positions[maker->index];
  const Storage *storage = &arguments->storages[position.storage];
  if (end > storage->size)
    return fail(maker, "the view ends %" PRId64 " bytes past argument %zu", end - storage->size,
                other);
  arguments->arrays[maker->index].data = storage->data + position.offset;
  return WEFT_OK;
}

//===--- Recipes ---------------------------------------------------------------------------===//

static WeftStatus follow_recipe(Maker *maker, const char *text) {
  const char *problem = parse_recipe(maker->arena, text, &maker->recipe);
  if (problem) return fail(maker, "%s", problem);
  WeftString source = weft_string_copy(maker->arena, maker->recipe.source);
  bool is_random = weft_string_is(source, "random"),
       is_generated = is_random || weft_string_is(source, "iota");
  if (maker->recipe.has_range && !is_random) return fail(maker, "only random values have a range");
  if (weft_string_starts_with(source, "argument ")) {
    char *end;
    size_t other = strtoull(source.data + strlen("argument "), &end, 10);
    return place_view(maker, *end ? SIZE_MAX : other);
  }
  WeftHostArray values = {0};
  if (is_generated)
    WEFT_TRY(generate(maker, is_random, &values));
  else if (maker->recipe.is_file)
    WEFT_TRY(read_file(maker, source, &values));
  else
    WEFT_TRY(read_literal(maker, source, &values));
  if (maker->recipe.sizes.items && !weft_ints_equal(maker->recipe.sizes, values.sizes))
    return fail(maker, "its values have the sizes %s", weft_ints_text(maker->arena, values.sizes));
  return place_values(maker, &values, is_generated);
}

static WeftStatus make_default(Maker *maker) {
  const WeftAttr *attr = attribute(maker, "weft.input");
  if (attr && attr->kind == WEFT_ATTR_STRING) return follow_recipe(maker, attr->string.data);
  WeftInts hint = size_hint(maker);
  if (!attr && weft_type_is_int_or_index(maker->type) && hint.count == 1)
    attr = weft_attr_i64(maker->ctx, hint.items[0]);
  if (!attr) return follow_recipe(maker, "random");
  WeftHostArray values = {0};
  WEFT_TRY(read_attribute(maker, attr, &values));
  return place_values(maker, &values, false);
}

static void make_argument(void *data) {
  Maker *maker = data;
  Texts texts = maker->inputs->texts;
  bool is_given = maker->index < texts.count && strcmp(texts.items[maker->index], "default") != 0;
  maker->status = is_given ? follow_recipe(maker, texts.items[maker->index]) : make_default(maker);
}

static WeftStatus check_signature(const WeftOp *func, WeftTypes types) {
  WEFT_FOR_EACH (it, types) {
    const WeftType *type = weft_coll_payload(*it);
    bool is_array = weft_type_is_ranked(type) && !weft_type_is_vector(type) &&
                    weft_type_rank(type) <= WEFT_MAX_TENSOR_RANK;
    if ((!is_array && !weft_type_is_scalar(type)) || !is_supported_element(weft_type_element(type)))
      return weft_error(type->context, func->loc, "cannot pass or receive values of %s",
                        weft_type_text(*it));
  }
  return WEFT_OK;
}

static Arguments allocate_arguments(WeftArena *arena, const WeftOp *func) {
  WeftTypes types = weft_func_type(func)->function.inputs;
  return (Arguments){func, types, WEFT_NEW_ARRAY(arena, WeftHostArray, types.count),
                     WEFT_NEW_ARRAY(arena, Position, types.count),
                     WEFT_NEW_ARRAY(arena, Storage, types.count)};
}

WeftStatus make_arguments(WeftArena *arena, const WeftOp *func, const InputSet *inputs,
                          Arguments *arguments) {
  WeftContext *ctx = weft_op_context(func);
  *arguments = allocate_arguments(arena, func);
  WEFT_TRY(check_signature(func, arguments->types));
  WEFT_TRY(check_signature(func, weft_func_type(func)->function.results));
  if (inputs->texts.count > arguments->types.count)
    return weft_error(ctx, func->loc, "the function takes %zu arguments, but got %zu",
                      arguments->types.count, inputs->texts.count);
  for (size_t i = 0; i < arguments->types.count; i++) {
    const WeftType *type = weft_coll_payload(arguments->types.items[i]);
    Maker maker = {arena, ctx, inputs, arguments, i, type, weft_type_element(type)};
    if (!weft_guard(make_argument, &maker))
      return fail(&maker, "it needs more memory than there is");
    WEFT_TRY(maker.status);
  }
  return WEFT_OK;
}

WeftStatus clone_arguments(WeftArena *arena, const Arguments *from, CloneFn *clone, void *user,
                           Arguments *to) {
  *to = allocate_arguments(arena, from->func);
  for (size_t i = 0; i < from->types.count; i++) {
    Position position = to->positions[i] = from->positions[i];
    to->storages[i] = from->storages[i];
    bool owns_memory = position.storage == (int64_t)i && !weft_type_is_scalar(from->types.items[i]);
    if (owns_memory) WEFT_TRY(clone(user, &from->storages[i], &to->storages[i].data));
    to->arrays[i] = from->arrays[i];
    to->arrays[i].data = to->storages[position.storage].data + position.offset;
  }
  return WEFT_OK;
}

Position find_position(const Arguments *arguments, const WeftHostArray *array) {
  for (size_t i = 0; count_elements(array) && i < arguments->types.count; i++) {
    uint64_t offset = (uintptr_t)array->data - (uintptr_t)arguments->storages[i].data;
    if (offset < (uint64_t)arguments->storages[i].size) return (Position){i, offset};
  }
  return (Position){-1};
}
