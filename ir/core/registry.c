// The dialects that a context knows, and their ops, types and attributes.
#include "core/context.h"
#include "core/rules.h"

#include <weft/format.h>

const WeftOpDef weft_unregistered_op = {
    .name = "unregistered",
    .operands = {{.name = "operands", .flags = WEFT_VARIADIC}},
    .attrs = {{.name = "properties", .flags = WEFT_OPTIONAL}},
    .results = {{.name = "results", .flags = WEFT_VARIADIC}},
    .regions = {{.name = "regions", .flags = WEFT_VARIADIC | WEFT_OPTIONAL}},
    .successors = {{.name = "successors", .flags = WEFT_VARIADIC}},
};

static WeftStatus refuse(WeftContext *ctx, const char *name, const char *problem) {
  return weft_error(ctx, weft_loc_unknown(), "bad table for '%s': %s", name, problem);
}

static WeftStatus claim_name(WeftContext *ctx, const WeftDialectDef *dialect, WeftStringMap *names,
                             const char *name) {
  WEFT_TRY(check_table_name(ctx, dialect, name));
  return weft_string_map_get(names, weft_string(name)) ? refuse(ctx, name, ".name is taken")
                                                       : WEFT_OK;
}

static WeftStatus check_syntax(WeftContext *ctx, const char *name, bool format, bool parse,
                               bool print) {
  if (parse != print) return refuse(ctx, name, ".parse and .print must come together");
  return parse && format ? refuse(ctx, name, ".format cannot come with .parse and .print")
                         : WEFT_OK;
}

static void publish(WeftContext *ctx, WeftStringMap *names, const char *name, const void *named,
                    const void *table, const void *digest) {
  *weft_string_map_slot(names, weft_string(name)) = (void *)named;
  weft_map_put(&ctx->registry.by_table, table, digest);
}

static WeftStatus register_type(WeftContext *ctx, const WeftDialectDef *dialect,
                                const WeftTypeDef *def) {
  WEFT_TRY(claim_name(ctx, dialect, &ctx->registry.types, def->name));
  WEFT_TRY(check_syntax(ctx, def->name, def->format, def->parse, def->print));
  const WeftFormat *format = def->parse ? NULL : weft_format_compile_type(ctx, def);
  if (!def->parse && !format) return WEFT_FAILED;
  publish(ctx, &ctx->registry.types, def->name, def, def, format);
  return WEFT_OK;
}

static WeftStatus register_attr(WeftContext *ctx, const WeftDialectDef *dialect,
                                const WeftAttrDef *def) {
  WEFT_TRY(claim_name(ctx, dialect, &ctx->registry.attrs, def->name));
  WEFT_TRY(check_syntax(ctx, def->name, def->format, def->parse, def->print));
  const WeftFormat *format = def->parse ? NULL : weft_format_compile_attr(ctx, def);
  if (!def->parse && !format) return WEFT_FAILED;
  publish(ctx, &ctx->registry.attrs, def->name, def, def, format);
  return WEFT_OK;
}

static WeftStatus register_op(WeftContext *ctx, const WeftDialectDef *dialect,
                              const WeftOpDef *def) {
  WEFT_TRY(claim_name(ctx, dialect, &ctx->registry.ops, def->name));
  const WeftOpInfo *info = digest_op_table(ctx, dialect, def);
  if (!info) return WEFT_FAILED;
  publish(ctx, &ctx->registry.ops, def->name, info, def, info);
  return WEFT_OK;
}

typedef struct {
  WeftContext *ctx;
  const WeftDialectDef *dialect;
} Registration;

static WeftStatus register_contents(void *data) {
  WeftContext *ctx = ((Registration *)data)->ctx;
  const WeftDialectDef *dialect = ((Registration *)data)->dialect;
  // Listed first, so that dialects can need each other and defaults can use its attributes.
  WEFT_PUSH(&ctx->registry.dialects, dialect);
  for (size_t i = 0; dialect->types && dialect->types[i]; i++)
    WEFT_TRY(register_type(ctx, dialect, dialect->types[i]));
  for (size_t i = 0; dialect->attrs && dialect->attrs[i]; i++)
    WEFT_TRY(register_attr(ctx, dialect, dialect->attrs[i]));
  for (size_t i = 0; dialect->needs && dialect->needs[i]; i++)
    WEFT_TRY(weft_context_register_dialect(ctx, dialect->needs[i]));
  for (size_t i = 0; dialect->ops && dialect->ops[i]; i++)
    WEFT_TRY(register_op(ctx, dialect, dialect->ops[i]));
  return WEFT_OK;
}

static void withdraw(Registry *registry, WeftStringMap *names, const char *name,
                     const void *table) {
  if (!weft_map_has(&registry->by_table, table)) return;
  *weft_string_map_slot(names, weft_string(name)) = NULL;
  weft_map_remove(&registry->by_table, table);
}

static bool is_own_name(const WeftDialectDef *dialect, const char *name) {
  size_t prefix = strlen(dialect->name);
  return name && !strncmp(name, dialect->name, prefix) && name[prefix] == '.';
}

