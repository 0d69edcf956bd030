#include "host.h"

#include <weft/dialect/arith.h>
#include <weft/dialect/math.h>
#include <weft/dialect/nd.h>
#include <weft/dialect/scf.h>

//===--- Sizes -----------------------------------------------------------------------------===//

const WeftSize *size_of(const Host *host, int64_t value) {
  return weft_size_constant(host->sizes, value);
}

const WeftSize *size_times(const Host *host, const WeftSize *a, const WeftSize *b) {
  return weft_size_mul(host->sizes, a, b);
}

const WeftSize *size_over(const Host *host, const WeftSize *a, const WeftSize *b) {
  return weft_size_ceil_div(host->sizes, a, weft_size_max(host->sizes, b, size_of(host, 1)));
}

const WeftSize *size_per(const Host *host, const WeftSize *a, int64_t b) {
  return size_over(host, a, size_of(host, b));
}

const WeftSize *size_clamp(const Host *host, const WeftSize *a, int64_t low, int64_t high) {
  if (low >= high) return size_of(host, low);
  return weft_size_max(host->sizes, weft_size_min(host->sizes, a, size_of(host, high)),
                       size_of(host, low));
}

int64_t power_of_two_above(int64_t value) {
  return value <= 1 ? 1 : INT64_C(1) << WEFT_MIN(64 - __builtin_clzll(value - 1), 62);
}

int64_t power_of_two_below(int64_t value) {
  return value <= 1 ? 1 : INT64_C(1) << (63 - __builtin_clzll(value));
}

const WeftSize *size_power_of_two(Host *host, const WeftSize *a, int64_t limit) {
  int64_t known;
  a = size_clamp(host, a, 1, limit);
  if (weft_size_is_constant(a, &known)) return size_of(host, power_of_two_above(known));
  WeftBuilder *b = &host->b;
  WeftValue *last = weft_size_build(host->sizes, b, weft_size_offset(host->sizes, a, -1));
  WeftValue *bits = weft_arith_subi(b, weft_arith_index_constant(b, 64), weft_math_ctlz(b, last));
  WeftValue *power = weft_arith_shli(b, weft_arith_index_constant(b, 1), bits);
  return size_clamp(host, weft_size_of_index(host->sizes, power), 1, limit);
}

bool size_at_most(const Host *host, const WeftSize *a, int64_t limit) {
  return weft_size_proves_le(host->sizes, a, size_of(host, limit));
}

bool size_is_multiple(const WeftSize *a, int64_t factor) {
  return weft_size_multiple(a) % factor == 0;
}

WeftValue *host_allocate(Host *host, const WeftSize *count, const WeftType *element) {
  WeftMixed size = weft_size_build_mixed(host->sizes, &host->b, count);
  return weft_nd_alloc(&host->b, WEFT_MIXED_LIST(size), WEFT_MIXED_LIST(weft_mixed_constant(1)),
                       element);
}

//===--- Assumptions -----------------------------------------------------------------------===//

Assumptions assumptions_create(Host *host, Trust trust) {
  return (Assumptions){host, trust, {host->arena}};
}

static bool includes(const Assumptions *a, Assumption fact) {
  WEFT_FOR_EACH (it, a->list)
    if (it->memref == fact.memref && it->size == fact.size && it->factor == fact.factor)
      return true;
  return false;
}

static bool assume(Assumptions *a, Assumption fact) {
  if (!includes(a, fact)) WEFT_PUSH(&a->list, fact);
  return true;
}

bool assume_multiple(Assumptions *a, const WeftSize *size, int64_t factor) {
  if (size_is_multiple(size, factor)) return true;
  if (a->trust > TRUST_SIZES || weft_size_typical(size) % factor) return false;
  a->relies_on_sizes = true;
  return assume(a, (Assumption){NULL, size, factor});
}

