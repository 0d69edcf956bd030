#include "text/preamble.h"

#include "core/context.h"

void preamble_attach(const WeftOp *module, const Preamble *preamble) {
  if (!preamble->aliases.count && !preamble->resources.count && !preamble->entries.count) return;
  WeftContext *ctx = weft_op_context(module);
  WeftArena *arena = ctx->preambles.arena = weft_context_arena(ctx);
  weft_map_put(&ctx->preambles, module, weft_arena_copy(arena, preamble, sizeof *preamble));
}

const Preamble *preamble_of(const WeftOp *op) {
  static const Preamble empty;
  const Preamble *preamble = weft_map_get(&weft_op_context(op)->preambles, op);
  return preamble ? preamble : &empty;
}
