// Dialects and passes in a shared library that the tools load.
//
//   WEFT_PLUGIN(.dialects = WEFT_DIALECT_LIST(&poly_dialect), .passes = WEFT_PASS_LIST(&lower));
#ifndef WEFT_PLUGIN_H
#define WEFT_PLUGIN_H

#include <weft/pass.h>

WEFT_BEGIN_DECLS

// Changes whenever the layout of a table or of the IR does.
enum { WEFT_PLUGIN_ABI = 1 };

typedef struct WeftPlugin {
  unsigned abi;
  const WeftDialectDef *const *dialects;
  const WeftPassDef *const *passes;
  WeftStatus (*setup)(WeftContext *ctx); // runs last, for instance to attach interfaces
} WeftPlugin;

#define WEFT_PASS_LIST(...) ((const WeftPassDef *const[]){__VA_ARGS__, NULL})
#define WEFT_PLUGIN(...)                                                                           \
  __attribute__((visibility("default")))                                                           \
  const WeftPlugin weft_plugin = {WEFT_PLUGIN_ABI, __VA_ARGS__}

WeftStatus weft_context_register_plugin(WeftContext *ctx, const WeftPlugin *plugin);
// The library stays loaded as long as the context lives.
WeftStatus weft_context_load_plugin(WeftContext *ctx, const char *path);

WEFT_END_DECLS

#endif
