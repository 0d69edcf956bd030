#include "core/rules.h"
#include "rewrite/worklist.h"

static WeftBuilder builder_in(WeftBlock *block, WeftOp *before, const WeftOp *origin) {
  return (WeftBuilder){weft_op_context(origin), block, before, origin->loc};
}

WeftBuilder weft_builder_before(WeftOp *op) { return builder_in(op->block, op, op); }

WeftBuilder weft_builder_after(WeftOp *op) { return builder_in(op->block, op->next, op); }

WeftBuilder weft_builder_at_start(WeftBlock *block) {
  return builder_in(block, block->first, weft_block_parent(block));
}

WeftBuilder weft_builder_at_end(WeftBlock *block) {
  return builder_in(block, NULL, weft_block_parent(block));
}

WeftBuilder weft_builder_in_new_block(const WeftBuilder *b, WeftRegion *region,
                                      WeftTypes arguments) {
  return (WeftBuilder){b->ctx, weft_region_add_block(region, arguments), NULL, b->loc, b->rewriter};
}

WeftOp *weft_builder_insert(WeftBuilder *b, WeftOp *op) {
  if (!b->block) return op;
  weft_block_insert(b->block, b->before, op);
  if (b->rewriter) rewriter_note_built(b->rewriter, op);
  return op;
}

static size_t count_fixed_regions(const WeftOpInfo *info) {
  size_t count = info->region_count;
  return count - (count && info->def->regions[count - 1].flags & WEFT_VARIADIC);
}

WeftOp *weft_build(WeftBuilder *b, const WeftOpDef *def, const WeftOpSpec *spec) {
  const WeftOpInfo *info = weft_context_op_info(b->ctx, def);
  assert(info && "the op's dialect is not registered");
  WeftArena *scratch = weft_scratch_begin(b->ctx);
  WeftOpSpec complete = *spec;
  if (!spec->num_regions) complete.num_regions = count_fixed_regions(info);
  if (info->results.count && !spec->type && !spec->types.count) {
    WEFT_UNUSED bool inferred = weft_infer_types(scratch, info, spec, &complete.types);
    assert(inferred && "the result types are neither given nor inferable");
  }
  WeftOp *op = weft_op_create(info, b->loc, &complete);
  weft_scratch_end(b->ctx, scratch);
  return weft_builder_insert(b, op);
}

WeftValue *weft_build_constant(WeftBuilder *b, const WeftAttr *value, const WeftType *type) {
  WEFT_FOR_EACH (dialect, weft_context_dialects(b->ctx)) {
    WeftValue *constant = (*dialect)->materialize ? (*dialect)->materialize(b, value, type) : NULL;
    if (constant) return constant;
  }
  return NULL;
}

static const uint32_t *sizes_from_ends(WeftArena *arena, WeftFieldLayout layout,
                                       const uint32_t *ends) {
  if (!layout_recorded_ends(layout)) return NULL;
  uint32_t *sizes = WEFT_NEW_ARRAY(arena, uint32_t, layout.count);
  for (size_t i = 0; i < layout.count; i++) sizes[i] = ends[i] - (i ? ends[i - 1] : 0);
  return sizes;
}

WeftOpSpec weft_op_spec(WeftArena *arena, const WeftOp *op) {
  WeftBlock **successors = WEFT_NEW_ARRAY(arena, WeftBlock *, op->num_successors);
  for (size_t i = 0; i < op->num_successors; i++) successors[i] = weft_op_successor(op, i);
  WeftOpSpec spec = {.operands = weft_op_operand_values(arena, op),
                     .operand_sizes =
                         sizes_from_ends(arena, op->info->operands, op_operand_ends(op)),
                     .types = weft_op_result_types(arena, op),
                     .result_sizes = sizes_from_ends(arena, op->info->results, op_result_ends(op)),
                     .extra_attrs = op->extra_attrs,
                     .successors = {successors, op->num_successors},
                     .num_regions = op->num_regions};
  memcpy(spec.attrs, weft_op_attrs(op), op->info->attr_count * sizeof(WeftAttr *));
  return spec;
}
