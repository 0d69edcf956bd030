// The identity of every attribute, and the constructors of those that hold no dense data.
#include <weft/attrs.h>

#include "builtin/fields.h"
#include "core/context.h"

static void add_loc(Fields *fields, WeftLoc loc) {
  add_pointer(fields, loc.attr);
  add_word(fields, (uint64_t)loc.line << 32 | loc.column);
}

static void describe_location(const WeftAttr *attr, Fields *fields) {
  if (attr->kind == WEFT_ATTR_LOC_RANGE) {
    add_loc(fields, attr->range.start);
    add_word(fields, (uint64_t)attr->range.end_line << 32 | attr->range.end_column);
  } else if (attr->kind == WEFT_ATTR_LOC_NAME) {
    add_pointer(fields, attr->named.name);
    add_loc(fields, attr->named.child);
  } else if (attr->kind == WEFT_ATTR_LOC_CALL_SITE) {
    add_loc(fields, attr->call_site.callee);
    add_loc(fields, attr->call_site.caller);
  } else if (attr->kind == WEFT_ATTR_LOC_FUSED) {
    add_pointer(fields, attr->fused.metadata);
    add_array(fields, &attr->fused.locs, attr->fused.count * sizeof(WeftLoc));
  }
}

static void describe(const void *object, Fields *fields) {
  const WeftAttr *attr = object;
  add_word(fields, attr->kind);
  add_pointer(fields, attr->type);
  switch (attr->kind) {
  case WEFT_ATTR_UNIT:
  case WEFT_ATTR_TYPE: break;
  case WEFT_ATTR_INTEGER:
  case WEFT_ATTR_FLOAT:
    add_array(fields, &attr->words, weft_bigint_words(attr->type->width) * sizeof(uint64_t));
    break;
  case WEFT_ATTR_STRING: add_string(fields, &attr->string); break;
  case WEFT_ATTR_ARRAY:
  case WEFT_ATTR_DENSE_STRINGS: ADD_SPAN(fields, attr->elements); break;
  case WEFT_ATTR_DICT: ADD_SPAN(fields, attr->dict); break;
  case WEFT_ATTR_SYMBOL_REF: ADD_SPAN(fields, attr->path); break;
  case WEFT_ATTR_DENSE_ARRAY:
  case WEFT_ATTR_DENSE:
    add_word(fields, attr->dense.count);
    add_array(fields, &attr->dense.data, attr->dense.count * weft_type_element_bytes(attr->type));
    break;
  case WEFT_ATTR_DENSE_RESOURCE: add_pointer(fields, attr->resource); break;
  case WEFT_ATTR_SPARSE:
    add_pointer(fields, attr->sparse.indices);
    add_pointer(fields, attr->sparse.values);
    break;
  case WEFT_ATTR_AFFINE_MAP:
  case WEFT_ATTR_AFFINE_SET:
    add_word(fields, (uint64_t)attr->affine.num_dims << 32 | attr->affine.num_symbols);
    ADD_SPAN(fields, attr->affine.exprs);
    if (attr->kind == WEFT_ATTR_AFFINE_SET)
      add_array(fields, &attr->affine.is_equality, attr->affine.exprs.count * sizeof(bool));
    break;
  case WEFT_ATTR_STRIDED:
    add_word(fields, attr->strided.offset);
    ADD_SPAN(fields, attr->strided.strides);
    break;
  case WEFT_ATTR_OPAQUE:
    add_string(fields, &attr->opaque.dialect);
    add_string(fields, &attr->opaque.body);
    break;
  case WEFT_ATTR_CUSTOM:
    add_pointer(fields, attr->custom.def);
    ADD_SPAN(fields, attr->custom.params);
    break;
  default: describe_location(attr, fields);
  }
}

static const Family attr_family = {WEFT_INTERN_ATTR, sizeof(WeftAttr), describe};

const WeftAttr *intern_attr(const WeftAttr *prototype) {
  return intern_described(prototype->context, &attr_family, prototype, false);
}

const WeftAttr *intern_attr_adopting(const WeftAttr *prototype) {
  return intern_described(prototype->context, &attr_family, prototype, true);
}

const WeftAttr *weft_attr_from_words(const WeftType *type, const uint64_t *words) {
  WeftAttrKind kind = weft_type_is_float(type) ? WEFT_ATTR_FLOAT : WEFT_ATTR_INTEGER;
  return intern_attr(&(WeftAttr){type->context, kind, type, .words = words});
}

static const WeftAttr *number_or_splat(const WeftType *type, const uint64_t *words) {
  return weft_type_is_shaped(type) ? weft_attr_dense(type, words, 1)
                                   : weft_attr_from_words(type, words);
}

// Extends `bits`, with zeros or with their sign, to an integer type of over 128 bits.
static const WeftAttr *wide_integer(const WeftType *type, WeftBits bits, bool is_signed) {
  uint32_t width = weft_type_element(type)->width;
  WeftArena *scratch = weft_scratch_begin(type->context);
  uint64_t *words = WEFT_NEW_ARRAY(scratch, uint64_t, weft_bigint_words(width));
  weft_bigint_set(words, is_signed ? width : 128, (WeftSignedBits)bits);
  const WeftAttr *attr = number_or_splat(type, words);
  weft_scratch_end(type->context, scratch);
  return attr;
}

