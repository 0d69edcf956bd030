// Checking and registering the tables of passes.
#include "core/context.h"
#include "pass/pipeline.h"

static const char *find_problem(WeftContext *ctx, const WeftPassDef *pass) {
  const char *name = pass->name;
  if (!name || !*name || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-")])
    return ".name must be made of lower-case letters, digits and dashes";
  if (weft_context_find_pass(ctx, weft_string(name))) return ".name is taken";
  if (!pass->run) return ".run is missing";
  if (pass->anchor && !(pass->anchor->traits & WEFT_ISOLATED))
    return ".anchor must be an isolated op";
  for (size_t i = 0; i < options_count(pass); i++) {
    for (size_t earlier = 0; earlier < i; earlier++)
      if (!strcmp(pass->options[earlier].name, pass->options[i].name))
        return weft_arena_printf(weft_context_arena(ctx), ".options[%zu].name is taken", i);
    size_t size = option_size(pass->options[i].kind);
    if (!size)
      return weft_arena_printf(weft_context_arena(ctx), ".options[%zu].kind is missing", i);
    if (pass->options[i].offset + size > pass->options_size)
      return weft_arena_printf(weft_context_arena(ctx),
                               ".options[%zu].offset lies beyond .options_size", i);
  }
  return NULL;
}

WeftStatus weft_context_register_pass(WeftContext *ctx, const WeftPassDef *pass) {
  WEFT_FOR_EACH (known, ctx->registry.passes)
    if (*known == pass) return WEFT_OK;
  const char *problem = find_problem(ctx, pass);
  if (problem)
    return weft_error(ctx, weft_loc_unknown(), "bad table for '%s': %s",
                      pass->name ? pass->name : "", problem);
  WEFT_PUSH(&ctx->registry.passes, pass);
  return WEFT_OK;
}

WeftPassDefs weft_context_passes(WeftContext *ctx) {
  return (WeftPassDefs){ctx->registry.passes.items, ctx->registry.passes.count};
}

const WeftPassDef *weft_context_find_pass(WeftContext *ctx, WeftString name) {
  WEFT_FOR_EACH (pass, ctx->registry.passes)
    if (weft_string_is(name, (*pass)->name)) return *pass;
  return NULL;
}
