// The arithmetic of sizes.
#include "polynomial.h"

#include <stdlib.h>

static int compare_monomials(const void *left, const void *right) {
  const Term *a = left, *b = right;
  if (a->degree != b->degree) return a->degree > b->degree ? -1 : 1;
  for (uint32_t i = 0; i < a->degree; i++)
    if (a->factors[i] != b->factors[i]) return a->factors[i]->id < b->factors[i]->id ? -1 : 1;
  return 0;
}

static bool same_terms(const void *item, const void *key) {
  const WeftSize *a = item, *b = key;
  if (a->count != b->count) return false;
  for (size_t i = 0; i < a->count; i++)
    if (a->items[i].coefficient != b->items[i].coefficient ||
        compare_monomials(&a->items[i], &b->items[i]))
      return false;
  return true;
}

static uint32_t unknown_depth(const Unknown *unknown) {
  return unknown_is_leaf(unknown) ? 0 : 1 + WEFT_MAX(unknown->left->depth, unknown->right->depth);
}

// The terms are in order, and none is zero.
static const WeftSize *intern(WeftSizes *sizes, const Term *terms, size_t count) {
  WeftSize key = {terms, count};
  uint64_t hash = 0;
  WEFT_FOR_EACH (term, key) {
    hash = weft_hash_mix(hash, (uint64_t)term->coefficient);
    for (uint32_t i = 0; i < term->degree; i++) {
      hash = weft_hash_pointer(hash, term->factors[i]);
      key.depth = WEFT_MAX(key.depth, unknown_depth(term->factors[i]));
    }
  }
  WeftSize *size = weft_table_find(&sizes->polynomials, hash, same_terms, &key);
  if (size) return size;
  key.items = count ? weft_arena_copy(sizes->arena, terms, count * sizeof(Term)) : NULL;
  size = weft_arena_copy(sizes->arena, &key, sizeof key);
  weft_table_insert(&sizes->polynomials, hash, size);
  return size;
}

// Sorts and adds up like terms. Returns NULL if the result is too large.
static const WeftSize *collect(WeftSizes *sizes, Term *terms, size_t count) {
  qsort(terms, count, sizeof(Term), compare_monomials);
  size_t kept = 0;
  for (size_t first = 0, end; first < count; first = end) {
    Term sum = terms[first];
    for (end = first + 1; end < count && !compare_monomials(&sum, &terms[end]); end++)
      if (__builtin_add_overflow(sum.coefficient, terms[end].coefficient, &sum.coefficient))
        return NULL;
    if (sum.coefficient == INT64_MIN) return NULL; // it could not be negated
    if (sum.coefficient) terms[kept++] = sum;
  }
  return kept <= MAX_TERMS ? intern(sizes, terms, kept) : NULL;
}

const WeftSize *weft_size_constant(WeftSizes *sizes, int64_t value) {
  return intern(sizes, &(Term){value}, value != 0);
}

const WeftSize *size_of_term(WeftSizes *sizes, const Term *term) { return intern(sizes, term, 1); }

const WeftSize *size_of_unknown(WeftSizes *sizes, Unknown *unknown) {
  return intern(sizes, &(Term){1, 1, {unknown}}, 1);
}

static Unknown *new_unknown(WeftSizes *sizes, Unknown unknown) {
  unknown.id = sizes->unknown_count++;
  return weft_arena_copy(sizes->arena, &unknown, sizeof unknown);
}

const WeftSize *size_new_leaf(WeftSizes *sizes, Unknown leaf) {
  return size_of_unknown(sizes, new_unknown(sizes, leaf));
}

static bool same_function(const void *item, const void *key) {
  const Unknown *a = item, *b = key;
  return a->kind == b->kind && a->left == b->left && a->right == b->right;
}

static const WeftSize *opaque(WeftSizes *sizes, UnknownKind kind, const WeftSize *a,
                              const WeftSize *b) {
  Unknown key = {.kind = kind, .left = a, .right = b};
  Unknown swapped = {.kind = kind, .left = b, .right = a};
  uint64_t hash = weft_hash_pointer(kind, a) + weft_hash_pointer(kind, b);
  Unknown *unknown = weft_table_find(&sizes->functions, hash, same_function, &key);
  if (!unknown && kind != UNKNOWN_FLOOR_DIV)
    unknown = weft_table_find(&sizes->functions, hash, same_function, &swapped);
  if (!unknown) weft_table_insert(&sizes->functions, hash, unknown = new_unknown(sizes, key));
  return size_of_unknown(sizes, unknown);
}

Unknown *size_as_unknown(const WeftSize *size) {
  bool plain = size->count == 1 && size->items->coefficient == 1 && size->items->degree == 1;
  return plain ? size->items->factors[0] : NULL;
}

