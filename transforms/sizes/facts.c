// Learning equalities and bounds from assertions and from control flow.
#include "polynomial.h"

#include <weft/dialect/arith.h>
#include <weft/dialect/cf.h>
#include <weft/dialect/nd.h>

// The number of ranks is there from the start of the function.
static const WeftBlock *home_of(const WeftSizes *sizes, const Unknown *leaf) {
  return leaf->value ? weft_value_block(leaf->value) : weft_op_body(sizes->function, 0);
}

static WeftOp *definer_of(const Unknown *leaf) {
  return leaf->value ? weft_value_op(leaf->value) : NULL;
}

static bool is_in_scope(const WeftSizes *sizes, const Unknown *leaf, FactScope scope) {
  if (!unknown_is_leaf(leaf) || home_of(sizes, leaf) != scope.block) return false;
  return !scope.since || (definer_of(leaf) && !weft_op_is_before(definer_of(leaf), scope.since));
}

typedef struct {
  const Unknown *leaf;
  const WeftBlock *block;
} Replaced;

static bool can_stand_for(const Unknown *other, void *state) {
  const Replaced *replaced = state;
  if (other == replaced->leaf) return false;
  const WeftOp *definer = definer_of(replaced->leaf);
  return !other->value || size_value_precedes(other->value, replaced->block,
                                              definer ? definer->next : replaced->block->first);
}

static void equate(WeftSizes *sizes, Unknown *leaf, const WeftSize *size) {
  Unknown *other = size_as_unknown(size);
  if (other && unknown_is_leaf(other) && home_of(sizes, other) == home_of(sizes, leaf))
    other->least = WEFT_MAX(other->least, leaf->least);
  leaf->equals = size;
  sizes->epoch++;
}

// x - k * (x / k) == 0 => x = k * y, for a new leaf y
static bool learn_divisor(WeftSizes *sizes, const WeftSize *size, FactScope scope) {
  if (size->count != 2 || size->items[1].degree != 1 || size->items[0].degree != 1) return false;
  Unknown *x = size->items[0].factors[0], *quotient = size->items[1].factors[0];
  int64_t k, sign = size->items[0].coefficient;
  if (quotient->kind != UNKNOWN_FLOOR_DIV || size_as_unknown(quotient->left) != x ||
      !weft_size_is_constant(quotient->right, &k) || k < 2 || (sign != 1 && sign != -1) ||
      size->items[1].coefficient != -sign * k || !is_in_scope(sizes, x, scope))
    return false;
  Unknown y = *x;
  if (__builtin_mul_overflow(x->divisor, k, &y.divisor)) return false;
  y.least = x->least < 0 ? UNBOUNDED : x->least / k + (x->least % k != 0);
  y.typical = WEFT_MAX(x->typical / k, 1);
  equate(sizes, x, weft_size_scale(sizes, size_new_leaf(sizes, y), k));
  return true;
}

// Strides are best expressed by sizes, and anything by the sizes of tensors, which have hints.
static int eagerness(const Unknown *leaf) {
  return leaf->kind == UNKNOWN_STRIDE  ? 3
         : leaf->kind == UNKNOWN_INDEX ? 2
                                       : leaf->kind == UNKNOWN_DIM;
}

void sizes_learn_zero(WeftSizes *sizes, const WeftSize *size, FactScope scope) {
  if (weft_size_is_constant(size, NULL)) return;
  size = weft_size_exact_div(sizes, size, weft_size_constant(sizes, weft_size_multiple(size)));
  if (!size || learn_divisor(sizes, size, scope)) return;
  Unknown *best = NULL;
  const WeftSize *solution = NULL;
  WEFT_FOR_EACH (term, *size) {
    if (term->degree != 1 || (term->coefficient != 1 && term->coefficient != -1)) continue;
    Unknown *leaf = term->factors[0];
    if (!is_in_scope(sizes, leaf, scope) || (best && eagerness(leaf) < eagerness(best))) continue;
    const WeftSize *rest = size_without_term(sizes, size, term);
    if (rest->depth > MAX_DEPTH ||
        !size_all_leaves(rest, can_stand_for, &(Replaced){leaf, scope.block}))
      continue;
    best = leaf;
    solution = weft_size_scale(sizes, rest, -term->coefficient);
  }
  if (best) equate(sizes, best, solution);
}

// x - c >= 0 => x is at least c
void sizes_learn_not_negative(WeftSizes *sizes, const WeftSize *size, FactScope scope) {
  if (!size->count || size->items->degree != 1 || size->items->coefficient != 1) return;
  Unknown *leaf = size->items->factors[0];
  int64_t rest;
  if (!is_in_scope(sizes, leaf, scope) ||
      !weft_size_is_constant(size_without_term(sizes, size, size->items), &rest))
    return;
  leaf->least = WEFT_MAX(leaf->least, -rest);
  sizes->epoch++; // minima and maxima may now resolve
}

