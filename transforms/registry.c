// The build writes passes.inc, with a line for each file in passes/.
#include <weft/dialects.h>
#include <weft/registry.h>

#define PASS(name) extern const WeftPassDef weft_##name##_pass;
#include "passes.inc"
#undef PASS

WeftStatus weft_register_all(WeftContext *ctx) {
#define PASS(name) WEFT_TRY(weft_context_register_pass(ctx, &weft_##name##_pass));
#include "passes.inc" // NOLINT(readability-duplicate-include)
  return weft_register_dialects(ctx);
}
