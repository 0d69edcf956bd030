// --canonicalize-auto-functionalized: turns each hop.auto_functionalized_v2 into a call on memrefs.
//
// A base goes into an nd.clone if `only_clone` says so, and otherwise into an nd.to_memref, which
// means the same; so a stale decision can cost a copy, but never changes a result. A base that is
// read from a memref and written back to it needs neither: the call gets that memref.
#include "analysis/liveness.h"
#include "placement/clones.h"
#include "placement/contracts.h"

#include <weft/dialect/hop.h>

typedef struct {
  WeftPass *pass;
  const Liveness *liveness;
  WeftMap memrefs; // from a base's new value to the memref that the call mutates
  WEFT_ARRAY(WeftOp *) write_backs;
} Expansion;

static uint32_t position_of(const Expansion *e, const WeftOp *op) {
  return timeline_point(&e->liveness->timeline, op)->position;
}

// The base that `updated` is the new value of, if the call, in `block`, may mutate it as `layout`.
static WeftValue *base_in_place(const Expansion *e, WeftValue *updated, const WeftBlock *block,
                                const Layout *layout) {
  const Geometry *g = &e->liveness->geometry;
  WeftOp *op = weft_value_defined_by(updated, &weft_hop_auto_functionalized_v2_op);
  WeftUse *use = op && op->block == block ? contract_updated_operand(updated) : NULL;
  if (!use || weft_map_has(&e->memrefs, updated)) return NULL;
  size_t index = use - weft_op_operand_group(op, WEFT_AUTO_BASES).items;
  if (weft_hop_decode(g->arena, op).bases.items[index].is_cloned) return NULL;
  const Layout *wanted = contract_exact_layout(g, updated);
  bool fits = memcmp(wanted->strides, layout->strides, layout->rank * sizeof *layout->strides) == 0;
  return fits ? use->value : NULL;
}

// Whether nothing can tell if the memory changes at `first_call` rather than at `write`.
static bool is_unobserved(const Expansion *e, const Memory *memory, const WeftOp *read,
                          const WeftOp *first_call, const WeftOp *write) {
  uint32_t call = position_of(e, first_call);
  return !memory->is_untracked &&
         !life_between(&memory->writes, position_of(e, read), call).count &&
         !life_between(&memory->life, call, position_of(e, write) - 1).count;
}

// Matches read -> call -> ... -> call -> write, all in one block and on one memref.
static void find_write_back(Expansion *e, WeftOp *write) {
  WeftValue *memref = weft_op_operand(write, WEFT_WRITE_TO);
  const Alias *alias = liveness_alias(e->liveness, memref);
  if (!alias->layout->distinct) return;
  WEFT_ARRAY(WeftValue *) chain = {e->pass->scratch};
  WeftValue *value = weft_op_operand(write, WEFT_WRITE_VALUE);
  for (WeftValue *base; (base = base_in_place(e, value, write->block, alias->layout)); value = base)
    WEFT_PUSH(&chain, value);
  WeftOp *read = weft_value_defined_by(value, &weft_nd_read_op);
  if (!chain.count || !read || read->block != write->block || weft_op_operand(read, 0) != memref ||
      !is_unobserved(e, alias->memory, read, weft_value_op(WEFT_LAST(&chain)), write))
    return;
  WEFT_FOR_EACH (updated, chain) weft_map_put(&e->memrefs, *updated, memref);
  WEFT_PUSH(&e->write_backs, write);
}

static const char *clone_reason(const WeftOp *op, size_t base) {
  const WeftAttr *reasons = weft_op_find_attr(op, CLONE_REASONS);
  ptrdiff_t index = weft_ints_find(weft_op_ints(op, WEFT_AUTO_ONLY_CLONE), base);
  if (reasons && reasons->kind == WEFT_ATTR_ARRAY && (size_t)index < reasons->elements.count &&
      reasons->elements.items[index]->kind == WEFT_ATTR_STRING)
    return reasons->elements.items[index]->string.data;
  return "--reinplace has not shown that it can be mutated in place";
}

static WeftValue *memref_for(const Expansion *e, WeftBuilder *b, const WeftOp *op,
                             const WeftHopBase *base, size_t index) {
  WeftValue *memref = weft_map_get(&e->memrefs, base->updated);
  if (memref) return memref;
  if (!base->is_cloned) return weft_nd_to_memref(b, base->value, base->strides, NULL);
  return weft_nd_clone(b, base->value, base->strides, NULL, clone_reason(op, index));
}

static void expand(Expansion *e, WeftOp *op) {
  WeftArena *arena = e->pass->scratch;
  WeftAutoFunctionalized decoded = weft_hop_decode(arena, op);
  size_t count = decoded.bases.count;
  WeftBuilder *b = weft_rewriter_before(e->pass->rewriter, op);
  WeftValue **memrefs = WEFT_NEW_ARRAY(arena, WeftValue *, count);
  for (size_t i = 0; i < count; i++) memrefs[i] = memref_for(e, b, op, &decoded.bases.items[i], i);
  WeftOp *call = weft_hop_build_call(b, op, (WeftValues){memrefs, count});
  weft_op_set_named_attr(call, CLONE_REASONS, NULL);

  WEFT_ARRAY(WeftValue *) results = {arena};
  WEFT_FOR_EACH (result, weft_op_results(call)) WEFT_PUSH(&results, result);
  for (size_t i = 0; i < count; i++) WEFT_PUSH(&results, weft_nd_read(b, memrefs[i]));
  weft_rewriter_replace_all(e->pass->rewriter, op, (WeftValues){results.items, results.count});
}

static void erase_unused_reads(WeftPass *pass, WeftOp *function) {
  WEFT_FOR_NESTED_OPS_SAFE (op, function)
    if (weft_op_is(op, &weft_nd_read_op) && !weft_op_has_uses(op))
      weft_rewriter_erase(pass->rewriter, op);
}

static void expand_function(WeftPass *pass, WeftOp *function) {
  Expansion e = {pass, liveness_create(pass->scratch, function), {pass->scratch}, {pass->scratch}};
  if (!e.liveness->timeline.obstacle)
    WEFT_FOR_EACH (point, e.liveness->timeline.points)
      if (weft_op_is((*point)->op, &weft_nd_write_op)) find_write_back(&e, (*point)->op);
  WEFT_FOR_EACH (write, e.write_backs) weft_rewriter_erase(pass->rewriter, *write);
  WEFT_FOR_NESTED_OPS_SAFE (op, function)
    if (weft_op_is(op, &weft_hop_auto_functionalized_v2_op)) expand(&e, op);
  erase_unused_reads(pass, function);
}

static WeftStatus expand_all(WeftPass *pass, const void *options WEFT_UNUSED) {
  for_each_auto_functionalizer(pass, expand_function);
  return WEFT_OK;
}

const WeftPassDef weft_canonicalize_auto_functionalized_pass = {
    .name = "canonicalize-auto-functionalized",
    .doc = "Replaces each hop.auto_functionalized_v2, in any region, with the clones that are "
           "still needed, views, and a mutating call.",
    .run = expand_all,
};
