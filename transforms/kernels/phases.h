// The sweeps over a row that a nest needs: one for each reduction that depends on another, and all
// stores in the last, so that an output may take the place of an input.
#ifndef WEFT_KERNELS_PHASES_H
#define WEFT_KERNELS_PHASES_H

#include "job.h"

typedef struct {
  int kind;                    // or REDUCE_SOFTMAX
  const Expr *term, *position; // the latter only for argmax and argmin
  const Expr *result;          // the EXPR_REDUCED
  const Expr *sum;             // of a softmax, whose `result` is the maximum
  int sweep;
} Accumulation;

typedef struct {
  const Nest *nest;
  int count;
  WEFT_ARRAY(Accumulation) accumulations; // but not by-products
  int *ready;                             // by id: the first sweep in which the value is known
} Phases;

// If `is_online`, each pair of max(x) and sum(exp(x - max(x))) becomes one accumulation.
Phases phases_find(const Nest *nest, bool is_online);
// All that a sweep needs, operands first.
Exprs phases_exprs(const Phases *phases, int sweep);
// The loads that a sweep needs and that wait for no reduction, in the order of their ids.
Exprs phases_loads(const Phases *phases, int sweep);

#endif
