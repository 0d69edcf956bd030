// The ways of making IR smaller. A step need keep neither its meaning nor its validity. None runs
// a pass, since that may be what crashes.
#ifndef WEFT_REDUCE_STEPS_H
#define WEFT_REDUCE_STEPS_H

#include <weft/ir.h>

typedef struct Step {
  // How many changes it can make to an op, and making one of them. Of the changes to an op, the
  // last is made first, so that the others keep their numbers.
  size_t (*count)(const WeftOp *op);
  void (*apply)(WeftRewriter *rw, WeftOp *op, size_t change);
} Step;

// The boldest come first. Ends with {0}.
extern const Step steps[];

#endif
