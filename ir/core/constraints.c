#include <weft/constraints.h>
#include <weft/format.h>

bool weft_type_satisfies(const WeftType *type, const WeftTypeConstraint *constraint) {
  if (!constraint) return true;
  if (constraint->matches) return constraint->matches(type);
  if (constraint->def) return weft_type_is(type, constraint->def);
  return !constraint->only || type == constraint->only(type->context);
}

static bool is_integer_or_index(const WeftType *type) {
  return weft_type_is_signless(type) || weft_type_is_index(type);
}

static bool is_ranked_tensor(const WeftType *type) {
  return weft_type_is_tensor(type) && weft_type_is_ranked(type);
}

static bool is_ranked_memref(const WeftType *type) {
  return weft_type_is_memref(type) && weft_type_is_ranked(type);
}

const WeftTypeConstraint weft_only_index = {"index", .only = weft_type_index};
const WeftTypeConstraint weft_only_i1 = {"i1", .only = weft_type_i1};
const WeftTypeConstraint weft_only_i32 = {"i32", .only = weft_type_i32};
const WeftTypeConstraint weft_only_i64 = {"i64", .only = weft_type_i64};
const WeftTypeConstraint weft_any_integer = {"a signless integer", weft_type_is_signless};
const WeftTypeConstraint weft_any_integer_or_index = {"a signless integer or index",
                                                      is_integer_or_index};
const WeftTypeConstraint weft_any_float = {"a float", weft_type_is_float};
const WeftTypeConstraint weft_any_scalar = {"an integer, index or float", weft_type_is_scalar};
const WeftTypeConstraint weft_any_tensor = {"a ranked tensor", is_ranked_tensor};
const WeftTypeConstraint weft_any_memref = {"a ranked memref", is_ranked_memref};
const WeftTypeConstraint weft_any_shaped = {"a ranked tensor, memref or vector",
                                            weft_type_is_ranked};

static bool is_number(const WeftAttr *attr) {
  return attr->kind == WEFT_ATTR_INTEGER || attr->kind == WEFT_ATTR_FLOAT;
}

static bool is_among_cases(const WeftAttr *attr, const WeftAttrConstraint *constraint) {
  if (attr->kind != WEFT_ATTR_INTEGER) return false;
  size_t count = 0;
  while (constraint->cases[count]) count++;
  WeftBits value = weft_attr_bits(attr);
  return constraint->is_flags ? value >> count == 0 : value < count;
}

bool weft_attr_satisfies(const WeftAttr *attr, const WeftAttrConstraint *constraint) {
  if (!constraint) return true;
  if (constraint->def && !weft_attr_is(attr, constraint->def)) return false;
  if (constraint->type && !(is_number(attr) && attr->type == constraint->type(attr->context)))
    return false;
  if (constraint->cases && !is_among_cases(attr, constraint)) return false;
  return !constraint->matches || constraint->matches(attr);
}

static bool is_unit(const WeftAttr *attr) { return attr->kind == WEFT_ATTR_UNIT; }
static bool is_string(const WeftAttr *attr) { return attr->kind == WEFT_ATTR_STRING; }
static bool is_type(const WeftAttr *attr) { return attr->kind == WEFT_ATTR_TYPE; }
static bool is_array(const WeftAttr *attr) { return attr->kind == WEFT_ATTR_ARRAY; }
static bool is_dict(const WeftAttr *attr) { return attr->kind == WEFT_ATTR_DICT; }
static bool is_ref(const WeftAttr *attr) { return attr->kind == WEFT_ATTR_SYMBOL_REF; }
static bool is_flat_ref(const WeftAttr *attr) { return is_ref(attr) && attr->path.count == 1; }

static bool is_function_type(const WeftAttr *attr) {
  return is_type(attr) && attr->type->kind == WEFT_TYPE_FUNCTION;
}

static bool is_array_of(const WeftAttr *attr, WeftAttrKind kind) {
  if (!is_array(attr)) return false;
  WEFT_FOR_EACH (element, attr->elements)
    if ((*element)->kind != kind) return false;
  return true;
}

static bool is_string_array(const WeftAttr *attr) { return is_array_of(attr, WEFT_ATTR_STRING); }
static bool is_dict_array(const WeftAttr *attr) { return is_array_of(attr, WEFT_ATTR_DICT); }

static bool is_int_array(const WeftAttr *attr, uint32_t width) {
  return attr->kind == WEFT_ATTR_DENSE_ARRAY && attr->type == weft_type_int(attr->context, width);
}

static bool is_i1_array(const WeftAttr *attr) { return is_int_array(attr, 1); }
static bool is_i32_array(const WeftAttr *attr) { return is_int_array(attr, 32); }
static bool is_i64_array(const WeftAttr *attr) { return is_int_array(attr, 64); }

static bool is_elements(const WeftAttr *attr) {
  return attr->kind >= WEFT_ATTR_DENSE && attr->kind <= WEFT_ATTR_SPARSE;
}

static bool is_typed(const WeftAttr *attr) {
  return attr->type && !is_type(attr) && attr->kind != WEFT_ATTR_DENSE_ARRAY;
}

#define NUMBER(text, type_of) {text, .type = (type_of), .syntax = &weft_number_syntax}

const WeftAttrConstraint weft_unit_attr = {"a unit attribute", is_unit};
const WeftAttrConstraint weft_bool_attr = NUMBER("true or false", weft_type_i1);
const WeftAttrConstraint weft_i32_attr = NUMBER("an i32", weft_type_i32);
const WeftAttrConstraint weft_i64_attr = NUMBER("an i64", weft_type_i64);
const WeftAttrConstraint weft_index_attr = NUMBER("an index", weft_type_index);
const WeftAttrConstraint weft_f32_attr = NUMBER("an f32", weft_type_f32);
const WeftAttrConstraint weft_f64_attr = NUMBER("an f64", weft_type_f64);
const WeftAttrConstraint weft_string_attr = {"a string", is_string, .syntax = &weft_string_syntax};
const WeftAttrConstraint weft_type_attr = {"a type", is_type, .syntax = &weft_type_syntax};
const WeftAttrConstraint weft_function_type_attr = {"a function type", is_function_type,
                                                    .syntax = &weft_type_syntax};
const WeftAttrConstraint weft_symbol_name_attr = {"a string", is_string,
                                                  .syntax = &weft_symbol_name_syntax};
const WeftAttrConstraint weft_symbol_ref_attr = {"a symbol reference", is_ref,
                                                 .syntax = &weft_symbol_ref_syntax};
const WeftAttrConstraint weft_flat_symbol_ref_attr = {"a flat symbol reference", is_flat_ref,
                                                      .syntax = &weft_symbol_ref_syntax};
const WeftAttrConstraint weft_array_attr = {"an array", is_array};
const WeftAttrConstraint weft_dict_attr = {"a dictionary", is_dict};
const WeftAttrConstraint weft_string_array = {"an array of strings", is_string_array};
const WeftAttrConstraint weft_dict_array = {"an array of dictionaries", is_dict_array};
const WeftAttrConstraint weft_i1_array = {"an array<i1>", is_i1_array,
                                          .syntax = &weft_int_array_syntax};
const WeftAttrConstraint weft_i32_array = {"an array<i32>", is_i32_array,
                                           .syntax = &weft_int_array_syntax};
const WeftAttrConstraint weft_i64_array = {"an array<i64>", is_i64_array,
                                           .syntax = &weft_int_array_syntax};
const WeftAttrConstraint weft_elements_attr = {"constant elements", is_elements};
const WeftAttrConstraint weft_typed_attr = {"an attribute with a type", is_typed};
