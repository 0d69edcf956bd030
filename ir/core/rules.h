// What registration works out from an op's table, so that nothing later searches it by name.
#ifndef WEFT_CORE_RULES_H
#define WEFT_CORE_RULES_H

#include <weft/op.h>

typedef enum { NO_FIELD, OPERAND_FIELD, RESULT_FIELD, ATTR_FIELD } FieldSort;

typedef struct FieldRef {
  uint8_t sort, index;
} FieldRef;

typedef struct WeftOpRules {
  FieldRef operand_same_as[WEFT_MAX_OPERANDS], result_same_as[WEFT_MAX_RESULTS];
  FieldRef successor_operands[WEFT_MAX_SUCCESSORS];
  WEFT_ARRAY(WeftFlowDef) flows;
  WEFT_ARRAY(WeftImplementation) interfaces;
  bool has_same_as, has_field_effects, states_effects;
  bool was_created; // accessed atomically
} OpRules;

static inline bool field_is_variable(unsigned flags) {
  return (flags & (WEFT_OPTIONAL | WEFT_VARIADIC)) != 0;
}

// Where one field lies in a flat list of operands or results.
typedef struct Segment {
  size_t start, count;
} Segment;

// `ends` is read only if the layout has several variable fields. `total` must suit the layout.
static inline Segment layout_segment(WeftFieldLayout layout, const uint32_t *ends, size_t total,
                                     unsigned field) {
  if (field < layout.first_variable) return (Segment){field, 1};
  if (layout.variable_count > 1) {
    size_t start = field ? ends[field - 1] : 0;
    return (Segment){start, ends[field] - start};
  }
  size_t variable = total + 1 - layout.count;
  if (field == layout.first_variable) return (Segment){field, variable};
  return (Segment){field + variable - 1, 1};
}

static inline size_t layout_recorded_ends(WeftFieldLayout layout) {
  return layout.variable_count > 1 ? layout.count : 0;
}

static inline uint32_t *op_operand_ends(const WeftOp *op) {
  return (uint32_t *)(weft_op_jumps(op) + op->num_successors);
}

static inline uint32_t *op_result_ends(const WeftOp *op) {
  return op_operand_ends(op) + layout_recorded_ends(op->info->operands);
}

// Ops mostly lie in memory in the order of their block, so a walk can ask early for those to come.
static inline void prefetch_following_ops(const WeftOp *op) {
  for (uintptr_t ahead = 8192; ahead < 8192 + 256; ahead += 64)
    __builtin_prefetch((void *)((uintptr_t)op + ahead));
}

// Each checks a table, and reports what is wrong with it. The first returns NULL then.
WeftOpInfo *digest_op_table(WeftContext *ctx, const WeftDialectDef *dialect, const WeftOpDef *def);
WeftStatus add_op_interface(const WeftOpInfo *info, WeftImplementation implementation);
WeftStatus check_table_name(WeftContext *ctx, const WeftDialectDef *dialect, const char *name);

// Records where each field ends. Without `sizes`, the first variable field takes all spare values.
void layout_fill_ends(WeftFieldLayout layout, const WeftValueField *fields, const uint32_t *sizes,
                      size_t total, uint32_t *ends);
// Whether `total` values, divided at `ends`, give each field as many as it allows.
bool layout_admits(WeftFieldLayout layout, const WeftValueField *fields, const uint32_t *ends,
                   size_t total);

// Keep a block's index of symbols current.
void symbols_add(WeftOp *op);
void symbols_remove(WeftOp *op, const WeftAttr *name);

// The checks of weft_verify that follow from the table: those that need only the op, and those
// that need its regions to be valid.
WeftStatus verify_op_table(WeftOp *op);
WeftStatus verify_op_flows(WeftOp *op);
WeftStatus verify_inferred_types(WeftOp *op);

#endif
