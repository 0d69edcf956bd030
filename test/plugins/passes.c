#include "testing.h"

#include <weft/dialect/arith.h>
#include <weft/dialect/cf.h>
#include <weft/dialect/func.h>
#include <weft/dialect/nd.h>

#include <stdlib.h>

// Ops are known to tests by their attribute `id`.
static const char *id_of(const WeftOp *op) {
  const WeftAttr *id = weft_op_find_attr(op, "id");
  return id ? id->string.data : weft_op_name(op);
}

static const void *view_root(WEFT_UNUSED void *user, WeftValue *value) {
  return weft_nd_view_root(value);
}

static void print_dependences(const WeftDependenceGraph *graph, const WeftDependenceNode *node) {
  static const char *const reasons[] = {"data", "edge", "memory", "order", "guard"};
  fprintf(stderr, "%s <-", id_of(node->op));
  for (uint32_t earlier = 0; earlier < graph->count; earlier++) {
    WEFT_FOR_EACH (it, node->predecessors)
      for (size_t i = 0; it->node == earlier && i < WEFT_COUNT(reasons); i++)
        if (it->reasons >> i & 1)
          fprintf(stderr, " %s:%s", id_of(graph->items[earlier].op), reasons[i]);
  }
  fputs(";\n", stderr);
}

static WeftStatus show_dependences(WeftPass *pass, const void *distinct) {
  WeftDependenceGraph graph = weft_block_dependences(
      pass->scratch, weft_func_body(pass->op), *(const bool *)distinct ? view_root : NULL, NULL);
  fprintf(stderr, "@%s\n", weft_symbol_name(pass->op));
  WEFT_FOR_EACH (node, graph) print_dependences(&graph, node);
  return WEFT_OK;
}

static const WeftPassDef dependences_pass = {
    .name = "test-dependences",
    .anchor = &weft_func_func_op,
    .options = {{"distinct", WEFT_BOOL, 0,
                 "memrefs that are no views of each other do not overlap"}},
    .options_size = sizeof(bool),
    .run = show_dependences,
};

static void *count_ops(WeftPass *pass, WeftArena *arena) {
  size_t count = weft_op_count_nested(pass->op);
  fprintf(stderr, "counted %zu\n", count);
  return weft_arena_copy(arena, &count, sizeof count);
}

static const WeftAnalysisDef op_count = {"op-count", count_ops};

static WeftStatus use_analysis(WeftPass *pass, WEFT_UNUSED const void *options) {
  fprintf(stderr, "used %zu\n", *(const size_t *)weft_pass_analysis(pass, &op_count));
  return WEFT_OK;
}

static const WeftPassDef analysis_pass = {.name = "test-analysis", .run = use_analysis};

// Does to each op what its attribute `test.do` says.
static WeftStatus misbehave(WeftPass *pass, WEFT_UNUSED const void *options) {
  WEFT_FOR_NESTED_OPS_SAFE (op, pass->op) {
    const WeftAttr *attr = weft_op_find_attr(op, "test.do");
    WeftString action = attr ? attr->string : weft_string("");
    if (weft_string_is(action, "remark")) weft_op_remark(op, "in @%s", weft_symbol_name(pass->op));
    if (weft_string_is(action, "fail")) return weft_op_error(op, "was told to fail");
    if (weft_string_is(action, "crash")) abort();
    if (weft_string_is(action, "exhaust")) weft_arena_alloc(pass->scratch, SIZE_MAX);
    if (weft_string_is(action, "move-first")) weft_op_move(op, op->block, op->block->first);
  }
  return WEFT_OK;
}

static const WeftPassDef misbehave_pass = {
    .name = "test-misbehave", .anchor = &weft_func_func_op, .run = misbehave};

typedef struct {
  bool full, materialize;
} WidenOptions;

static const WeftType *widen_type(const WeftType *type, WEFT_UNUSED void *user) {
  return type == weft_type_int(type->context, 16) ? weft_type_i32(type->context) : type;
}

static WeftLegality opaque_ops_are_legal(const WeftOp *op, WEFT_UNUSED void *user) {
  return weft_op_is(op, &test_pure_op) ? WEFT_LEGAL : WEFT_LEGALITY_UNSTATED;
}

static WeftValue *extend_or_truncate(WeftBuilder *b, WeftValue *value, const WeftType *type,
                                     void *user) {
  if (!((const WidenOptions *)user)->materialize) return NULL;
  return (type->width > value->type->width ? weft_arith_extsi : weft_arith_trunci)(b, value, type);
}

// Makes i32 of i16, in all ops but test.pure.
static WeftStatus widen(WeftPass *pass, const void *options) {
  WidenOptions settings = *(const WidenOptions *)options;
  WeftConversion conversion = {
      .legality = opaque_ops_are_legal,
      .illegal_ops = WEFT_OP_LIST(&test_flip_op),
      .legal_dialects =
          WEFT_DIALECT_LIST(&weft_func_dialect, &weft_arith_dialect, &weft_cf_dialect),
      .full = settings.full,
      .convert_type = widen_type,
      .materialize = extend_or_truncate,
      .rules = (const WeftConversionRule[]){{NULL, weft_convert_structure}, {0}}};
  return weft_convert(pass->op, &conversion, &settings);
}

static const WeftPassDef widen_pass = {
    .name = "test-widen",
    .options = {{"full", WEFT_BOOL, offsetof(WidenOptions, full)},
                {"materialize", WEFT_BOOL, offsetof(WidenOptions, materialize)}},
    .options_size = sizeof(WidenOptions),
    .run = widen,
};

static WeftStatus attach_costs(WeftContext *ctx) {
  static const CostMethods division = {20};
  WEFT_TRY(weft_context_attach(ctx, &weft_arith_divsi_op, &cost_interface, &division));
  return WEFT_OK;
}

WEFT_PLUGIN(.dialects = WEFT_DIALECT_LIST(&test_dialect),
            .passes = WEFT_PASS_LIST(&dependences_pass, &analysis_pass, &misbehave_pass,
                                     &widen_pass),
            .setup = attach_costs);
