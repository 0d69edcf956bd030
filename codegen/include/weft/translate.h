// Shows what a module compiles to, without a device.
#ifndef WEFT_TRANSLATE_H
#define WEFT_TRANSLATE_H

#include <weft/compiler.h>

WEFT_BEGIN_DECLS

typedef enum WeftTranslation {
  WEFT_TO_LLVM_IR,  // of all kernels, before LLVM's passes
  WEFT_TO_ASSEMBLY, // of all kernels: PTX, or the host's
  WEFT_TO_PLAN,     // the steps that the runtime would take
} WeftTranslation;

typedef struct WeftTranslateOptions {
  WeftTranslation output;
  const char *target; // "cpu", or a GPU such as "sm_90"
  WeftPipelineOptions pipeline;
} WeftTranslateOptions;

// Verifies a builtin.module and lowers it in place, from whichever stage it is at. One that holds
// no function may hold just kernels. The text lives as long as the context, which gets any errors.
WeftStatus weft_translate(WeftOp *module, const WeftTranslateOptions *options, WeftString *text);

WEFT_END_DECLS

#endif
