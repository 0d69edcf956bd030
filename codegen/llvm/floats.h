// Conversions between float formats, each of which rounds once, to nearest even.
//
// An f16 or bf16 is held as its bits, an i16, and computed with as an f32. That leaves LLVM no way
// to drop a rounding, or to pick an instruction that flushes denormals.
#ifndef WEFT_CODEGEN_FLOATS_H
#define WEFT_CODEGEN_FLOATS_H

#include "llvm/build.h"

#include <weft/floats.h>

// A value of `format` as an f32 or f64.
LLVMValueRef float_widen(const Build *b, LLVMValueRef value, WeftFloatFormat format);
// An f32 or f64 as a value of `format`.
LLVMValueRef float_convert(const Build *b, LLVMValueRef value, WeftFloatFormat format);
LLVMValueRef float_from_int(const Build *b, LLVMValueRef value, bool is_signed,
                            WeftFloatFormat format);

#endif