bool weft_size_is_constant(const WeftSize *size, int64_t *value) {
  if (size->count && size->items->degree) return false;
  if (value) *value = size->count ? size->items->coefficient : 0;
  return true;
}

bool weft_size_is(const WeftSize *size, int64_t value) {
  int64_t constant;
  return weft_size_is_constant(size, &constant) && constant == value;
}

const WeftSize *weft_size_add(WeftSizes *sizes, const WeftSize *a, const WeftSize *b) {
  if (!a->count || !b->count) return a->count ? a : b;
  Term terms[2 * MAX_TERMS];
  memcpy(terms, a->items, a->count * sizeof(Term));
  memcpy(terms + a->count, b->items, b->count * sizeof(Term));
  const WeftSize *sum = collect(sizes, terms, a->count + b->count);
  return sum ? sum : opaque(sizes, UNKNOWN_SUM, a, b);
}

static bool multiply_terms(const Term *a, const Term *b, Term *product) {
  product->degree = a->degree + b->degree;
  if (product->degree > MAX_DEGREE) return false;
  for (uint32_t i = 0, j = 0; i + j < product->degree;) {
    bool from_a = j == b->degree || (i < a->degree && a->factors[i]->id < b->factors[j]->id);
    product->factors[i + j] = from_a ? a->factors[i] : b->factors[j];
    i += from_a, j += !from_a;
  }
  return !__builtin_mul_overflow(a->coefficient, b->coefficient, &product->coefficient);
}

const WeftSize *weft_size_mul(WeftSizes *sizes, const WeftSize *a, const WeftSize *b) {
  if (weft_size_is(a, 1) || weft_size_is(b, 1)) return weft_size_is(a, 1) ? b : a;
  Term terms[MAX_TERMS * MAX_TERMS];
  size_t count = 0;
  WEFT_FOR_EACH (left, *a)
    WEFT_FOR_EACH (right, *b)
      if (!multiply_terms(left, right, &terms[count++]))
        return opaque(sizes, UNKNOWN_PRODUCT, a, b);
  const WeftSize *product = collect(sizes, terms, count);
  return product ? product : opaque(sizes, UNKNOWN_PRODUCT, a, b);
}

const WeftSize *weft_size_scale(WeftSizes *sizes, const WeftSize *a, int64_t factor) {
  return weft_size_mul(sizes, a, weft_size_constant(sizes, factor));
}

const WeftSize *weft_size_offset(WeftSizes *sizes, const WeftSize *a, int64_t amount) {
  return weft_size_add(sizes, a, weft_size_constant(sizes, amount));
}

const WeftSize *weft_size_sub(WeftSizes *sizes, const WeftSize *a, const WeftSize *b) {
  return weft_size_add(sizes, a, weft_size_scale(sizes, b, -1));
}

const WeftSize *size_without_term(WeftSizes *sizes, const WeftSize *size, const Term *term) {
  Term terms[MAX_TERMS];
  size_t count = 0;
  WEFT_FOR_EACH (other, *size)
    if (other != term) terms[count++] = *other;
  return intern(sizes, terms, count);
}

static bool divide_terms(const Term *a, const Term *b, Term *quotient) {
  uint32_t matched = 0;
  quotient->degree = 0;
  for (uint32_t i = 0; i < a->degree; i++) {
    if (matched < b->degree && a->factors[i] == b->factors[matched])
      matched++;
    else
      quotient->factors[quotient->degree++] = a->factors[i];
  }
  if (matched != b->degree || a->coefficient == INT64_MIN) return false;
  quotient->coefficient = a->coefficient / b->coefficient;
  return a->coefficient % b->coefficient == 0;
}

// Long division, by leading terms.
const WeftSize *weft_size_exact_div(WeftSizes *sizes, const WeftSize *a, const WeftSize *b) {
  Term terms[MAX_TERMS];
  size_t count = 0;
  if (!b->count) return NULL;
  while (a->count) {
    if (count == MAX_TERMS || !divide_terms(a->items, b->items, &terms[count])) return NULL;
    a = weft_size_sub(sizes, a, weft_size_mul(sizes, intern(sizes, &terms[count++], 1), b));
  }
  return collect(sizes, terms, count);
}

static int64_t gcd(int64_t a, int64_t b) { return b ? gcd(b, a % b) : llabs(a); }

int64_t weft_size_multiple(const WeftSize *size) {
  int64_t multiple = 0;
  WEFT_FOR_EACH (term, *size)
    multiple = term->coefficient == INT64_MIN ? 1 : gcd(multiple, term->coefficient);
  return multiple;
}

