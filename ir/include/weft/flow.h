// Following values through regions, branches and calls, without naming the ops that carry them.
#ifndef WEFT_FLOW_H
#define WEFT_FLOW_H

#include <weft/op.h>

WEFT_BEGIN_DECLS

// Regions, as the `flows` of a table describe them

// The value of `source` may become that of `target`.
typedef struct WeftFlow {
  WeftUse *source;   // an operand of the op, or of a terminator in it
  WeftValue *target; // a result of the op, or an argument of a region
} WeftFlow;

typedef struct WeftFlows {
  WeftFlow *items;
  size_t count;
} WeftFlows;

typedef struct WeftUseList {
  WeftUse *const *items;
  size_t count;
} WeftUseList;

// Whether the op's table describes how control passes through its regions.
bool weft_op_has_flows(const WeftOp *op);
WeftFlows weft_op_flows(WeftArena *arena, const WeftOp *op);
// What may flow into a result or a region's argument; empty if no flow ends in it.
WeftUseList weft_value_sources(WeftArena *arena, const WeftValue *value);
// Where an operand may flow; empty if nowhere.
WeftValues weft_use_targets(WeftArena *arena, const WeftUse *use);

// Whether, in one run of their op, `to` may run after `from`: so with the same region twice,
// whether it is a loop's. True if the op has no flows.
bool weft_region_may_follow(const WeftRegion *from, const WeftRegion *to);

// Branches

// For a terminator whose successor fields cannot name their operands.
typedef struct WeftBranchMethods {
  void (*successor_operands)(const WeftOp *op, WeftUses *operands); // fills one for each successor
} WeftBranchMethods;

extern const WeftInterface weft_branch_interface;

// For each successor, what becomes its arguments; or NULL if the op does not say.
const WeftUses *weft_op_successor_operands(WeftArena *arena, const WeftOp *op);

// Calls

// The callee is a symbol whose first region is its body, empty if it is only declared. The body's
// arguments are the call's, and its terminators without successors give the call's results.
typedef struct WeftCallMethods {
  unsigned callee;    // the attribute field that holds the reference
  unsigned arguments; // the operand field
  bool (*can_inline)(const WeftOp *call, const WeftOp *callee); // NULL means always
} WeftCallMethods;

extern const WeftInterface weft_call_interface;

// NULL if the op is no call, or its callee is not found.
WeftOp *weft_call_callee(const WeftOp *op);
WeftUses weft_call_arguments(const WeftOp *call);

WEFT_END_DECLS

#endif
