// --fuse: puts all tensor computation into kernel.fused ops. See fusion/fusion.h.
#include "fusion/fusion.h"

#include <weft/dialect/func.h>

typedef struct {
  bool thin_products;
} Options;

enum { KERNELS };

static void fuse_block(WeftPass *pass, const Options *options, WeftSizes *sizes, WeftBlock *block) {
  WeftArena *arena = weft_scratch_begin(pass->ctx);
  Fusion f = {pass->ctx,
              arena,
              sizes,
              block,
              options->thin_products,
              .factors = {arena},
              .by_op = {arena},
              .last_reader = {arena}};
  fusion_prepare(&f);
  fusion_find_items(&f);
  fusion_choose_roots(&f);
  fusion_form_groups(&f);
  pass->statistics[KERNELS] += fusion_outline(&f);
  weft_scratch_end(pass->ctx, arena);
}

// Inner blocks go first, so that a constant which only they use is gone from its own block.
static WeftStatus fuse(WeftPass *pass, const void *options) {
  WeftSizes *sizes = weft_sizes_create(pass->scratch, pass->op);
  WEFT_ARRAY(WeftBlock *) blocks = {pass->scratch};
  for (WeftOp *op = pass->op; op;) {
    bool is_done = weft_op_is(op, &weft_kernel_fused_op);
    for (size_t i = 0; !is_done && i < op->num_regions; i++)
      WEFT_FOR_BLOCKS (block, weft_op_region(op, i)) WEFT_PUSH(&blocks, block);
    op = is_done ? weft_walk_skip(pass->op, op) : weft_walk_next(pass->op, op);
  }
  while (blocks.count) fuse_block(pass, options, sizes, WEFT_POP(&blocks));
  return WEFT_OK;
}

const WeftPassDef weft_fuse_pass = {
    .name = "fuse",
    .doc = "Gathers tensor ops into kernels, so that little passes through memory.",
    .anchor = &weft_func_func_op,
    .options = {{"thin-products", WEFT_BOOL, offsetof(Options, thin_products),
                 "also fuse small matrix products of a few rows, as pays on a GPU"}},
    .options_size = sizeof(Options),
    .defaults = &(const Options){0},
    .statistics = {[KERNELS] = {"kernels", "kernels made"}},
    .run = fuse,
};
