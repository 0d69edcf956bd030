// What ops demand of the memory of their tensor operands and results, and what they allow.
#ifndef WEFT_PLACEMENT_CONTRACTS_H
#define WEFT_PLACEMENT_CONTRACTS_H

#include "analysis/layout.h"

// Each implies those before it.
typedef enum { FORM_ANY, FORM_MATRIX, FORM_ROW_MAJOR } Form;

Form contract_operand_form(const WeftUse *use);
Form contract_result_form(const WeftValue *result);
// The same elements, with strides that the form accepts; NULL if there are none.
const Layout *form_fit(const Geometry *g, Form form, const Layout *layout);

// The strides that a result of nd.to_memref, nd.clone or hop.auto_functionalized_v2 must have, or
// NULL for any other.
const Layout *contract_exact_layout(const Geometry *g, WeftValue *result);
// Whether the op itself brings the memory of this result, as a custom op does.
bool contract_is_given(const WeftValue *result);
// Whether it is a constant that repeats one element, and so is computed rather than stored.
bool contract_is_splat(const WeftValue *result);

// The operand whose value the result's memory must hold when the op starts, or NULL.
WeftUse *contract_updated_operand(const WeftValue *result);
// The part of an updated result, laid out as `whole`, that the op may change.
const Layout *contract_written_part(const Geometry *g, WeftValue *result, const Layout *whole);
// Whether the result may be stored exactly where the operand is read from. Their shapes may differ
// by a reshape.
bool contract_may_overwrite(const WeftUse *use, const WeftValue *result);

// The nd.update that makes the op's only result from an operand: the op, or one in its kernel.
// NULL if there is none.
WeftOp *contract_insertion(WeftOp *op);

#endif