// Leaves nothing of a dialect that was refused halfway.
static void withdraw_dialect(Registry *registry, const WeftDialectDef *dialect) {
  for (const WeftTypeDef *const *type = dialect->types; type && *type; type++)
    if (is_own_name(dialect, (*type)->name))
      withdraw(registry, &registry->types, (*type)->name, *type);
  for (const WeftAttrDef *const *attr = dialect->attrs; attr && *attr; attr++)
    if (is_own_name(dialect, (*attr)->name))
      withdraw(registry, &registry->attrs, (*attr)->name, *attr);
  for (const WeftOpDef *const *op = dialect->ops; op && *op; op++)
    if (is_own_name(dialect, (*op)->name)) withdraw(registry, &registry->ops, (*op)->name, *op);
  size_t kept = 0;
  WEFT_FOR_EACH (other, registry->dialects)
    if (*other != dialect) registry->dialects.items[kept++] = *other;
  registry->dialects.count = kept;
}

WeftStatus weft_context_register_dialect(WeftContext *ctx, const WeftDialectDef *dialect) {
  const char *name = dialect->name ? dialect->name : "";
  if (!*name || strchr(name, '.')) return refuse(ctx, name, ".name must be a word without dots");
  const WeftDialectDef *known = weft_context_find_dialect(ctx, weft_string(name));
  if (known) return known == dialect ? WEFT_OK : refuse(ctx, name, ".name is taken");
  if (weft_context_guard(ctx, register_contents, &(Registration){ctx, dialect}) == WEFT_OK)
    return WEFT_OK;
  withdraw_dialect(&ctx->registry, dialect);
  return WEFT_FAILED;
}

WeftDialects weft_context_dialects(WeftContext *ctx) {
  return (WeftDialects){ctx->registry.dialects.items, ctx->registry.dialects.count};
}

const WeftDialectDef *weft_context_find_dialect(WeftContext *ctx, WeftString name) {
  WEFT_FOR_EACH (dialect, ctx->registry.dialects)
    if (weft_string_is(name, (*dialect)->name)) return *dialect;
  return NULL;
}

const WeftOpInfo *weft_context_op_info(WeftContext *ctx, const WeftOpDef *def) {
  return weft_map_get(&ctx->registry.by_table, def);
}

const WeftOpInfo *weft_context_find_op(WeftContext *ctx, WeftString name) {
  return weft_string_map_get(&ctx->registry.ops, name);
}

typedef struct {
  const WeftAttr *name;
  WeftOpInfo *info;
} Unregistered;

static void find_or_add_unregistered(void *data) {
  Unregistered *op = data;
  WeftContext *ctx = op->name->context;
  WeftMap *known = &ctx->registry.unregistered_ops;
  if ((op->info = weft_map_get(known, op->name))) return;
  op->info = digest_op_table(ctx, NULL, &weft_unregistered_op);
  op->info->name = op->name->string;
  known->arena = weft_context_arena(ctx);
  weft_map_put(known, op->name, op->info);
}

const WeftOpInfo *weft_context_unregistered_op(WeftContext *ctx, WeftString name) {
  Unregistered op = {weft_attr_string(ctx, name)};
  context_run_locked(ctx, &ctx->registry.lock, find_or_add_unregistered, &op);
  return op.info;
}

bool weft_context_has_created(WeftContext *ctx, const WeftOpDef *def) {
  const WeftOpInfo *info = weft_context_op_info(ctx, def);
  return info && __atomic_load_n(&info->rules->was_created, __ATOMIC_RELAXED);
}

const WeftTypeDef *weft_context_find_type(WeftContext *ctx, WeftString name) {
  return weft_string_map_get(&ctx->registry.types, name);
}

const WeftAttrDef *weft_context_find_attr(WeftContext *ctx, WeftString name) {
  return weft_string_map_get(&ctx->registry.attrs, name);
}

const WeftFormat *weft_context_type_format(WeftContext *ctx, const WeftTypeDef *def) {
  return weft_map_get(&ctx->registry.by_table, def);
}

const WeftFormat *weft_context_attr_format(WeftContext *ctx, const WeftAttrDef *def) {
  return weft_map_get(&ctx->registry.by_table, def);
}

const char *weft_context_suggest_op(WeftContext *ctx, WeftString name) {
  WeftSuggestion suggestion = {name};
  WEFT_FOR_EACH (dialect, ctx->registry.dialects)
    for (const WeftOpDef *const *op = (*dialect)->ops; op && *op; op++)
      weft_suggestion_offer(&suggestion, (*op)->name);
  return weft_suggestion_text(&suggestion, weft_context_arena(ctx));
}

WeftStatus weft_context_attach(WeftContext *ctx, const WeftOpDef *op,
                               const WeftInterface *interface, const void *methods) {
  const WeftOpInfo *info = weft_context_op_info(ctx, op);
  if (info) return add_op_interface(info, (WeftImplementation){interface, methods});
  return weft_error(ctx, weft_loc_unknown(), "cannot attach '%s' to '%s', which is not registered",
                    interface->name, op->name);
}

const void *weft_op_interface(const WeftOp *op, const WeftInterface *interface) {
  WEFT_FOR_EACH (it, op->info->rules->interfaces)
    if (it->interface == interface) return it->methods ? it->methods : interface;
  return NULL;
}
