// MLIR's scf dialect: structured control flow.
//
// Builders leave each block empty, with its arguments, for the caller to fill and to end:
//
//   WeftOp *loop = weft_scf_for(b, zero, n, one, WEFT_VALUES(init));
//   WeftBuilder body = weft_scf_body(b, loop, 0);
//   WeftValue *sum = weft_arith_addi(&body, weft_scf_for_carried(loop, 0),
//   weft_scf_for_index(loop)); weft_scf_yield(&body, WEFT_VALUES(sum));
#ifndef WEFT_DIALECT_SCF_H
#define WEFT_DIALECT_SCF_H

#include <weft/mixed.h>

WEFT_BEGIN_DECLS

extern const WeftDialectDef weft_scf_dialect;
extern const WeftOpDef weft_scf_yield_op, weft_scf_if_op, weft_scf_for_op, weft_scf_while_op,
    weft_scf_condition_op, weft_scf_index_switch_op, weft_scf_execute_region_op,
    weft_scf_parallel_op, weft_scf_reduce_op, weft_scf_reduce_return_op, weft_scf_forall_op,
    weft_scf_forall_in_parallel_op;

// Operand fields of scf.for and scf.parallel; scf.forall has its shared outputs for WEFT_FOR_INITS.
enum { WEFT_FOR_LOWER, WEFT_FOR_UPPER, WEFT_FOR_STEP, WEFT_FOR_INITS };
// The attribute field of scf.for. Those of scf.forall hold its bounds, numbered as its operands
// are, with WEFT_DYNAMIC for each that is an operand.
enum { WEFT_FOR_UNSIGNED };
// Regions. An `else` may have no block if there are no results.
enum { WEFT_IF_THEN, WEFT_IF_ELSE };
enum { WEFT_WHILE_BEFORE, WEFT_WHILE_AFTER };

static inline WeftValue *weft_scf_for_index(const WeftOp *loop) {
  return weft_block_argument(weft_op_body(loop, 0), 0);
}

// The body's argument that starts as init `index`.
static inline WeftValue *weft_scf_for_carried(const WeftOp *loop, size_t index) {
  return weft_block_argument(weft_op_body(loop, 0), index + 1);
}

// How often an scf.for runs, given the bits of its bounds and of a step that is positive.
WeftBits weft_scf_for_trips(const WeftOp *loop, WeftBits lower, WeftBits upper, WeftBits step);
// The lower bounds, upper bounds or steps of an scf.parallel or scf.forall, one for each axis.
WeftMixedList weft_scf_grid_bounds(WeftArena *arena, const WeftOp *op, unsigned field);
// The region that an scf.index_switch runs for `value`; 0 is the default.
size_t weft_scf_switch_region(const WeftOp *op, int64_t value);

// Builders

WeftOp *weft_scf_for(WeftBuilder *b, WeftValue *lower, WeftValue *upper, WeftValue *step,
                     WeftValues inits);
WeftOp *weft_scf_if(WeftBuilder *b, WeftValue *condition, WeftTypes results, bool has_else);
WeftOp *weft_scf_while(WeftBuilder *b, WeftValues inits, WeftTypes results);
WeftOp *weft_scf_yield(WeftBuilder *b, WeftValues values);
WeftOp *weft_scf_condition(WeftBuilder *b, WeftValue *condition, WeftValues values);

// A copy of `b` that builds at the end of a region of `op`.
static inline WeftBuilder weft_scf_body(const WeftBuilder *b, const WeftOp *op, size_t region) {
  WeftBuilder body = *b;
  body.block = weft_op_body(op, region);
  body.before = NULL;
  return body;
}

WEFT_END_DECLS

#endif
