// The hop dialect: PyTorch's higher-order ops, and custom ops.
#ifndef WEFT_DIALECT_HOP_H
#define WEFT_DIALECT_HOP_H

#include <weft/mixed.h>

WEFT_BEGIN_DECLS

extern const WeftDialectDef weft_hop_dialect;

// Control flow, laid out as scf.if and scf.while are. A predicate is an i1 or a tensor of one.
extern const WeftOpDef weft_hop_cond_op, weft_hop_while_loop_op, weft_hop_condition_op,
    weft_hop_yield_op;

// How text spells order edges (<weft/order.h>). Open IR has neither.
extern const WeftOpDef weft_hop_control_deps_op;
extern const WeftTypeDef weft_hop_token_type;
// The outermost of the hop.control_deps ops directly around `op`, or `op` itself.
WeftOp *weft_hop_outside_order(WeftOp *op);

// Custom ops

// A declaration has one region, with no block if the embedder supplies the op.
extern const WeftOpDef weft_hop_custom_op_op, weft_hop_call_op, weft_hop_auto_functionalized_v2_op;
// The attributes of all three begin alike: the symbol's name or a reference to it, and parameters.
enum { WEFT_HOP_SYMBOL, WEFT_HOP_PARAMETERS };
enum { WEFT_CUSTOM_OP_TYPE = 2, WEFT_CUSTOM_OP_TARGET, WEFT_CUSTOM_OP_VISIBILITY };
enum { WEFT_CALL_ORDERED = 2, WEFT_AUTO_VIEWS, WEFT_AUTO_STRIDES, WEFT_AUTO_ONLY_CLONE };
enum { WEFT_AUTO_ARGUMENTS, WEFT_AUTO_BASES, WEFT_AUTO_DYNAMIC }; // operand fields

// Whether the op is a hop.call or a hop.auto_functionalized_v2, and the declaration that one names.
bool weft_hop_is_call(const WeftOp *op);
WeftOp *weft_hop_callee(const WeftOp *op);
// The name under which the embedder registers a declared op.
WeftString weft_hop_target(const WeftOp *custom_op);

// A parameter stands for `count` consecutive values of the flat signature.
typedef struct WeftHopParameter {
  WeftString name;
  size_t count; // 0 for `none` and for an empty list
  bool is_list, is_mutated;
} WeftHopParameter;

// Of any of the three ops.
size_t weft_hop_parameter_count(const WeftOp *op);
WeftHopParameter weft_hop_parameter(const WeftOp *op, size_t index);

typedef enum WeftHopViewKind {
  WEFT_HOP_READ_ONLY, // no view: an operand of the op
  WEFT_HOP_BASE,
  WEFT_HOP_ALIAS,
  WEFT_HOP_SLICE,
  WEFT_HOP_STRIDED,
} WeftHopViewKind;

// One value of the flat signature, as hop.auto_functionalized_v2 passes it.
typedef struct WeftHopArgument {
  WeftHopViewKind kind;
  WeftValue *value; // read-only
  size_t base;      // all others
  size_t axis;      // a slice
  WeftMixed start, end;
  WeftMixed offset; // strided, from the base's first element
  WeftMixedList sizes, strides;
} WeftHopArgument;

typedef struct WeftHopBase {
  WeftValue *value, *updated; // the tensor before and after the call
  WeftMixedList strides;      // empty if row-major
  bool is_cloned;             // as `only_clone` says
} WeftHopBase;

typedef struct WeftAutoFunctionalized {
  struct {
    const WeftHopArgument *items;
    size_t count;
  } arguments;
  struct {
    const WeftHopBase *items;
    size_t count;
  } bases;
  WeftResults results; // the custom op's own
} WeftAutoFunctionalized;

// The base whose new value `value` is, or NULL if it is no such result.
WeftUse *weft_hop_base_of(const WeftValue *value);

WeftAutoFunctionalized weft_hop_decode(WeftArena *arena, const WeftOp *op);

// Builds the views and the hop.call that a hop.auto_functionalized_v2 stands for, given a memref
// with the sizes and strides of each base. The call keeps its discardable attributes.
WeftOp *weft_hop_build_call(WeftBuilder *b, const WeftOp *op, WeftValues bases);

WEFT_END_DECLS

#endif
