// Attributes that hold arrays of elements.
#include "builtin/fields.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are the low bytes of words");

const WeftAttr *weft_attr_dense_array(const WeftType *element, const void *data, size_t count) {
  return intern_attr(
      &(WeftAttr){element->context, WEFT_ATTR_DENSE_ARRAY, element, .dense = {data, count}});
}

const WeftAttr *weft_attr_ints(WeftContext *ctx, WeftInts ints) {
  return weft_attr_dense_array(weft_type_i64(ctx), ints.items, ints.count);
}

// How many of the given elements to store: one if they are all equal. A count that does not match
// the type is kept, for weft_attr_problem to find.
static size_t stored_count(const WeftType *type, const char *data, size_t count, size_t bytes) {
  if (count < 2 || (int64_t)count != weft_type_count_elements(type)) return count;
  return !bytes || memcmp(data, data + bytes, (count - 1) * bytes) == 0 ? 1 : count;
}

static WeftAttr dense_prototype(const WeftType *type, const void *data, size_t count) {
  count = stored_count(type, data, count, weft_type_element_bytes(type));
  return (WeftAttr){type->context, WEFT_ATTR_DENSE, type, .dense = {data, count}};
}

const WeftAttr *weft_attr_dense(const WeftType *type, const void *data, size_t count) {
  WeftAttr prototype = dense_prototype(type, data, count);
  return intern_attr(&prototype);
}

const WeftAttr *weft_attr_dense_adopt(const WeftType *type, const void *data, size_t count) {
  WeftAttr prototype = dense_prototype(type, data, count);
  return intern_attr_adopting(&prototype);
}

const WeftAttr *weft_attr_splat(const WeftType *type, const WeftAttr *scalar) {
  return weft_type_is_shaped(type) ? weft_attr_dense(type, scalar->words, 1) : scalar;
}

const WeftAttr *weft_attr_dense_strings(const WeftType *type, WeftAttrs strings) {
  strings.count =
      stored_count(type, (const char *)strings.items, strings.count, sizeof(WeftAttr *));
  return intern_attr(
      &(WeftAttr){type->context, WEFT_ATTR_DENSE_STRINGS, type, .elements = strings});
}

const WeftAttr *weft_attr_sparse(const WeftType *type, const WeftAttr *indices,
                                 const WeftAttr *values) {
  return intern_attr(
      &(WeftAttr){type->context, WEFT_ATTR_SPARSE, type, .sparse = {indices, values}});
}

WeftResource *weft_resource_create(WeftContext *ctx, WeftString name) {
  WeftResource *resource = WEFT_NEW(weft_context_arena(ctx), WeftResource);
  resource->name = weft_string_copy(weft_context_arena(ctx), name);
  return resource;
}

const WeftAttr *weft_attr_dense_resource(const WeftType *type, const WeftResource *resource) {
  return intern_attr(
      &(WeftAttr){type->context, WEFT_ATTR_DENSE_RESOURCE, type, .resource = resource});
}

static const char *element_address(const WeftAttr *attr, size_t index, size_t bytes) {
  return (const char *)attr->dense.data + (attr->dense.count == 1 ? 0 : index * bytes);
}

WeftBits weft_attr_element_bits(const WeftAttr *attr, size_t index) {
  size_t bytes = weft_type_element_bytes(attr->type);
  WeftBits bits = 0;
  memcpy(&bits, element_address(attr, index, bytes), WEFT_MIN(bytes, sizeof bits));
  return weft_bits_truncate(bits, weft_type_element(attr->type)->width);
}

const WeftAttr *weft_attr_element(const WeftAttr *attr, size_t index) {
  const WeftType *element = weft_type_element(attr->type);
  if (element->width <= 128)
    return weft_attr_from_bits(element, weft_attr_element_bits(attr, index));
  size_t bytes = weft_type_element_bytes(element);
  WeftArena *scratch = weft_scratch_begin(attr->context);
  uint64_t *words = WEFT_NEW_ARRAY(scratch, uint64_t, weft_bigint_words(element->width));
  memcpy(words, element_address(attr, index, bytes), bytes);
  const WeftAttr *result = weft_attr_from_words(element, words);
  weft_scratch_end(attr->context, scratch);
  return result;
}

const WeftAttr *weft_attr_as_splat(const WeftAttr *attr) {
  if (!attr || attr->kind == WEFT_ATTR_INTEGER || attr->kind == WEFT_ATTR_FLOAT) return attr;
  bool repeats_number = attr->kind == WEFT_ATTR_DENSE && attr->dense.count == 1 &&
                        weft_type_is_scalar(attr->type->element);
  return repeats_number ? weft_attr_element(attr, 0) : NULL;
}
