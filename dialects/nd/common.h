// What the files of the nd dialect share.
#ifndef WEFT_ND_COMMON_H
#define WEFT_ND_COMMON_H

#include <weft/dialect/nd.h>

// The two fields of a mixed list of indices.
#define LIST_VALUES(list) {.name = list "_values", .type = &weft_only_index, .flags = WEFT_VARIADIC}
#define LIST_CONSTANTS(list) {.name = (list), .kind = &weft_mixed_list}

// Mixed and OneMixed, and:
//   TypesThenLast(type($a), type($b))     the types of the variadic `a`, then that of `b`
//   Strides($values, $constants)          `strides [...]`, left out if empty
extern const WeftDirective nd_directives[];

// Sizes that may be equal at run time.
static inline bool nd_may_equal(int64_t a, int64_t b) {
  return a == b || a == WEFT_DYNAMIC || b == WEFT_DYNAMIC;
}

static inline const WeftType *nd_input_type(const WeftOp *op) {
  return weft_op_operand_type(op, 0);
}
static inline const WeftType *nd_result_type(const WeftOp *op) {
  return weft_op_result_type(op, 0);
}

WeftStatus nd_expect_axis(WeftOp *op, int64_t axis, const WeftType *type);
// The attribute `field` must have `count` entries.
WeftStatus nd_expect_count(WeftOp *op, unsigned field, size_t count);
WeftStatus nd_expect_not_negative(WeftOp *op, unsigned field);
WeftStatus nd_expect_element(WeftOp *op, const WeftType *type, const WeftType *element);
// The result's type may leave out sizes that `shape` knows, but may not add any.
WeftStatus nd_expect_result_shape(WeftOp *op, WeftInts shape);
// Checks the op's mixed lists, and that the result has the sizes WEFT_ND_SIZES.
WeftStatus nd_verify_sizes(WeftOp *op);

// The op's input, if that has the result's type.
WeftFold nd_fold_to(WeftOp *op, WeftValue *value);
// The result of an op that only rearranges its input, if that is a repeated constant.
WeftFold nd_fold_splat(WeftOp *op);

// An op under construction, whose mixed lists live in a scratch arena until it is built.
typedef struct {
  WeftBuilder *b;
  const WeftOpDef *def;
  WeftArena *scratch;
  WeftOpSpec spec;
} NdDraft;

// Takes the leading single operands.
NdDraft nd_draft(WeftBuilder *b, const WeftOpDef *def, WeftValues operands);
// Returns the list's constants.
WeftInts nd_draft_list(NdDraft *draft, unsigned field, WeftMixedList list);
WeftValue *nd_draft_build(NdDraft *draft, const WeftType *type);

#endif
