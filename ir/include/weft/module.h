// The builtin dialect, which every context has.
#ifndef WEFT_MODULE_H
#define WEFT_MODULE_H

#include <weft/builder.h>

WEFT_BEGIN_DECLS

extern const WeftDialectDef weft_builtin_dialect;
extern const WeftOpDef weft_builtin_module_op, weft_builtin_unrealized_conversion_cast_op;

// An empty module, with its block, that is in no block itself.
WeftOp *weft_module_create(WeftContext *ctx, WeftLoc loc);

static inline WeftBlock *weft_module_body(const WeftOp *module) { return weft_op_body(module, 0); }

WEFT_END_DECLS

#endif
