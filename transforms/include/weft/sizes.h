// Symbolic sizes: what is known of a function's dimensions, strides and `index` values.
//
// A size is a polynomial over unknowns, such as the dimensions of arguments. Sizes are interned, so
// two are provably equal exactly when their pointers are. The analysis sees through size
// arithmetic, the tensor dialects, kernel.fused, and branches and loops that keep a size, and it
// learns from the assertions that --resolve-sizes leaves. A failed proof says nothing.
#ifndef WEFT_SIZES_H
#define WEFT_SIZES_H

#include <weft/mixed.h>

WEFT_BEGIN_DECLS

typedef struct WeftSizes WeftSizes;
typedef struct WeftSize WeftSize;

// Analyses the ops nested in `function`. The result and its sizes live in `arena`. It also answers
// for values that are created later, and stays valid while the values behind its unknowns exist.
WeftSizes *weft_sizes_create(WeftArena *arena, WeftOp *function);

const WeftSize *weft_size_constant(WeftSizes *sizes, int64_t value);
// Any `index` value.
const WeftSize *weft_size_of_index(WeftSizes *sizes, WeftValue *index);
// Of a tensor, a memref or a future.
const WeftSize *weft_size_of_dim(WeftSizes *sizes, WeftValue *shaped, size_t axis);
const WeftSize *weft_size_of_elements(WeftSizes *sizes, WeftValue *shaped);
const WeftSize *weft_size_of_stride(WeftSizes *sizes, WeftValue *memref, size_t axis);
const WeftSize *weft_size_of_mixed(WeftSizes *sizes, WeftMixed entry);

const WeftSize *weft_size_add(WeftSizes *sizes, const WeftSize *a, const WeftSize *b);
const WeftSize *weft_size_sub(WeftSizes *sizes, const WeftSize *a, const WeftSize *b);
const WeftSize *weft_size_mul(WeftSizes *sizes, const WeftSize *a, const WeftSize *b);
const WeftSize *weft_size_scale(WeftSizes *sizes, const WeftSize *a, int64_t factor);
const WeftSize *weft_size_offset(WeftSizes *sizes, const WeftSize *a, int64_t amount);
const WeftSize *weft_size_min(WeftSizes *sizes, const WeftSize *a, const WeftSize *b);
const WeftSize *weft_size_max(WeftSizes *sizes, const WeftSize *a, const WeftSize *b);
// The divisor must be positive.
const WeftSize *weft_size_floor_div(WeftSizes *sizes, const WeftSize *a, const WeftSize *b);
const WeftSize *weft_size_ceil_div(WeftSizes *sizes, const WeftSize *a, const WeftSize *b);
// The polynomial q with q * b == a, or NULL if there is none.
const WeftSize *weft_size_exact_div(WeftSizes *sizes, const WeftSize *a, const WeftSize *b);

// `value` may be NULL.
bool weft_size_is_constant(const WeftSize *size, int64_t *value);
bool weft_size_is(const WeftSize *size, int64_t value);
bool weft_size_proves_le(WeftSizes *sizes, const WeftSize *a, const WeftSize *b);
// The largest number that is known to divide it; 0 for the size 0.
int64_t weft_size_multiple(const WeftSize *size);
// A likely value, from `weft.size_hint` attributes or else a guess. For heuristics only.
int64_t weft_size_typical(const WeftSize *size);
// Whether that value involves no guess.
bool weft_size_is_hinted(const WeftSize *size);
// For messages and tests: "2*s0*s1 + 8".
const char *weft_size_text(WeftSizes *sizes, const WeftSize *size);

// Whether the values behind the size's unknowns are all defined before `op`.
bool weft_size_is_available(const WeftSize *size, const WeftOp *op);
// An `index` with that value at the builder's position, where the size must be available. Values
// that were built before are used again where they dominate.
WeftValue *weft_size_build(WeftSizes *sizes, WeftBuilder *builder, const WeftSize *size);
// The same as an entry of a mixed list, which needs no op for a constant.
WeftMixed weft_size_build_mixed(WeftSizes *sizes, WeftBuilder *builder, const WeftSize *size);

WEFT_END_DECLS

#endif
