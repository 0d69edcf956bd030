// The build writes dialects.inc, with a line for each header in include/weft/dialect.
#include <weft/dialects.h>

#define DIALECT(name) extern const WeftDialectDef weft_##name##_dialect;
#include "dialects.inc"
#undef DIALECT

WeftStatus weft_register_dialects(WeftContext *ctx) {
#define DIALECT(name) WEFT_TRY(weft_context_register_dialect(ctx, &weft_##name##_dialect));
#include "dialects.inc" // NOLINT(readability-duplicate-include)
  return WEFT_OK;
}
