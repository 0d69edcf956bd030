// Files that show what the compiler did.
#ifndef WEFT_CODEGEN_DUMP_H
#define WEFT_CODEGEN_DUMP_H

#include <weft/op.h>

// Both create the folder if need be, and do nothing if it is NULL.
WeftStatus dump_text(WeftContext *ctx, const char *folder, const char *name, WeftString text);
// Writes NN-STAGE.mlir. The module may be open (<weft/order.h>), and is left as it is.
WeftStatus dump_stage(const WeftOp *module, const char *folder, unsigned number, const char *stage);

#endif
