// Rewrites that leave fusion less to do.
#include "fusion.h"

#include <weft/dialect/hop.h>

static bool is_overwritten(const WeftUse *use) {
  if (weft_op_is(use->user, &weft_nd_scatter_op)) return weft_use_index(use) == 0;
  if (!weft_op_is(use->user, &weft_hop_auto_functionalized_v2_op)) return false;
  WeftUses bases = weft_op_operand_group(use->user, WEFT_AUTO_BASES);
  return use >= bases.items && use < bases.items + bases.count;
}

// Filling memory where it is needed beats filling it once, long before, and copying it.
static void localize_fill(WeftUse *use) {
  const WeftOp *source = weft_value_op(use->value);
  if (!(is_overwritten(use) || fusion_fixes_place(use)) || !fusion_is_generator(source)) return;
  WeftBuilder b = weft_builder_before(use->user);
  weft_use_set(use, weft_op_result(weft_build_clone(&b, source, NULL), 0));
}

void fusion_prepare(Fusion *f) {
  if (f->takes_thin_products) fusion_expand_products(f);
  WEFT_FOR_OPS (op, f->block) {
    WEFT_FOR_EACH (use, weft_op_operands(op)) localize_fill(use);
    if (weft_op_is(op, &weft_nd_reduce_op)) fusion_simplify_sum(f->arena, op);
  }
}
