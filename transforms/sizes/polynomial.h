// The representation behind <weft/sizes.h>.
#ifndef WEFT_SIZES_POLYNOMIAL_H
#define WEFT_SIZES_POLYNOMIAL_H

#include <weft/sizes.h>

// What would pass these limits becomes an unknown of its own, so every operation takes bounded
// time.
enum { MAX_DEGREE = 8, MAX_TERMS = 16, MAX_DEPTH = 12 };

typedef enum {
  // Leaves
  UNKNOWN_INDEX,
  UNKNOWN_DIM,
  UNKNOWN_STRIDE,
  UNKNOWN_RANKS, // of a process group
  // Functions of two sizes that are no polynomials, or too large ones
  UNKNOWN_FLOOR_DIV,
  UNKNOWN_MIN,
  UNKNOWN_MAX,
  UNKNOWN_SUM,
  UNKNOWN_PRODUCT,
} UnknownKind;

#define UNBOUNDED INT64_MIN

typedef struct {
  UnknownKind kind;
  uint32_t id; // orders the factors of a term
  // A leaf is what its source says, over a divisor that is known to divide that.
  WeftValue *value;
  size_t axis;
  const WeftAttr *group;
  int64_t divisor;
  int64_t least, typical;
  bool is_hinted;         // `typical` is no guess
  const WeftSize *equals; // learned; the leaf then appears in no current size

  const WeftSize *left, *right;
} Unknown;

typedef struct {
  int64_t coefficient;
  uint32_t degree;
  Unknown *factors[MAX_DEGREE];
} Term;

// Terms descend by degree and then by their factors, so a constant comes last. Zero has none.
struct WeftSize {
  const Term *items;
  size_t count;
  uint32_t depth;          // of nested unknowns
  uint32_t epoch;          // when `current` was found
  const WeftSize *current; // with what has been learned put in
  WeftValue *built;        // the last value that was built for it
};

struct WeftSizes {
  WeftArena *arena;
  WeftOp *function;
  WeftTable polynomials, functions;
  uint32_t unknown_count;
  uint32_t epoch;                  // counts what has been learned
  WeftMap slots;                   // by value
  WeftMap ranks;                   // by group
  WEFT_ARRAY(WeftValue *) pending; // whose slots are being worked out
};

static inline bool unknown_is_leaf(const Unknown *unknown) {
  return unknown->kind <= UNKNOWN_RANKS;
}

// polynomial.c
const WeftSize *size_of_term(WeftSizes *sizes, const Term *term);
const WeftSize *size_of_unknown(WeftSizes *sizes, Unknown *unknown);
const WeftSize *size_new_leaf(WeftSizes *sizes, Unknown leaf);
// The unknown that `size` is, or NULL.
Unknown *size_as_unknown(const WeftSize *size);
// All terms but one.
const WeftSize *size_without_term(WeftSizes *sizes, const WeftSize *size, const Term *term);
const WeftSize *size_current(WeftSizes *sizes, const WeftSize *size);
// Whether `test` holds for each leaf of the size, nested ones too.
bool size_all_leaves(const WeftSize *size, bool (*test)(const Unknown *leaf, void *state),
                     void *state);

// values.c. A value's slots are its one number if it is an index; else its sizes, then any strides.
WeftSizes *sizes_create_empty(WeftArena *arena, WeftOp *function);
size_t size_slot_count(const WeftValue *value);
const WeftSize *size_of_slot(WeftSizes *sizes, WeftValue *value, size_t slot);
// The number of ranks in the group that `op` names.
const WeftSize *size_of_group(WeftSizes *sizes, const WeftOp *op);

// facts.c. A fact is learned only if it holds wherever the leaf that it is about is put to work:
// that leaf must be defined in `block`, and by `since` or later; NULL means any time.
typedef struct {
  const WeftBlock *block;
  const WeftOp *since;
} FactScope;

void sizes_learn_zero(WeftSizes *sizes, const WeftSize *size, FactScope scope);
void sizes_learn_not_negative(WeftSizes *sizes, const WeftSize *size, FactScope scope);
// Finds the sizes that a branch or a loop keeps, once the ops inside it have been studied.
void sizes_learn_flows(WeftSizes *sizes, WeftOp *op);

// What a cf.assert says of two indices: `size` is zero, or else not negative.
typedef struct {
  const WeftSize *size;
  bool is_zero;
} Claim;

// `size` is NULL if the op is no such assertion.
Claim size_claim(WeftSizes *sizes, const WeftOp *op);

// build.c. Whether `value` can be used before `before` (NULL is the end) in `block`.
bool size_value_precedes(const WeftValue *value, const WeftBlock *block, const WeftOp *before);

#endif