// (k*q + g*r + c) / k => q + (r + c/g) / (k/g), where g divides k and c lies in [0, k)
static const WeftSize *floor_div_by_constant(WeftSizes *sizes, const WeftSize *a, int64_t k) {
  Term whole[MAX_TERMS], rest[MAX_TERMS];
  size_t whole_count = 0, rest_count = 0;
  int64_t common = k;
  WEFT_FOR_EACH (term, *a) {
    int64_t quotient = term->coefficient / k, remainder = term->coefficient % k;
    if (term->degree && remainder)
      quotient = 0, remainder = term->coefficient, common = gcd(common, remainder);
    else if (remainder < 0)
      quotient--, remainder += k;
    whole[whole_count] = rest[rest_count] = *term;
    whole[whole_count++].coefficient = quotient;
    rest[rest_count++].coefficient = remainder;
  }
  const WeftSize *quotient = collect(sizes, whole, whole_count);
  if (common == k) return quotient;
  for (size_t i = 0; i < rest_count; i++) rest[i].coefficient /= common;
  const WeftSize *divisor = weft_size_constant(sizes, k / common);
  return weft_size_add(sizes, quotient,
                       opaque(sizes, UNKNOWN_FLOOR_DIV, collect(sizes, rest, rest_count), divisor));
}

const WeftSize *weft_size_floor_div(WeftSizes *sizes, const WeftSize *a, const WeftSize *b) {
  int64_t divisor;
  if (weft_size_is_constant(b, &divisor) && divisor > 1)
    return floor_div_by_constant(sizes, a, divisor);
  const WeftSize *exact = weft_size_is(b, 1) ? a : weft_size_exact_div(sizes, a, b);
  return exact ? exact : opaque(sizes, UNKNOWN_FLOOR_DIV, a, b);
}

const WeftSize *weft_size_ceil_div(WeftSizes *sizes, const WeftSize *a, const WeftSize *b) {
  const WeftSize *exact = weft_size_exact_div(sizes, a, b);
  if (exact) return exact;
  return weft_size_floor_div(sizes, weft_size_offset(sizes, weft_size_add(sizes, a, b), -1), b);
}

const WeftSize *weft_size_min(WeftSizes *sizes, const WeftSize *a, const WeftSize *b) {
  if (weft_size_proves_le(sizes, a, b)) return a;
  return weft_size_proves_le(sizes, b, a) ? b : opaque(sizes, UNKNOWN_MIN, a, b);
}

const WeftSize *weft_size_max(WeftSizes *sizes, const WeftSize *a, const WeftSize *b) {
  if (weft_size_proves_le(sizes, a, b)) return b;
  return weft_size_proves_le(sizes, b, a) ? a : opaque(sizes, UNKNOWN_MAX, a, b);
}

static const WeftSize *current_unknown(WeftSizes *sizes, Unknown *unknown) {
  if (unknown_is_leaf(unknown))
    return unknown->equals ? unknown->equals = size_current(sizes, unknown->equals)
                           : size_of_unknown(sizes, unknown);
  const WeftSize *a = size_current(sizes, unknown->left), *b = size_current(sizes, unknown->right);
  switch (unknown->kind) {
  case UNKNOWN_FLOOR_DIV: return weft_size_floor_div(sizes, a, b);
  case UNKNOWN_MIN: return weft_size_min(sizes, a, b);
  case UNKNOWN_MAX: return weft_size_max(sizes, a, b);
  case UNKNOWN_SUM: return weft_size_add(sizes, a, b);
  default: return weft_size_mul(sizes, a, b);
  }
}

const WeftSize *size_current(WeftSizes *sizes, const WeftSize *size) {
  if (size->epoch == sizes->epoch && size->current) return size->current;
  const WeftSize *sum = weft_size_constant(sizes, 0);
  WEFT_FOR_EACH (term, *size) {
    const WeftSize *product = weft_size_constant(sizes, term->coefficient);
    for (uint32_t i = 0; i < term->degree; i++)
      product = weft_size_mul(sizes, product, current_unknown(sizes, term->factors[i]));
    sum = weft_size_add(sizes, sum, product);
  }
  WeftSize *memo = (WeftSize *)size;
  memo->epoch = sizes->epoch;
  return memo->current = sum;
}

bool size_all_leaves(const WeftSize *size, bool (*test)(const Unknown *leaf, void *state),
                     void *state) {
  WEFT_FOR_EACH (term, *size) {
    for (uint32_t i = 0; i < term->degree; i++) {
      const Unknown *unknown = term->factors[i];
      bool holds = unknown_is_leaf(unknown) ? test(unknown, state)
                                            : size_all_leaves(unknown->left, test, state) &&
                                                  size_all_leaves(unknown->right, test, state);
      if (!holds) return false;
    }
  }
  return true;
}