static bool is_slot_of(const Unknown *leaf, const WeftOp *op) {
  if (!leaf || !unknown_is_leaf(leaf) || !leaf->value || leaf->divisor != 1) return false;
  return leaf->value->is_argument ? weft_block_parent(weft_value_block(leaf->value)) == op
                                  : definer_of(leaf) == op;
}

// Follows a slot back through the op's flows, assuming that loops keep it. If only one size ever
// enters from outside, they do.
static void learn_kept_slot(WeftSizes *sizes, WeftOp *op, WeftValue *target, size_t slot) {
  Unknown *first = size_as_unknown(size_of_slot(sizes, target, slot));
  if (!is_slot_of(first, op) || first->value != target) return;
  WEFT_ARRAY(Unknown *) chain = {sizes->arena};
  WEFT_PUSH(&chain, first);
  const WeftSize *kept = NULL;
  for (size_t next = 0; next < chain.count; next++) {
    WeftUseList sources = weft_value_sources(sizes->arena, chain.items[next]->value);
    if (!sources.count) return;
    WEFT_FOR_EACH (source, sources) {
      const WeftSize *size = size_of_slot(sizes, (*source)->value, slot);
      Unknown *leaf = size_as_unknown(size);
      if (is_slot_of(leaf, op) && leaf->kind == first->kind && leaf->axis == first->axis &&
          leaf->value->type == target->type) {
        bool seen = false;
        WEFT_FOR_EACH (other, chain) seen |= *other == leaf;
        if (!seen) WEFT_PUSH(&chain, leaf);
      } else if ((kept && kept != size) || !weft_size_is_available(size, op)) {
        return;
      } else {
        kept = size;
      }
    }
  }
  if (kept)
    WEFT_FOR_EACH (leaf, chain) equate(sizes, *leaf, kept);
}

void sizes_learn_flows(WeftSizes *sizes, WeftOp *op) {
  WeftFlows flows = weft_op_flows(sizes->arena, op);
  WEFT_FOR_EACH (flow, flows)
    for (size_t slot = 0; slot < size_slot_count(flow->target); slot++)
      learn_kept_slot(sizes, op, flow->target, slot);
}

Claim size_claim(WeftSizes *sizes, const WeftOp *op) {
  if (!weft_op_is(op, &weft_cf_assert_op)) return (Claim){0};
  const WeftOp *compare = weft_value_defined_by(weft_op_operand(op, 0), &weft_arith_cmpi_op);
  if (!compare || !weft_type_is_index(weft_op_operand_type(compare, 0))) return (Claim){0};
  const WeftSize *a = weft_size_of_index(sizes, weft_op_operand(compare, 0));
  const WeftSize *b = weft_size_of_index(sizes, weft_op_operand(compare, 1));
  switch (weft_op_int(compare, WEFT_CMP_PREDICATE)) {
  case WEFT_CMPI_EQ: return (Claim){weft_size_sub(sizes, b, a), true};
  case WEFT_CMPI_SLE: return (Claim){weft_size_sub(sizes, b, a)};
  case WEFT_CMPI_SGE: return (Claim){weft_size_sub(sizes, a, b)};
  case WEFT_CMPI_SLT: return (Claim){weft_size_offset(sizes, weft_size_sub(sizes, b, a), -1)};
  case WEFT_CMPI_SGT: return (Claim){weft_size_offset(sizes, weft_size_sub(sizes, a, b), -1)};
  default: return (Claim){0};
  }
}

// Whether a wrong size could make the op touch memory that it should not.
static bool does_work(const WeftOp *op) {
  if (weft_op_is(op, &weft_nd_read_op) || weft_op_is(op, &weft_nd_view_op) ||
      weft_op_is(op, &weft_nd_release_op) || weft_op_has_trait(op, WEFT_CONSTANT | WEFT_GUARD))
    return false;
  WEFT_FOR_EACH (result, weft_op_results(op))
    if (!weft_type_is_scalar(result->type)) return true;
  return op->num_regions || !weft_op_is_pure(op);
}

static void study_regions(WeftSizes *sizes, WeftOp *parent);

static void study_block(WeftSizes *sizes, WeftBlock *block) {
  FactScope scope = {block};
  WEFT_FOR_OPS (op, block) {
    Claim claim = size_claim(sizes, op);
    if (claim.size)
      (claim.is_zero ? sizes_learn_zero : sizes_learn_not_negative)(sizes, claim.size, scope);
    if (op->num_regions && !weft_op_has_trait(op, WEFT_ISOLATED)) {
      study_regions(sizes, op);
      sizes_learn_flows(sizes, op);
    }
    if (does_work(op)) scope.since = op;
  }
}

static void study_regions(WeftSizes *sizes, WeftOp *parent) {
  for (size_t region = 0; region < parent->num_regions; region++)
    if (!weft_region_is_graph(weft_op_region(parent, region)))
      WEFT_FOR_BLOCKS (block, weft_op_region(parent, region)) study_block(sizes, block);
}

WeftSizes *weft_sizes_create(WeftArena *arena, WeftOp *function) {
  WeftSizes *sizes = sizes_create_empty(arena, function);
  study_regions(sizes, function);
  return sizes;
}
