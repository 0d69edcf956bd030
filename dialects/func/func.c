// The dialect, its builders and the accessors of functions.
#include <weft/dialect/func.h>
#include <weft/ir.h>

static WeftValue *materialize(WeftBuilder *b, const WeftAttr *value, const WeftType *type) {
  if (type->kind != WEFT_TYPE_FUNCTION || !weft_attr_satisfies(value, &weft_flat_symbol_ref_attr))
    return NULL;
  return WEFT_BUILD_VALUE(b, weft_func_constant_op, .type = type, .attrs = {value});
}

const WeftDialectDef weft_func_dialect = {
    .name = "func",
    .doc = "Functions and calls.",
    .ops = WEFT_OP_LIST(&weft_func_func_op, &weft_func_return_op, &weft_func_call_op,
                        &weft_func_call_indirect_op, &weft_func_constant_op),
    .materialize = materialize,
};

void weft_func_set_type(WeftOp *func, const WeftType *type) {
  weft_op_set_attr(func, WEFT_FUNC_TYPE, weft_attr_type(type));
}

static const WeftAttr *find_in_list(const WeftAttr *dicts, size_t index, const char *name) {
  return dicts ? weft_attr_dict_find(dicts->elements.items[index], weft_string(name)) : NULL;
}

const WeftAttr *weft_func_arg_attr(const WeftOp *func, size_t index, const char *name) {
  return find_in_list(weft_op_attr(func, WEFT_FUNC_ARG_ATTRS), index, name);
}

const WeftAttr *weft_func_result_attr(const WeftOp *func, size_t index, const char *name) {
  return find_in_list(weft_op_attr(func, WEFT_FUNC_RESULT_ATTRS), index, name);
}

void weft_func_set_arg_attr(WeftOp *func, size_t index, const char *name, const WeftAttr *value) {
  WeftContext *ctx = weft_op_context(func);
  WeftArena *scratch = weft_scratch_begin(ctx);
  const WeftAttr *old = weft_op_attr(func, WEFT_FUNC_ARG_ATTRS),
                 *empty = weft_attr_dict(ctx, (WeftNamedAttrs){0});
  size_t count = weft_func_type(func)->function.inputs.count;
  const WeftAttr **dicts = WEFT_NEW_ARRAY(scratch, const WeftAttr *, count);
  bool has_any = false;
  for (size_t i = 0; i < count; i++) {
    dicts[i] = old ? old->elements.items[i] : empty;
    if (i == index) dicts[i] = weft_attr_dict_with(dicts[i], weft_attr_cstring(ctx, name), value);
    has_any |= dicts[i] != empty;
  }
  weft_op_set_attr(func, WEFT_FUNC_ARG_ATTRS,
                   has_any ? weft_attr_array(ctx, (WeftAttrs){dicts, count}) : NULL);
  weft_scratch_end(ctx, scratch);
}

WeftOp *weft_func_find_entry(const WeftOp *module) {
  WeftOp *entry = NULL;
  size_t num_public = 0;
  WEFT_FOR_OPS (op, weft_module_body(module)) {
    if (!weft_op_is(op, &weft_func_func_op) || !weft_func_body(op)) continue;
    if (weft_string_is(weft_symbol_attr(op)->string, "main")) return op;
    if (!weft_symbol_is_public(op)) continue;
    entry = op;
    num_public++;
  }
  if (num_public == 1) return entry;
  weft_error(weft_op_context(module), module->loc,
             "expected a function @main, or just one public function, but found %zu", num_public);
  return NULL;
}

WeftOp *weft_func_func(WeftBuilder *b, const char *name, const WeftType *type) {
  WeftOp *func = WEFT_BUILD(b, weft_func_func_op,
                            .attrs = {[WEFT_FUNC_NAME] = weft_attr_cstring(b->ctx, name),
                                      [WEFT_FUNC_TYPE] = weft_attr_type(type)});
  weft_region_add_block(weft_op_region(func, 0), type->function.inputs);
  return func;
}

WeftOp *weft_func_return(WeftBuilder *b, WeftValues results) {
  return WEFT_BUILD(b, weft_func_return_op, .operands = results);
}

WeftOp *weft_func_call(WeftBuilder *b, const WeftOp *callee, WeftValues arguments) {
  return WEFT_BUILD(b, weft_func_call_op, .operands = arguments,
                    .types = weft_func_type(callee)->function.results,
                    .attrs = {[WEFT_CALL_CALLEE] = weft_attr_symbol_ref(weft_symbol_attr(callee))});
}
