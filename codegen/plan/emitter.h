// The state that the parts of plan emission share.
//
// Each value of the IR is bound to registers and slots. An integer's register holds it extended by
// its sign, except that an i1 is 0 or 1; a float's holds the bits of its own format.
#ifndef WEFT_CODEGEN_EMITTER_H
#define WEFT_CODEGEN_EMITTER_H

#include "plan/emit.h"

#include <weft/mixed.h>

typedef WeftPlanValue Binding;

typedef struct {
  const Binding *items;
  size_t count;
} Bindings;

// Sets of memrefs: those that are written, those that the plan's own steps use, and those that the
// embedder gets to see.
typedef struct {
  WeftMap written, touched, exposed;
} Accesses;

typedef struct {
  WeftPlan *plan;
  const Target *target;
  WeftArena *scratch, *output;
  const char *location; // of the op that is being emitted
  Accesses accesses;
  WeftMap bindings; // from WeftValue to Binding
  WeftMap launched; // from kernel.func to what launches need to know of it
  // The slots that the open blocks own, innermost last, and for each slot's id its position there.
  // A slot that is released early leaves an empty one in its place.
  WEFT_ARRAY(WeftSlot) owned;
  WeftMap owned_at;
  size_t block_start; // the position of the innermost block's first
  WEFT_ARRAY(PlannedKernel) kernels;
  WEFT_ARRAY(WeftStepSummary) steps;
} Emitter;

// emit.c

static inline const Binding *binding_of(const Emitter *e, const WeftValue *value) {
  return weft_map_get(&e->bindings, value);
}

static inline WeftReg reg_of(const Emitter *e, const WeftValue *value) {
  return binding_of(e, value)->scalar;
}

static inline const WeftPlanTensor *tensor_of(const Emitter *e, const WeftValue *value) {
  return &binding_of(e, value)->tensor;
}

static inline WeftReg constant(Emitter *e, int64_t value) {
  return weft_plan_constant(e->plan, value);
}

void bind_borrowed(Emitter *e, const WeftValue *value, Binding binding);
void bind_scalar(Emitter *e, const WeftValue *value, WeftReg reg);
WeftReg mixed_reg(Emitter *e, WeftMixed entry);
WeftReg *mixed_regs(Emitter *e, WeftMixedList list);
// Adds a line to the summary.
void note_step(Emitter *e, WeftStepKind kind, const char *name);
// Emits all ops of the block but its terminator.
WeftStatus emit_ops(Emitter *e, const WeftBlock *block);

// ownership.c: which block drops which reference

// Returns what to pass to leave_block, which releases all that the block still owns.
size_t enter_block(Emitter *e);
void leave_block(Emitter *e, size_t outer_start);
// Binds a value whose slots the current block owns.
void bind_owned(Emitter *e, const WeftValue *value, Binding binding);
void release_early(Emitter *e, WeftSlot slot);

// boundary.c: values that enter and leave the plan

WeftRunKind kind_of(const WeftType *type);
// Whether a plan can hold a value of this type.
bool is_plannable(const WeftType *type);
void emit_arguments(Emitter *e, const WeftBlock *entry);
void emit_return(Emitter *e, const WeftOp *op);
WeftStatus emit_call(Emitter *e, const WeftOp *op);

// accesses.c

Accesses find_accesses(WeftArena *arena, const WeftOp *function);

// scalars.c

// As weft_plan_compute, but x + 0 and x * 1 are x itself, and take no step.
WeftReg compute(Emitter *e, WeftRegOp op, WeftReg left, WeftReg right);
WeftStatus emit_constant(Emitter *e, const WeftOp *op);
WeftStatus emit_scalar_op(Emitter *e, const WeftOp *op);
WeftStatus emit_assert(Emitter *e, const WeftOp *op);
// The register for an integer of `type` whose low bits are those of `bits`.
WeftReg narrow_integer(Emitter *e, WeftReg bits, const WeftType *type);
WeftReg convert_float(Emitter *e, WeftReg bits, const WeftType *from, const WeftType *to);

// memory.c

WeftStatus emit_alloc(Emitter *e, const WeftOp *op);
WeftStatus emit_view(Emitter *e, const WeftOp *op);
WeftStatus emit_data(Emitter *e, const WeftOp *op);
WeftStatus emit_release(Emitter *e, const WeftOp *op);
WeftStatus emit_dim(Emitter *e, const WeftOp *op);
WeftStatus emit_stride(Emitter *e, const WeftOp *op);
WeftStatus emit_item(Emitter *e, const WeftOp *op);
WeftStatus emit_address(Emitter *e, const WeftOp *op);
// A memref's strides, with WEFT_DYNAMIC where its type does not say.
WeftInts static_strides(WeftArena *arena, const WeftType *memref);

// compute.c

WeftStatus emit_launch(Emitter *e, const WeftOp *op);
WeftStatus emit_matmul(Emitter *e, const WeftOp *op);

// collectives.c

WeftStatus emit_group_size(Emitter *e, const WeftOp *op);
WeftStatus emit_group_rank(Emitter *e, const WeftOp *op);
WeftStatus emit_start(Emitter *e, const WeftOp *op);
WeftStatus emit_wait(Emitter *e, const WeftOp *op);

// control.c

WeftStatus emit_if(Emitter *e, const WeftOp *op);
WeftStatus emit_for(Emitter *e, const WeftOp *op);
WeftStatus emit_while(Emitter *e, const WeftOp *op);

#endif
