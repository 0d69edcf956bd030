// Makes sizes explicit and checked. Afterwards nd.dim and nd.stride ask only the values that sizes
// come from, and an assertion guards whatever an op requires that cannot be proven.
#include "sizes/requirements.h"

#include <weft/dialect/arith.h>
#include <weft/dialect/cf.h>
#include <weft/dialect/func.h>
#include <weft/dialect/nd.h>

typedef struct {
  WeftPass *pass;
  WeftSizes *sizes;
  WeftMap last_check; // by the op that checks follow, or by the block that they begin
  WeftMap checked;    // by a size that is zero or not negative: the assertion that says so
  Requirements requirements;
} Resolver;

enum { ASSERTIONS };

typedef struct {
  const WeftBlock *block;
  WeftOp *latest;
} Anchor;

static bool move_anchor(const Unknown *leaf, void *state) {
  Anchor *anchor = state;
  WeftOp *definer = leaf->value ? weft_value_op(leaf->value) : NULL;
  if (definer && definer->block == anchor->block &&
      (!anchor->latest || weft_op_is_before(anchor->latest, definer)))
    anchor->latest = definer;
  return true;
}

// Builds `0 <= size` as `b <= a` for size = a - b, which reads better and takes fewer ops.
static WeftValue *build_claim(WeftSizes *sizes, WeftBuilder *b, Claim claim) {
  const WeftSize *positive = claim.size;
  WEFT_FOR_EACH (term, *claim.size)
    if (term->coefficient < 0) positive = weft_size_sub(sizes, positive, size_of_term(sizes, term));
  WeftValue *low = weft_size_build(sizes, b, weft_size_sub(sizes, positive, claim.size));
  WeftValue *high = weft_size_build(sizes, b, positive);
  return weft_arith_cmpi(b, claim.is_zero ? WEFT_CMPI_EQ : WEFT_CMPI_SLE, low, high);
}

static bool is_settled(Resolver *r, const WeftOp *op, Claim claim) {
  if (claim.is_zero ? weft_size_is(claim.size, 0)
                    : weft_size_proves_le(r->sizes, weft_size_constant(r->sizes, 0), claim.size))
    return true;
  const WeftOp *check = weft_map_get(&r->checked, (const char *)claim.size + claim.is_zero);
  return check && weft_op_ancestor_in(op, check->block);
}

// The assertion goes right after the last value that it depends on. What it says then holds
// wherever that value is used, and a bad call fails before it has changed anything.
static void check(Resolver *r, WeftOp *op, Claim claim, const char *message) {
  claim.size = size_current(r->sizes, claim.size);
  if (is_settled(r, op, claim)) return;
  Anchor anchor = {op->block};
  size_all_leaves(claim.size, move_anchor, &anchor);
  const void *place = anchor.latest ? (const void *)anchor.latest : op->block;
  WeftOp *previous = weft_map_get(&r->last_check, place);
  if (!previous) previous = anchor.latest;
  WeftBuilder b = previous ? weft_builder_after(previous) : weft_builder_at_start(op->block);
  b.loc = op->loc;

  WeftOp *assertion = weft_cf_assert(&b, build_claim(r->sizes, &b, claim), message);
  weft_map_put(&r->last_check, place, assertion);
  weft_map_put(&r->checked, (const char *)claim.size + claim.is_zero, assertion);
  (claim.is_zero ? sizes_learn_zero : sizes_learn_not_negative)(r->sizes, claim.size,
                                                                (FactScope){op->block});
  r->pass->statistics[ASSERTIONS]++;
}

static void resolve_query(Resolver *r, WeftOp *op) {
  const WeftSize *size = weft_size_of_index(r->sizes, weft_op_result(op, 0));
  WeftBuilder b = weft_builder_before(op);
  WeftValue *resolved = weft_size_build(r->sizes, &b, size);
  if (weft_value_op(resolved) != op) weft_rewriter_replace(r->pass->rewriter, op, resolved);
}

// A view that is proven to keep every size changes nothing, unless it permutes or reverses.
static bool is_identity(Resolver *r, WeftOp *op) {
  if (!weft_nd_is_tensor_view(op) || weft_op_is(op, &weft_nd_permute_op)) return false;
  WeftValue *input = weft_op_operand(op, 0), *result = weft_op_result(op, 0);
  if (input->type != result->type) return false;
  for (size_t axis = 0; axis < weft_type_rank(input->type); axis++) {
    if (weft_size_of_dim(r->sizes, input, axis) != weft_size_of_dim(r->sizes, result, axis))
      return false;
    if (weft_op_is(op, &weft_nd_slice_op) && weft_op_ints(op, WEFT_SLICE_STEPS).items[axis] != 1)
      return false;
  }
  return true;
}

static void resolve_regions(Resolver *r, WeftOp *parent);

static void resolve(Resolver *r, WeftOp *op) {
  Claim claim = size_claim(r->sizes, op);
  if (claim.size) {
    check(r, op, claim, weft_cf_assert_message(op).data);
    weft_rewriter_erase(r->pass->rewriter, op);
  } else if (weft_op_is(op, &weft_nd_dim_op) || weft_op_is(op, &weft_nd_stride_op)) {
    resolve_query(r, op);
  } else if (op->num_regions && !weft_op_has_trait(op, WEFT_ISOLATED)) {
    resolve_regions(r, op);
    sizes_learn_flows(r->sizes, op);
  } else {
    r->requirements.count = 0;
    size_requirements(r->sizes, op, &r->requirements);
    WEFT_FOR_EACH (requirement, r->requirements)
      check(r, op, requirement->claim,
            weft_arena_printf(r->pass->scratch, "'%s' op needs %s", weft_op_name(op),
                              requirement->what));
    if (is_identity(r, op)) weft_rewriter_replace(r->pass->rewriter, op, weft_op_operand(op, 0));
  }
}

static void resolve_regions(Resolver *r, WeftOp *parent) {
  for (size_t region = 0; region < parent->num_regions; region++) {
    if (weft_region_is_graph(weft_op_region(parent, region))) continue;
    WEFT_FOR_BLOCKS (block, weft_op_region(parent, region))
      WEFT_FOR_OPS_SAFE (op, block) resolve(r, op);
  }
}

// What was asked of sizes before may now be unused, and would keep tensors alive.
static void erase_dead_ops(WeftRewriter *rw, WeftOp *parent) {
  for (size_t region = 0; region < parent->num_regions; region++) {
    WEFT_FOR_BLOCKS (block, weft_op_region(parent, region)) {
      WEFT_FOR_OPS_REVERSE (op, block) {
        if (weft_op_is_dead(op))
          weft_rewriter_erase(rw, op);
        else if (!weft_op_has_trait(op, WEFT_ISOLATED))
          erase_dead_ops(rw, op);
      }
    }
  }
}

static WeftStatus resolve_sizes(WeftPass *pass, WEFT_UNUSED const void *options) {
  WeftArena *arena = pass->scratch;
  // Facts are learned in program order, so that none is used to prove its own assertion.
  Resolver r = {pass, sizes_create_empty(arena, pass->op), {arena}, {arena}, {arena}};
  resolve_regions(&r, pass->op);
  erase_dead_ops(pass->rewriter, pass->op);
  return WEFT_OK;
}

const WeftPassDef weft_resolve_sizes_pass = {
    .name = "resolve-sizes",
    .doc = "Computes sizes from their sources, and asserts what ops require of them and types do "
           "not show.",
    .anchor = &weft_func_func_op,
    .statistics = {[ASSERTIONS] = {"assertions", "checks left to run time"}},
    .run = resolve_sizes,
};
