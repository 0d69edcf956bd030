// The two halves of weft_scalar_evaluate.
#ifndef WEFT_SCALAR_EVALUATE_H
#define WEFT_SCALAR_EVALUATE_H

#include <weft/scalar.h>

// Ops among integers, whose results need not be truncated yet.
bool evaluate_integers(const WeftScalarOp *op, const WeftBits *operands, WeftBits *results);
// Ops that take or give a float.
bool evaluate_floats(const WeftScalarOp *op, const WeftBits *operands, WeftBits *results);

// Bits 128 to 255 of the product.
WeftBits product_high_half(WeftBits a, WeftBits b);

// addf, subf, mulf, divf or remf, correctly rounded, for formats that a double cannot carry.
WeftBits exact_arithmetic(WeftScalarCode code, WeftFloatFormat format, WeftBits a, WeftBits b);

#endif
