#include <weft/types.h>

#include "builtin/fields.h"
#include "core/context.h"

static void describe(const void *object, Fields *fields) {
  const WeftType *type = object;
  add_word(fields, (uint64_t)type->width << 32 | type->kind);
  add_pointer(fields, type->element);
  switch (type->kind) {
  case WEFT_TYPE_INTEGER: add_word(fields, type->signedness); break;
  case WEFT_TYPE_FLOAT: add_word(fields, type->format); break;
  case WEFT_TYPE_TUPLE: ADD_SPAN(fields, type->members); break;
  case WEFT_TYPE_FUNCTION:
    ADD_SPAN(fields, type->function.inputs);
    ADD_SPAN(fields, type->function.results);
    break;
  case WEFT_TYPE_VECTOR:
  case WEFT_TYPE_TENSOR:
  case WEFT_TYPE_MEMREF:
    add_word(fields, type->shaped.unranked);
    add_pointer(fields, type->shaped.encoding);
    add_pointer(fields, type->shaped.layout);
    add_pointer(fields, type->shaped.memory_space);
    ADD_SPAN(fields, type->shaped.shape);
    ADD_SPAN(fields, type->shaped.scalable);
    break;
  case WEFT_TYPE_OPAQUE:
    add_string(fields, &type->opaque.dialect);
    add_string(fields, &type->opaque.body);
    break;
  case WEFT_TYPE_CUSTOM:
    add_pointer(fields, type->custom.def);
    ADD_SPAN(fields, type->custom.params);
    break;
  default: break;
  }
}

static const WeftType *intern(const WeftType *prototype) {
  static const Family family = {WEFT_INTERN_TYPE, sizeof(WeftType), describe};
  return intern_described(prototype->context, &family, prototype, false);
}

static const WeftType *intern_integer(WeftContext *ctx, uint32_t width, WeftSignedness signedness) {
  return intern(&(WeftType){ctx, WEFT_TYPE_INTEGER, width, .signedness = signedness});
}

void builtin_cache_init(WeftContext *ctx) {
  BuiltinCache *cache = &ctx->builtin;
  for (int i = 0; i < CACHED_INT_WIDTHS; i++)
    cache->ints[i] = intern_integer(ctx, 1 << i, WEFT_SIGNLESS);
  for (WeftFloatFormat format = 0; format < WEFT_FLOAT_FORMAT_COUNT; format++) {
    uint32_t width = weft_float_info(format)->width;
    cache->floats[format] = intern(&(WeftType){ctx, WEFT_TYPE_FLOAT, width, .format = format});
  }
  cache->index = intern(&(WeftType){ctx, WEFT_TYPE_INDEX, 64, .signedness = WEFT_SIGNED});
  cache->unit = intern_attr(&(WeftAttr){ctx, WEFT_ATTR_UNIT});
  for (int i = 0; i < 2; i++) cache->bools[i] = weft_attr_int(weft_type_i1(ctx), i);
}

const WeftType *weft_type_integer(WeftContext *ctx, uint32_t width, WeftSignedness signedness) {
  bool is_cached = signedness == WEFT_SIGNLESS && width && width <= 64 && !(width & (width - 1));
  return is_cached ? ctx->builtin.ints[__builtin_ctz(width)]
                   : intern_integer(ctx, width, signedness);
}

const WeftType *weft_type_int(WeftContext *ctx, uint32_t width) {
  return weft_type_integer(ctx, width, WEFT_SIGNLESS);
}

const WeftType *weft_type_index(WeftContext *ctx) { return ctx->builtin.index; }

const WeftType *weft_type_float(WeftContext *ctx, WeftFloatFormat format) {
  return ctx->builtin.floats[format];
}

const WeftType *weft_type_none(WeftContext *ctx) {
  return intern(&(WeftType){ctx, WEFT_TYPE_NONE});
}

const WeftType *weft_type_complex(const WeftType *element) {
  return intern(&(WeftType){element->context, WEFT_TYPE_COMPLEX, .element = element});
}

const WeftType *weft_type_tuple(WeftContext *ctx, WeftTypes members) {
  return intern(&(WeftType){ctx, WEFT_TYPE_TUPLE, .members = members});
}

const WeftType *weft_type_function(WeftContext *ctx, WeftTypes inputs, WeftTypes results) {
  return intern(&(WeftType){ctx, WEFT_TYPE_FUNCTION, .function = {inputs, results}});
}

const WeftType *weft_type_shaped(WeftTypeKind kind, const WeftType *element, WeftShaped shaped) {
  const WeftAttr *layout = shaped.layout, *space = shaped.memory_space;
  // An identity of the wrong rank stays, for weft_type_problem to find.
  if (layout && weft_attr_is_identity_map(layout) && layout->affine.num_symbols == 0 &&
      layout->affine.num_dims == shaped.shape.count && !shaped.unranked)
    shaped.layout = NULL;
  if (space && space->kind == WEFT_ATTR_INTEGER && weft_attr_bits(space) == 0)
    shaped.memory_space = NULL;
  return intern(&(WeftType){element->context, kind, .element = element, .shaped = shaped});
}

const WeftType *weft_type_vector(WeftInts shape, const WeftType *element) {
  return weft_type_shaped(WEFT_TYPE_VECTOR, element, (WeftShaped){shape});
}

const WeftType *weft_type_tensor(WeftInts shape, const WeftType *element) {
  return weft_type_shaped(WEFT_TYPE_TENSOR, element, (WeftShaped){shape});
}

const WeftType *weft_type_memref(WeftInts shape, const WeftType *element) {
  return weft_type_shaped(WEFT_TYPE_MEMREF, element, (WeftShaped){shape});
}

const WeftType *weft_type_strided_memref(WeftInts shape, const WeftType *element, WeftInts strides,
                                         int64_t offset) {
  const WeftAttr *layout = weft_attr_strided(element->context, strides, offset);
  return weft_type_shaped(WEFT_TYPE_MEMREF, element, (WeftShaped){shape, .layout = layout});
}

const WeftType *weft_type_opaque(WeftContext *ctx, WeftString dialect, WeftString body) {
  return intern(&(WeftType){ctx, WEFT_TYPE_OPAQUE, .opaque = {dialect, body}});
}

const WeftType *weft_type_custom(WeftContext *ctx, const WeftTypeDef *def, WeftAttrs params) {
  return intern(&(WeftType){ctx, WEFT_TYPE_CUSTOM, .custom = {def, params}});
}

bool weft_types_equal(WeftTypes a, WeftTypes b) {
  return a.count == b.count && (!a.count || !memcmp(a.items, b.items, a.count * sizeof *a.items));
}