const WeftAttr *weft_attr_from_bits(const WeftType *type, WeftBits bits) {
  uint32_t width = weft_type_element(type)->width;
  if (width > 128) return wide_integer(type, bits, false);
  bits = weft_bits_truncate(bits, width);
  return number_or_splat(type, (uint64_t[]){(uint64_t)bits, (uint64_t)(bits >> 64)});
}

const WeftAttr *weft_attr_int(const WeftType *type, int64_t value) {
  if (weft_type_element(type)->width > 128) return wide_integer(type, (WeftBits)value, true);
  return weft_attr_from_bits(type, (WeftBits)value);
}

const WeftAttr *weft_attr_i64(WeftContext *ctx, int64_t value) {
  return weft_attr_from_words(weft_type_i64(ctx), &(uint64_t){value});
}

const WeftAttr *weft_attr_bool(WeftContext *ctx, bool value) { return ctx->builtin.bools[value]; }

const WeftAttr *weft_attr_float(const WeftType *type, double value) {
  return weft_attr_from_bits(type, weft_float_from_double(weft_type_element(type)->format, value));
}

const WeftAttr *weft_attr_unit(WeftContext *ctx) { return ctx->builtin.unit; }

const WeftAttr *weft_attr_string(WeftContext *ctx, WeftString text) {
  return intern_attr(&(WeftAttr){ctx, WEFT_ATTR_STRING, .string = text});
}

const WeftAttr *weft_attr_cstring(WeftContext *ctx, const char *text) {
  return weft_attr_string(ctx, weft_string(text));
}

static const WeftType *unless_none(const WeftType *type) {
  return type && type->kind == WEFT_TYPE_NONE ? NULL : type;
}

const WeftAttr *weft_attr_typed_string(WeftString text, const WeftType *type) {
  return intern_attr(
      &(WeftAttr){type->context, WEFT_ATTR_STRING, unless_none(type), .string = text});
}

const WeftAttr *weft_attr_type(const WeftType *type) {
  return intern_attr(&(WeftAttr){type->context, WEFT_ATTR_TYPE, type});
}

const WeftAttr *weft_attr_array(WeftContext *ctx, WeftAttrs elements) {
  return intern_attr(&(WeftAttr){ctx, WEFT_ATTR_ARRAY, .elements = elements});
}

const WeftAttr *weft_attr_nested_symbol_ref(WeftAttrs path) {
  return intern_attr(&(WeftAttr){path.items[0]->context, WEFT_ATTR_SYMBOL_REF, .path = path});
}

const WeftAttr *weft_attr_symbol_ref(const WeftAttr *name) {
  return weft_attr_nested_symbol_ref(WEFT_ATTRS(name));
}

const WeftAttr *weft_attr_affine_map(WeftContext *ctx, uint32_t num_dims, uint32_t num_symbols,
                                     WeftAffineExprs results) {
  return intern_attr(
      &(WeftAttr){ctx, WEFT_ATTR_AFFINE_MAP, .affine = {num_dims, num_symbols, results}});
}

const WeftAttr *weft_attr_affine_set(WeftContext *ctx, uint32_t num_dims, uint32_t num_symbols,
                                     WeftAffineExprs constraints, const bool *is_equality) {
  return intern_attr(&(WeftAttr){ctx, WEFT_ATTR_AFFINE_SET,
                                 .affine = {num_dims, num_symbols, constraints, is_equality}});
}

bool weft_attr_is_identity_map(const WeftAttr *attr) {
  if (attr->kind != WEFT_ATTR_AFFINE_MAP || attr->affine.exprs.count != attr->affine.num_dims)
    return false;
  for (uint32_t i = 0; i < attr->affine.num_dims; i++) {
    const WeftAffineExpr *expr = attr->affine.exprs.items[i];
    if (expr->kind != WEFT_AFFINE_DIM || expr->value != i) return false;
  }
  return true;
}

const WeftAttr *weft_attr_strided(WeftContext *ctx, WeftInts strides, int64_t offset) {
  return intern_attr(&(WeftAttr){ctx, WEFT_ATTR_STRIDED, .strided = {strides, offset}});
}

const WeftAttr *weft_attr_distinct(const WeftAttr *referenced) {
  WeftAttr attr = {referenced->context, WEFT_ATTR_DISTINCT, .referenced = referenced};
  return weft_arena_copy(weft_context_arena(attr.context), &attr, sizeof attr);
}

const WeftAttr *weft_attr_opaque(WeftContext *ctx, WeftString dialect, WeftString body,
                                 const WeftType *type) {
  return intern_attr(
      &(WeftAttr){ctx, WEFT_ATTR_OPAQUE, unless_none(type), .opaque = {dialect, body}});
}

const WeftAttr *weft_attr_custom(WeftContext *ctx, const WeftAttrDef *def, WeftAttrs params) {
  return intern_attr(&(WeftAttr){ctx, WEFT_ATTR_CUSTOM, .custom = {def, params}});
}