bool assume_aligned(Assumptions *a, WeftValue *memref) {
  WeftOp *view = weft_value_defined_by(memref, &weft_nd_view_op);
  if (view) {
    WeftMixed offset = weft_op_mixed(a->host->arena, view, WEFT_VIEW_OFFSET).items[0];
    int64_t factor = WEFT_KERNEL_ALIGNMENT / weft_type_element_bytes(memref->type->element);
    if (size_is_multiple(weft_size_of_mixed(a->host->sizes, offset), factor))
      return assume_aligned(a, weft_op_operand(view, 0));
  }
  const WeftOp *op = weft_value_op(memref);
  if (weft_op_is(op, &weft_nd_alloc_op) || weft_op_is(op, &weft_nd_constant_op)) return true;
  return a->trust != TRUST_NOTHING && assume(a, (Assumption){memref});
}

bool assume_at_most(Assumptions *a, const WeftSize *size, const WeftSize *limit) {
  WeftSizes *sizes = a->host->sizes;
  if (weft_size_proves_le(sizes, size, limit)) return true;
  if (weft_size_proves_le(sizes, weft_size_offset(sizes, limit, 1), size)) return false;
  return assume(a, (Assumption){NULL, weft_size_sub(sizes, limit, size)});
}

static bool are_likely(const Assumptions *a) {
  WEFT_FOR_EACH (it, a->list)
    if (it->size && !it->factor && weft_size_typical(it->size) < 0) return false;
  return true;
}

static WeftValue *join_bits(WeftBuilder *b, WeftValue *bits, WeftValue *more) {
  return bits ? weft_arith_ori(b, bits, more) : more;
}

static WeftValue *keep_bits(WeftBuilder *b, WeftValue *value, int64_t mask) {
  return weft_arith_andi(b, value, weft_arith_index_constant(b, mask));
}

// Each assumption says that some bits of a number are clear, so one comparison checks them all.
static WeftValue *build_check(Host *host, const Assumptions *a) {
  WeftBuilder *b = &host->b;
  WeftValue *addresses = NULL, *bits = NULL;
  WEFT_FOR_EACH (it, a->list) {
    if (it->memref) {
      WeftValue *address =
          WEFT_BUILD_VALUE(b, weft_kernel_address_op, .operands = WEFT_VALUES(it->memref));
      addresses = join_bits(b, addresses, address);
    } else {
      WeftValue *size = weft_size_build(host->sizes, b, it->size);
      bits = join_bits(b, bits, keep_bits(b, size, it->factor ? it->factor - 1 : INT64_MIN));
    }
  }
  if (addresses) bits = join_bits(b, bits, keep_bits(b, addresses, WEFT_KERNEL_ALIGNMENT - 1));
  return weft_arith_cmpi(b, WEFT_CMPI_EQ, bits, weft_arith_index_constant(b, 0));
}

//===--- Cascades --------------------------------------------------------------------------===//

Cascade cascade_begin(Host *host) {
  return (Cascade){host, host->b, host->b, host->is_unlikely, .entered = {host->arena}};
}

void cascade_next(Cascade *c) { c->host->b = c->rest; }

static bool implies(const Assumptions *strong, const Assumptions *weak) {
  WEFT_FOR_EACH (it, weak->list)
    if (!includes(strong, *it)) return false;
  return true;
}

static WeftBuilder open_branch(const WeftBuilder *b, WeftOp *branch, size_t region) {
  WeftBuilder inner = weft_scf_body(b, branch, region);
  inner.before = weft_scf_yield(&inner, (WeftValues){0});
  return inner;
}

bool cascade_enter(Cascade *c, const Assumptions *assumptions) {
  Host *host = c->host;
  WEFT_FOR_EACH (earlier, c->entered)
    if (implies(assumptions, earlier)) return false;
  WEFT_PUSH(&c->entered, *assumptions);
  bool is_likely = !c->has_likely && are_likely(assumptions);
  host->is_unlikely = c->was_unlikely || !is_likely;
  c->has_likely |= is_likely;
  c->is_complete = !assumptions->list.count;
  host->b = c->rest;
  if (c->is_complete) return true;
  WeftOp *branch = weft_scf_if(&host->b, build_check(host, assumptions), (WeftTypes){0}, true);
  c->rest = open_branch(&host->b, branch, WEFT_IF_ELSE);
  host->b = open_branch(&host->b, branch, WEFT_IF_THEN);
  return true;
}

void cascade_end(Cascade *c) {
  assert(c->is_complete);
  c->host->b = c->after;
  c->host->is_unlikely = c->was_unlikely;
}
