// What ops do besides computing their results.
#ifndef WEFT_EFFECTS_H
#define WEFT_EFFECTS_H

#include <weft/op.h>

WEFT_BEGIN_DECLS

// With WEFT_READ, WEFT_WRITE, WEFT_ALLOCATE and WEFT_FREE: the traits WEFT_ORDERED and WEFT_GUARD.
enum { WEFT_EFFECT_ORDERED = 1 << 4, WEFT_EFFECT_GUARD = 1 << 5 };

typedef struct WeftEffect {
  unsigned kinds;
  WeftValue *value; // whose memory; NULL means any, or that the effect is not on memory
} WeftEffect;

struct WeftEffects {
  unsigned kinds;   // all of them together
  WeftArena *arena; // if NULL, no list is kept
  WeftEffect *items;
  size_t count, capacity;
};

// For the `effects` hook of a table.
void weft_effects_add(WeftEffects *effects, unsigned kinds, WeftValue *value);

// With WEFT_RECURSIVE_EFFECTS those of nested ops are included, so a value may be one from inside.
// An op that states none reads and writes any memory, and is ordered.
WeftEffects weft_op_effects(WeftArena *arena, const WeftOp *op);
unsigned weft_op_effect_kinds(const WeftOp *op);

static inline bool weft_op_is_pure(const WeftOp *op) {
  return weft_op_has_trait(op, WEFT_PURE) || !weft_op_effect_kinds(op);
}

// Whether erasing it would change nothing: it is unused, no terminator or symbol, and at most reads
// and allocates.
bool weft_op_is_dead(const WeftOp *op);

WEFT_END_DECLS

#endif
