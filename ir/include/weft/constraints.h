// What a table can demand of a type or an attribute, and the usual demands.
#ifndef WEFT_CONSTRAINTS_H
#define WEFT_CONSTRAINTS_H

#include <weft/context.h>

WEFT_BEGIN_DECLS

typedef struct WeftTypeConstraint {
  const char *summary; // completes "must be ...": "a ranked tensor"
  // Give one of these three.
  bool (*matches)(const WeftType *type);
  const WeftTypeDef *def;                    // any type of this table
  const WeftType *(*only)(WeftContext *ctx); // one type, which text and builders may then omit
} WeftTypeConstraint;

// A NULL constraint admits anything.
bool weft_type_satisfies(const WeftType *type, const WeftTypeConstraint *constraint);

extern const WeftTypeConstraint weft_only_index, weft_only_i1, weft_only_i32, weft_only_i64;
extern const WeftTypeConstraint weft_any_integer; // signless
extern const WeftTypeConstraint weft_any_integer_or_index, weft_any_float, weft_any_scalar;
extern const WeftTypeConstraint weft_any_tensor, weft_any_memref, weft_any_shaped; // all ranked

typedef struct WeftAttrSyntax WeftAttrSyntax;

// An attribute must meet each demand that is set.
typedef struct WeftAttrConstraint {
  const char *summary;
  bool (*matches)(const WeftAttr *attr);
  const WeftAttrDef *def;                    // an attribute of this table
  const WeftType *(*type)(WeftContext *ctx); // a number of this type
  // Ends with NULL. An enum is the integer i for cases[i]; flags have bit i set for cases[i].
  const char *const *cases;
  bool is_flags;
  const WeftAttrSyntax *syntax; // its short spelling in formats: see <weft/format.h>
} WeftAttrConstraint;

bool weft_attr_satisfies(const WeftAttr *attr, const WeftAttrConstraint *constraint);

// const WeftAttrConstraint predicate = WEFT_ENUM("a predicate", "eq", "ne");
#define WEFT_ENUM(text, ...)                                                                       \
  {.summary = text,                                                                                \
   .type = weft_type_i64,                                                                          \
   .cases = (const char *const[]){__VA_ARGS__, NULL},                                              \
   .syntax = &weft_enum_syntax}
#define WEFT_FLAGS(text, ...)                                                                      \
  {.summary = text,                                                                                \
   .type = weft_type_i32,                                                                          \
   .cases = (const char *const[]){__VA_ARGS__, NULL},                                              \
   .is_flags = true,                                                                               \
   .syntax = &weft_flags_syntax}

extern const WeftAttrConstraint weft_unit_attr, weft_bool_attr;
extern const WeftAttrConstraint weft_i32_attr, weft_i64_attr, weft_index_attr;
extern const WeftAttrConstraint weft_f32_attr, weft_f64_attr;
extern const WeftAttrConstraint weft_string_attr, weft_type_attr, weft_function_type_attr;
extern const WeftAttrConstraint weft_symbol_name_attr; // a string, spelled @name
extern const WeftAttrConstraint weft_symbol_ref_attr, weft_flat_symbol_ref_attr;
extern const WeftAttrConstraint weft_array_attr, weft_dict_attr;
extern const WeftAttrConstraint weft_string_array, weft_dict_array;            // [...]
extern const WeftAttrConstraint weft_i1_array, weft_i32_array, weft_i64_array; // array<...>
extern const WeftAttrConstraint weft_elements_attr; // dense, sparse or a resource
extern const WeftAttrConstraint weft_typed_attr;    // a number, elements, or a string with a type

WEFT_END_DECLS

#endif
