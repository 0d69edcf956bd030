#include "core/context.h"

#include <weft/plugin.h>

#include <dlfcn.h>

WeftStatus weft_context_register_plugin(WeftContext *ctx, const WeftPlugin *plugin) {
  if (plugin->abi != WEFT_PLUGIN_ABI)
    return weft_error(ctx, weft_loc_unknown(),
                      "the plugin was built for ABI %u of weft, but this is ABI %d: rebuild it",
                      plugin->abi, WEFT_PLUGIN_ABI);
  for (size_t i = 0; plugin->dialects && plugin->dialects[i]; i++)
    WEFT_TRY(weft_context_register_dialect(ctx, plugin->dialects[i]));
  for (size_t i = 0; plugin->passes && plugin->passes[i]; i++)
    WEFT_TRY(weft_context_register_pass(ctx, plugin->passes[i]));
  return plugin->setup ? plugin->setup(ctx) : WEFT_OK;
}

WeftStatus weft_context_load_plugin(WeftContext *ctx, const char *path) {
  // Given a bare name, dlopen would search the system's folders, and not the current one.
  const char *file =
      strchr(path, '/') ? path : weft_arena_printf(weft_context_arena(ctx), "./%s", path);
  WEFT_RESERVE(&ctx->registry.libraries, ctx->registry.libraries.count + 1);
  void *library = dlopen(file, RTLD_NOW);
  if (!library) return weft_error(ctx, weft_loc_unknown(), "cannot load the plugin: %s", dlerror());
  bool is_new = true;
  WEFT_FOR_EACH (loaded, ctx->registry.libraries) is_new &= *loaded != library;
  WEFT_PUSH(&ctx->registry.libraries, library);
  const WeftPlugin *plugin = dlsym(library, "weft_plugin");
  if (!plugin)
    return weft_error(ctx, weft_loc_unknown(),
                      "'%s' is no weft plugin: it does not use WEFT_PLUGIN", path);
  return is_new ? weft_context_register_plugin(ctx, plugin) : WEFT_OK;
}
