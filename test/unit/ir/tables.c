// RUN: unit-ir-tables
// A bad table is refused, with the name of the field, and leaves nothing behind.
#include "check.h"

#include <weft/ir.h>

static const WeftOpDef good = {.name = "t.good"};

static bool never_applies(WEFT_UNUSED WeftRewriter *rw, WEFT_UNUSED WeftOp *op) { return false; }

static const struct {
  WeftOpDef def;
  const char *problem;
} bad_ops[] = {
    {{"other.op"}, ".name must be 't.' and a name"},
    {{"t.good"}, ".name is taken"},
    {{"t.op", .operands = {[1] = {"b"}}}, ".operands[0] has no name"},
    {{"t.op", .operands = {{"a"}}, .results = {{"a"}}}, ".results[0] repeats the name 'a'"},
    {{"t.op", .operands = {{"a", .flags = WEFT_OPTIONAL | WEFT_VARIADIC}}},
     "both optional and variadic"},
    {{"t.op", .attrs = {{"a", .flags = WEFT_VARIADIC}}}, ".attrs[0] ('a') has a flag that cannot"},
    {{"t.op", .regions = {{"a", .flags = WEFT_VARIADIC}, {"b"}}}, ".regions[0] ('a') has a flag"},
    {{"t.op", .results = {{"r", .same_as = "x"}}}, ".results[0].same_as is 'x'"},
    {{"t.op", .attrs = {{"a", &weft_i64_attr, .default_value = "1.0"}}},
     ".attrs[0].default_value is not an i64"},
    {{"t.op", .successors = {{"to", "x"}}, .traits = WEFT_TERMINATOR},
     ".successors[0].operands is 'x'"},
    {{"t.op", .successors = {{"to"}}}, ".successors needs the trait WEFT_TERMINATOR"},
    {{"t.op", .flows = {{WEFT_PARENT, WEFT_REGION(0)}}}, ".flows[0] must join"},
    {{"t.op", .operands = {{"m", .effects = WEFT_READ}}, .traits = WEFT_PURE},
     ".traits has WEFT_PURE"},
    {{"t.op", .traits = WEFT_CONSTANT}, ".traits has WEFT_CONSTANT"},
    {{"t.op", .traits = WEFT_COMMUTATIVE}, ".traits has WEFT_COMMUTATIVE"},
    {{"t.op", .traits = WEFT_SYMBOL}, ".traits has WEFT_SYMBOL"},
    {{"t.op", .traits = WEFT_YIELDS_RESULTS}, ".traits has WEFT_YIELDS_RESULTS"},
    {{"t.op", .interfaces = {{&weft_call_interface}}}, ".interfaces: 'call' needs a .callee"},
    {{"t.op", .interfaces = {{&weft_branch_interface}}}, ".interfaces: 'branch' needs the method"},
    {{"t.op", .interfaces = {[1] = {&weft_call_interface}}}, ".interfaces[0] is empty"},
    {{"t.op", .flows = {[1] = {WEFT_PARENT, WEFT_PARENT}}}, ".flows[0] is empty"},
    {{"t.op", .patterns = {[1] = never_applies}}, ".patterns[0] is empty"},
    {{"t.op", .parse = weft_parse_attr_dict}, ".parse and .print must come together"},
    {{"t.op", .format = "$missing attr-dict"}, "missing"},
};

static WeftStatus do_nothing(WEFT_UNUSED WeftPass *pass, WEFT_UNUSED const void *options) {
  return WEFT_OK;
}

static const struct {
  WeftPassDef def;
  const char *problem;
} bad_passes[] = {
    {{"Not_A_Flag", .run = do_nothing}, ".name must be"},
    {{"pass"}, ".run is missing"},
    {{"pass", .anchor = &good, .run = do_nothing}, ".anchor must be an isolated op"},
    {{"pass", .options = {{"n"}}, .run = do_nothing}, ".options[0].kind is missing"},
    {{"pass", .options = {{"n", WEFT_INT}}, .run = do_nothing}, ".options[0].offset lies beyond"},
    {{"pass", .options = {{"n", WEFT_BOOL}, {"n", WEFT_BOOL, 1}}, .options_size = 2,
      .run = do_nothing},
     ".options[1].name is taken"},
};

static void expect_refusal(WeftContext *ctx, WeftStatus status, const char *problem) {
  const char *message = weft_context_take_diagnostics(ctx);
  fprintf(stderr, "wanted \"%s\" in: %s", problem, message);
  CHECK(status == WEFT_FAILED && strstr(message, problem));
}

int main(void) {
  WeftContext *ctx = weft_context_create();
  for (size_t i = 0; i < WEFT_COUNT(bad_ops); i++) {
    WeftDialectDef dialect = {"t", .ops = WEFT_OP_LIST(&good, &bad_ops[i].def)};
    expect_refusal(ctx, weft_context_register_dialect(ctx, &dialect), bad_ops[i].problem);
    CHECK(!weft_context_find_dialect(ctx, weft_string("t")) &&
          !weft_context_find_op(ctx, weft_string("t.good")));
  }
  for (size_t i = 0; i < WEFT_COUNT(bad_passes); i++)
    expect_refusal(ctx, weft_context_register_pass(ctx, &bad_passes[i].def), bad_passes[i].problem);
  expect_refusal(ctx, weft_context_register_plugin(ctx, &(WeftPlugin){WEFT_PLUGIN_ABI + 1}),
                 "rebuild it");
  expect_refusal(ctx, weft_context_attach(ctx, &good, &weft_call_interface, NULL),
                 "not registered");
  weft_context_destroy(ctx);
}
