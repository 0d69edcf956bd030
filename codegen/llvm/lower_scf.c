// Structured control flow within a kernel.
#include "llvm/lower.h"

#include <llvm-c/DebugInfo.h>
#include <weft/dialect/scf.h>

// A block that control reaches from several places, each of which passes it values.
typedef struct {
  LLVMBasicBlockRef block;
  Values phis;
} Join;

static Join new_join(const Build *b, const char *name) { return (Join){build_block(b, name)}; }

// Passes `values` along the branch that is about to end the current block.
static void pass_values(const Build *b, Join *join, Values values) {
  LLVMBasicBlockRef from = LLVMGetInsertBlock(b->ir);
  if (!join->phis.items) {
    join->phis = (Values){WEFT_NEW_ARRAY(b->arena, LLVMValueRef, values.count), values.count};
    LLVMPositionBuilderAtEnd(b->ir, join->block);
    for (size_t i = 0; i < values.count; i++)
      join->phis.items[i] = LLVMBuildPhi(b->ir, LLVMTypeOf(values.items[i]), "");
    LLVMPositionBuilderAtEnd(b->ir, from);
  }
  for (size_t i = 0; i < values.count; i++)
    add_incoming(join->phis.items[i], values.items[i], from);
}

static void jump(const Build *b, Join *join, Values values) {
  pass_values(b, join, values);
  LLVMBuildBr(b->ir, join->block);
}

static Values after_first(Values values) { return (Values){values.items + 1, values.count - 1}; }

// Goes on in the block where the op's results meet.
static WeftStatus finish(const Site *site, const Join *exit) {
  LLVMMoveBasicBlockAfter(exit->block, LLVMGetInsertBlock(site->b->ir));
  LLVMPositionBuilderAtEnd(site->b->ir, exit->block);
  for (size_t i = 0; i < site->results.count; i++) site->results.items[i] = exit->phis.items[i];
  return WEFT_OK;
}

static WeftStatus lower_if(const Site *site) {
  const Build *b = site->b;
  LLVMBasicBlockRef arms[] = {build_block(b, "then"), build_block(b, "else")};
  Join exit = new_join(b, "endif");
  LLVMBuildCondBr(b->ir, site->args.items[0], arms[0], arms[1]);
  for (size_t i = 0; i < WEFT_COUNT(arms); i++) {
    LLVMPositionBuilderAtEnd(b->ir, arms[i]);
    const WeftBlock *body = weft_op_body(site->op, i);
    Values yielded = NO_VALUES;
    if (body) WEFT_TRY(lower_block(site->lowering, body, NO_VALUES, &yielded));
    jump(b, &exit, yielded);
  }
  return finish(site, &exit);
}

// Kernels come unrolled as far as they should be, and a GPU's assembler would go further.
static void forbid_unrolling(const Build *b, LLVMValueRef back_edge) {
  const char *hint = "llvm.loop.unroll.disable";
  LLVMMetadataRef text = LLVMMDStringInContext2(b->context, hint, strlen(hint));
  LLVMMetadataRef self = LLVMTemporaryMDNode(b->context, NULL, 0);
  LLVMMetadataRef fields[] = {self, LLVMMDNodeInContext2(b->context, &text, 1)};
  LLVMMetadataRef loop = LLVMMDNodeInContext2(b->context, fields, WEFT_COUNT(fields));
  LLVMMetadataReplaceAllUsesWith(self, loop);
  set_metadata(b, back_edge, "llvm.loop", loop);
}

// Enters the body if `counter` is below the bound, and else leaves with `carried`.
static LLVMValueRef branch_on_counter(const Site *site, LLVMValueRef counter, Values carried,
                                      Join *body, Join *exit) {
  const Build *b = site->b;
  Values arguments = {WEFT_NEW_ARRAY(b->arena, LLVMValueRef, carried.count + 1), carried.count + 1};
  arguments.items[0] = counter;
  for (size_t i = 0; i < carried.count; i++) arguments.items[i + 1] = carried.items[i];
  LLVMIntPredicate below = weft_op_attr(site->op, WEFT_FOR_UNSIGNED) ? LLVMIntULT : LLVMIntSLT;
  LLVMValueRef more = LLVMBuildICmp(b->ir, below, counter, site->args.items[WEFT_FOR_UPPER], "");
  pass_values(b, body, arguments);
  pass_values(b, exit, carried);
  return LLVMBuildCondBr(b->ir, more, body->block, exit->block);
}

// The test stands before the loop and at its end, which is the form that LLVM's passes want.
static WeftStatus lower_for(const Site *site) {
  const Build *b = site->b;
  Join body = new_join(b, "for"), exit = new_join(b, "endfor");
  Values carried = {site->args.items + WEFT_FOR_INITS, site->results.count};
  branch_on_counter(site, site->args.items[WEFT_FOR_LOWER], carried, &body, &exit);

  LLVMPositionBuilderAtEnd(b->ir, body.block);
  WEFT_TRY(lower_block(site->lowering, weft_op_body(site->op, 0), body.phis, &carried));
  LLVMValueRef next = LLVMBuildAdd(b->ir, body.phis.items[0], site->args.items[WEFT_FOR_STEP], "");
  forbid_unrolling(b, branch_on_counter(site, next, carried, &body, &exit));
  return finish(site, &exit);
}

static WeftStatus lower_while(const Site *site) {
  const Build *b = site->b;
  Join test = new_join(b, "while"), exit = new_join(b, "endwhile");
  jump(b, &test, site->args);

  Values yielded;
  LLVMPositionBuilderAtEnd(b->ir, test.block);
  WEFT_TRY(lower_block(site->lowering, weft_op_body(site->op, 0), test.phis, &yielded));
  LLVMBasicBlockRef body = build_block(b, "do");
  pass_values(b, &exit, after_first(yielded));
  LLVMBuildCondBr(b->ir, yielded.items[0], body, exit.block);

  LLVMPositionBuilderAtEnd(b->ir, body);
  WEFT_TRY(lower_block(site->lowering, weft_op_body(site->op, 1), after_first(yielded), &yielded));
  jump(b, &test, yielded);
  return finish(site, &exit);
}

const Rule SCF_RULES[] = {
    {&weft_scf_if_op, .lower = lower_if},
    {&weft_scf_for_op, .lower = lower_for},
    {&weft_scf_while_op, .lower = lower_while},
    {0},
};
