// A dialect and passes that let lit tests reach parts of the core that nothing else shows plainly.
#ifndef WEFT_TEST_TESTING_H
#define WEFT_TEST_TESTING_H

#include <weft/ir.h>

extern const WeftDialectDef test_dialect;
extern const WeftOpDef test_pure_op, test_flip_op;

typedef struct CostMethods {
  int cost;
} CostMethods;

extern const WeftInterface cost_interface;

#endif
