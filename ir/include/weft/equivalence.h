// Comparing ops by what they compute. Their locations and their own order edges do not count.
#ifndef WEFT_EQUIVALENCE_H
#define WEFT_EQUIVALENCE_H

#include <weft/builder.h>

WEFT_BEGIN_DECLS

// Whether they have the same name, attributes, operands and result types, and equivalent regions.
bool weft_ops_equivalent(const WeftOp *a, const WeftOp *b);
// Whether their regions are copies of each other that capture the same values.
bool weft_op_regions_equivalent(const WeftOp *a, const WeftOp *b);
// Equal for equivalent ops. It depends on addresses, so it differs from run to run.
uint64_t weft_op_hash(const WeftOp *op);

WEFT_END_DECLS

#endif
