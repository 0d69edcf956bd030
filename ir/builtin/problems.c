// What makes a type or an attribute invalid, given that its parts are valid.
#include <weft/params.h>

static bool is_foreign_type(const WeftType *type) { return type->kind >= WEFT_TYPE_OPAQUE; }

static bool is_foreign_attr(const WeftAttr *attr) {
  return attr->kind == WEFT_ATTR_OPAQUE || attr->kind == WEFT_ATTR_CUSTOM;
}

static bool can_hold(WeftTypeKind container, const WeftType *element) {
  if (weft_type_is_scalar(element) || is_foreign_type(element)) return true;
  if (element->kind == WEFT_TYPE_COMPLEX || weft_type_is_vector(element))
    return container != WEFT_TYPE_VECTOR;
  return weft_type_is_memref(element) && container == WEFT_TYPE_MEMREF;
}

static const char *layout_problem(const WeftAttr *layout, const WeftShaped *shaped) {
  if (shaped->unranked) return "an unranked memref cannot have a layout";
  size_t rank = shaped->shape.count;
  if (layout->kind == WEFT_ATTR_STRIDED)
    return layout->strided.strides.count == rank ? NULL : "a memref needs one stride for each axis";
  if (layout->kind == WEFT_ATTR_AFFINE_MAP)
    return layout->affine.num_dims == rank ? NULL : "a memref's map needs one dim for each axis";
  return is_foreign_attr(layout) ? NULL : "a memref's layout must be strided or an affine map";
}

static bool is_memory_space(const WeftAttr *attr) {
  return attr->kind == WEFT_ATTR_INTEGER || attr->kind == WEFT_ATTR_STRING ||
         attr->kind == WEFT_ATTR_DICT || is_foreign_attr(attr);
}

static const char *shaped_problem(const WeftType *type) {
  const WeftShaped *shaped = &type->shaped;
  if (!can_hold(type->kind, type->element))
    return weft_type_is_vector(type)   ? "invalid vector element type"
           : weft_type_is_tensor(type) ? "invalid tensor element type"
                                       : "invalid memref element type";
  WEFT_FOR_EACH (size, shaped->shape) {
    if (weft_type_is_vector(type) && *size <= 0)
      return "a vector's sizes must be positive constants";
    if (*size < 0 && *size != WEFT_DYNAMIC) return "a size cannot be negative";
  }
  if (shaped->unranked && weft_type_is_vector(type)) return "a vector cannot be unranked";
  if (shaped->unranked && shaped->encoding) return "an unranked tensor cannot have an encoding";
  if (shaped->memory_space && !is_memory_space(shaped->memory_space))
    return "a memory space must be an integer, a string, a dictionary or a dialect's attribute";
  return shaped->layout ? layout_problem(shaped->layout, shaped) : NULL;
}

const char *weft_type_problem(const WeftType *type) {
  switch (type->kind) {
  case WEFT_TYPE_INTEGER:
    return type->width > WEFT_MAX_INT_WIDTH ? "an integer has at most 16777215 bits" : NULL;
  case WEFT_TYPE_COMPLEX:
    if (weft_type_is_integer(type->element) || weft_type_is_float(type->element)) return NULL;
    return "a complex number's parts must be integers or floats";
  case WEFT_TYPE_VECTOR:
  case WEFT_TYPE_TENSOR:
  case WEFT_TYPE_MEMREF: return shaped_problem(type);
  case WEFT_TYPE_CUSTOM: return type->custom.def->verify ? type->custom.def->verify(type) : NULL;
  default: return NULL;
  }
}

static const char *elements_problem(const WeftType *type, size_t count) {
  if (!weft_type_is_shaped(type)) return "elements need a shaped type";
  if (!weft_type_is_static(type)) return "elements need a static shape";
  if (count != 1 && (int64_t)count != weft_type_count_elements(type))
    return "the number of elements does not match the type";
  return NULL;
}

// The indices are [count x rank], or just [count] for rank 1; the values are [count].
static const char *sparse_problem(const WeftAttr *attr) {
  const WeftAttr *indices = attr->sparse.indices;
  WeftInts shape = weft_type_shape(attr->type), rows = weft_type_shape(indices->type);
  WeftInts values = weft_type_shape(attr->sparse.values->type);
  if (values.count != 1) return "sparse values must be a list";
  bool rows_fit =
      rows.count == 2 ? rows.items[1] == (int64_t)shape.count : rows.count == 1 && shape.count == 1;
  if (!rows_fit || rows.items[0] != values.items[0])
    return "each sparse value needs one index for each axis";
  size_t distinct_rows = WEFT_MIN((size_t)rows.items[0], indices->dense.count);
  for (size_t i = 0; i < distinct_rows * shape.count; i++)
    if (weft_attr_element_bits(indices, i) >= (WeftBits)shape.items[i % shape.count])
      return "a sparse index lies outside the shape";
  return NULL;
}

const char *weft_attr_problem(const WeftAttr *attr) {
  const char *problem = NULL;
  switch (attr->kind) {
  case WEFT_ATTR_DENSE: return elements_problem(attr->type, attr->dense.count);
  case WEFT_ATTR_DENSE_STRINGS: return elements_problem(attr->type, attr->elements.count);
  case WEFT_ATTR_DENSE_RESOURCE:
    return weft_type_is_shaped(attr->type) ? NULL : "a dense resource needs a shaped type";
  case WEFT_ATTR_SPARSE:
    problem = elements_problem(attr->type, 1);
    return problem ? problem : sparse_problem(attr);
  case WEFT_ATTR_DENSE_ARRAY:
    if (!weft_type_is_integer(attr->type) && !weft_type_is_float(attr->type))
      return "a dense array holds integers or floats";
    if (attr->type->width % 8 && !weft_type_is_i1(attr->type))
      return "a dense array's elements must be i1 or whole bytes";
    return NULL;
  case WEFT_ATTR_CUSTOM: return attr->custom.def->verify ? attr->custom.def->verify(attr) : NULL;
  default: return NULL;
  }
}
