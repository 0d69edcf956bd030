// --fuse: puts all tensor computation into kernel.fused ops. See fusion/fusion.h.
#include "fusion/fusion.h"

#include <weft/dialect/func.h>
#include <weft/dialect/hop.h>

enum { KERNELS };

static bool is_overwritten(const WeftUse *use) {
  if (weft_op_is(use->user, &weft_nd_scatter_op)) return weft_use_index(use) == 0;
  if (!weft_op_is(use->user, &weft_hop_auto_functionalized_v2_op)) return false;
  WeftUses bases = weft_op_operand_group(use->user, WEFT_AUTO_BASES);
  return use >= bases.items && use < bases.items + bases.count;
}

// Filling memory where it is needed beats filling it once, long before, and copying it.
static void localize_generators(WeftBlock *block) {
  WEFT_FOR_OPS (op, block)
    WEFT_FOR_EACH (use, weft_op_operands(op)) {
      const WeftOp *source = weft_value_op(use->value);
      if (!fusion_is_generator(source) || !(is_overwritten(use) || fusion_fixes_place(use)) ||
          weft_op_has_edges(source))
        continue;
      WeftBuilder b = weft_builder_before(op);
      weft_use_set(use, weft_op_result(weft_build_clone(&b, source, NULL), 0));
    }
}

static void fuse_block(WeftPass *pass, WeftSizes *sizes, WeftBlock *block) {
  WeftArena *arena = weft_scratch_begin(pass->ctx);
  Fusion f = {pass->ctx, arena, sizes, block, .by_op = {arena}, .last_reader = {arena}};
  localize_generators(block);
  fusion_find_items(&f);
  fusion_choose_roots(&f);
  fusion_form_groups(&f);
  pass->statistics[KERNELS] += fusion_outline(&f);
  weft_scratch_end(pass->ctx, arena);
}

// Inner blocks go first, so that a constant which only they use is gone from its own block.
static WeftStatus fuse(WeftPass *pass, const void *options WEFT_UNUSED) {
  WeftSizes *sizes = weft_sizes_create(pass->scratch, pass->op);
  WEFT_ARRAY(WeftBlock *) blocks = {pass->scratch};
  for (WeftOp *op = pass->op; op;) {
    bool is_done = weft_op_is(op, &weft_kernel_fused_op);
    for (size_t i = 0; !is_done && i < op->num_regions; i++)
      WEFT_FOR_BLOCKS (block, weft_op_region(op, i)) WEFT_PUSH(&blocks, block);
    op = is_done ? weft_walk_skip(pass->op, op) : weft_walk_next(pass->op, op);
  }
  while (blocks.count) fuse_block(pass, sizes, WEFT_POP(&blocks));
  return WEFT_OK;
}

const WeftPassDef weft_fuse_pass = {
    .name = "fuse",
    .doc = "Gathers tensor ops into kernels, so that little passes through memory.",
    .anchor = &weft_func_func_op,
    .statistics = {[KERNELS] = {"kernels", "kernels made"}},
    .run = fuse,
};
