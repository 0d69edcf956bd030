// RUN: unit-ir-formats
// The format language: what each construct reads and prints, and which formats are refused.
#include "check.h"

#include <weft/ir.h>

static const WeftAttrConstraint color = WEFT_ENUM("a color", "red", "dark green");
static const WeftAttrConstraint styles = WEFT_FLAGS("styles", "bold", "thin");

static const WeftTypeDef pair_type = {
    .name = "t.pair",
    .params = {{"first", &weft_type_attr}, {"size", &weft_i64_attr, .optional = true}},
};

static const WeftAttrDef font_attr = {
    .name = "t.font",
    .params = {{"style", &styles}, {"color", &color, .optional = true}},
    .format = "`<` struct(params) `>`",
};

static const WeftAttrConstraint font = {"a font", .def = &font_attr,
                                        .syntax = &weft_stripped_syntax};

// `* 3`, or nothing
static void parse_times(WeftParser *p, const unsigned *fields) {
  if (weft_parse_optional(p, "*")) weft_parse_attr_field(p, fields[0]);
}

static void print_times(WeftPrinter *p, const WeftOp *op, const unsigned *fields) {
  if (!weft_op_attr(op, fields[0])) return;
  weft_print(p, "* ");
  weft_print_attr_field(p, fields[0]);
}

static const WeftDirective directives[] = {{"Times", parse_times, print_times}, {0}};

// The op under test is `t.op`. It may use %0 : i32 and %1 : f32, which print under those names.
static WeftContext *context_with(WeftOpDef *op, WeftDialectDef *dialect, WeftStatus *status) {
  static const WeftTypeDef *const types[] = {&pair_type, NULL};
  static const WeftAttrDef *const attrs[] = {&font_attr, NULL};
  op->name = "t.op";
  op->directives = directives;
  dialect->name = "t";
  dialect->types = types;
  dialect->attrs = attrs;
  WeftContext *ctx = weft_context_create();
  weft_context_options(ctx)->allow_unregistered = true;
  *status = weft_context_register_dialect(ctx, dialect);
  return ctx;
}

static void check_contains(const char *text, const char *expected) {
  if (!strstr(text, expected)) fprintf(stderr, "expected: %s\nfound: %s\n", expected, text);
  CHECK(strstr(text, expected));
}

// What `text` prints as, or the error that it gets.
static const char *reprint(WeftContext *ctx, const char *text, bool generic) {
  WeftBuffer out = {weft_context_arena(ctx)};
  const char *source = weft_arena_printf(
      out.arena, "%%0 = \"u.i\"() : () -> i32\n%%1 = \"u.f\"() : () -> f32\n%s", text);
  WeftOp *module = weft_parse_module(ctx, weft_string(source), "test", 1);
  if (!module || weft_verify(module) != WEFT_OK) return weft_context_take_diagnostics(ctx);
  CHECK(weft_op_print(module, &(WeftPrintOptions){.generic = generic}, weft_buffer_sink, &out) ==
        WEFT_OK);
  return weft_buffer_string(&out).data;
}

// `custom` prints as it is, and its generic form holds `meaning`; or its error holds `error`.
typedef struct {
  const char *custom, *meaning, *error;
} Case;

static void check_cases(WeftOpDef op, const Case *cases) {
  WeftStatus status;
  WeftDialectDef dialect = {.ops = WEFT_OP_LIST(&op)};
  WeftContext *ctx = context_with(&op, &dialect, &status);
  if (status != WEFT_OK) fputs(weft_context_take_diagnostics(ctx), stderr);
  CHECK(status == WEFT_OK);
  for (const Case *it = cases; it->custom; it++) {
    check_contains(reprint(ctx, it->custom, true), it->error ? it->error : it->meaning);
    const char *line = weft_arena_printf(weft_context_arena(ctx), "  %s\n", it->custom);
    if (!it->error) check_contains(reprint(ctx, it->custom, false), line);
  }
  weft_context_destroy(ctx);
}

#define CASES(...) ((const Case[]){__VA_ARGS__, {0}})

static void test_types_are_inferred(void) {
  check_cases((WeftOpDef){.operands = {{"a"}, {"b", &weft_only_i32}},
                          .results = {{"r", .same_as = "a"}, {"s", &weft_only_index}},
                          .format = "$a `[` $b `]` attr-dict"},
              CASES({"%2:2 = t.op %1[%0]", "(f32, i32) -> (f32, index)"},
                    {"%2:2 = t.op %1[%1]", .error = "%1 has the type i32 here, but f32 before"},
                    {"%2:2 = t.op %3[%0]", .error = "must be defined before the op"}));
  check_cases((WeftOpDef){.operands = {{"a"}, {"b"}},
                          .results = {{"r"}},
                          .traits = WEFT_SAME_TYPES,
                          .format = "operands attr-dict `:` type($r)"},
              CASES({"%2 = t.op %0, %2 {x} : i32", "(%0, %2) {x} : (i32, i32) -> i32"},
                    {"%2 = t.op %0 : i32", .error = "expected 2 values, found 1"}));
}

static void test_variadic_fields(void) {
  check_cases(
      (WeftOpDef){.operands = {{"a", .flags = WEFT_VARIADIC}, {"b", .flags = WEFT_OPTIONAL}},
                  .results = {{"r", .flags = WEFT_VARIADIC}},
                  .format = "`(` $a `)` (`with` $b^)? attr-dict `:` "
                            "functional-type(operands, results)"},
      CASES({"t.op() : () -> ()", "array<i32: 0, 0>"},
            {"%2:2 = t.op(%0, %1) with %0 : (i32, f32, i32) -> (i1, i8)", "array<i32: 2, 1>"},
            {"t.op(%0) : () -> ()", .error = "found 1 operands, but 0 types"}));
}

static void test_optional_groups(void) {
  check_cases(
      (WeftOpDef){.attrs = {{"fast", &weft_unit_attr, WEFT_OPTIONAL},
                            {"n", &weft_i64_attr, .default_value = "1 : i64"},
                            {"name", &weft_symbol_name_attr, WEFT_OPTIONAL}},
                  .format = "(`fast` $fast^) : (`slow`)? (`n` `=` $n^)? "
                            "(`anonymous`) : ($name^)? attr-dict-with-keyword"},
      CASES({"t.op slow anonymous", "<{n = 1 : i64}>"},
            {"t.op fast n = -2 @f attributes {x}", "<{fast, n = -2 : i64, name = \"f\"}> {x}"},
            {"t.op slow n = 2 anonymous attributes {n = 3}", .error = "'n' is given twice"},
            {"t.op quick", .error = "expected 'slow', found 'quick'"}));
}

static void test_prop_dict(void) {
  check_cases((WeftOpDef){.attrs = {{"a", &weft_i64_attr},
                                    {"b", &weft_i64_attr, .default_value = "1 : i64"}},
                          .format = "$a prop-dict attr-dict"},
              CASES({"t.op 3", "<{a = 3 : i64, b = 1 : i64}>"},
                    {"t.op 3 <{b = 2 : i64}> {c}", "<{a = 3 : i64, b = 2 : i64}> {c}"},
                    {"t.op 3 <{a = 4}>", .error = "'a' is given twice"}));
}

static void test_clauses_and_directives(void) {
  check_cases((WeftOpDef){.operands = {{"a", .flags = WEFT_OPTIONAL}},
                          .attrs = {{"now", &weft_unit_attr, WEFT_OPTIONAL},
                                    {"n", &weft_i32_attr, WEFT_OPTIONAL}},
                          .format = "(custom<Times>($n)^ `times`)? "
                                    "oilist(`now` $now | `if` `(` $a `)`) attr-dict"},
              CASES({"t.op", "\"t.op\"() : "},
                    {"t.op * 3 times now if(%0)", "(%0) <{n = 3 : i32, now}>"},
                    {"t.op if(%0) now if(%0)", .error = "the clause 'if' is given twice"}));
}

static void test_attribute_syntaxes(void) {
  check_cases(
      (WeftOpDef){.attrs = {{"c", &color}, {"s", &styles}, {"i", &weft_i32_array}, {"f", &font}},
                  .format = "$c $s `,` $i `font` `` $f attr-dict"},
      CASES({"t.op red none, [] font<style = bold>", "c = 0 : i64, f = #t.font<style = bold>"},
            {"t.op \"dark green\" bold, thin, [1, -2] font<style = bold, thin, color = red>",
             "i = array<i32: 1, -2>, s = 3 : i32"},
            {"t.op blue", .error = "expected a color, one of: red, dark green"},
            {"t.op red none, [] font<>", .error = "the parameter 'style' is missing"},
            {"t.op red none, [] font<stile = bold>", .error = "did you mean 'style'?"}));
}

static void test_parameters_of_types(void) {
  check_cases((WeftOpDef){.results = {{"r"}}, .format = "attr-dict `:` type($r)"},
              CASES({"%2 = t.op : !t.pair<i1>", "-> !t.pair<i1>"},
                    {"%2 = t.op : !t.pair<!t.pair<i1, 2>, 3>", "-> !t.pair<!t.pair<i1, 2>, 3>"},
                    {"%2 = t.op : !t<pair<i1>", .error = "is never closed"},
                    {"%2 = t.op : !t<pair<i1> 1>", .error = "expected '>'"},
                    {"%2 = t.op : !t.pair<1>", .error = "expected a type, found '1'"}));
}

static void test_regions(void) {
  check_cases(
      (WeftOpDef){.regions = {{"a"}, {"b", .flags = WEFT_OPTIONAL}, {"c", .flags = WEFT_VARIADIC}},
                  .traits = WEFT_SINGLE_BLOCK | WEFT_NO_TERMINATOR,
                  .format = "$a (`else` $b^)? (`cases` $c^)? attr-dict"},
      CASES({"t.op {\n  }", "({\n  ^bb0:\n  }, {\n  }) :"},
            {"t.op {\n  } cases {\n  }, {\n  ^bb0(%arg0: i1):\n  }",
             "}, {\n  }, {\n  ^bb0:\n  }, {\n  ^bb0(%arg0: i1):\n  }) :"}));
}

static void check_refused(const char *format, const char *error) {
  WeftOpDef op = {.operands = {{"input"}},
                  .attrs = {{"n", &weft_i64_attr, WEFT_OPTIONAL}},
                  .results = {{"result"}},
                  .format = format};
  WeftStatus status;
  WeftDialectDef dialect = {.ops = WEFT_OP_LIST(&op)};
  WeftContext *ctx = context_with(&op, &dialect, &status);
  CHECK(status == WEFT_FAILED);
  check_contains(weft_context_take_diagnostics(ctx), error);
  weft_context_destroy(ctx);
}

static void test_bad_formats_are_refused(void) {
  check_refused("$imput", "'t.op': format: there is no field 'imput'; did you mean 'input'?");
  check_refused("attr-dict type($result)", "'input' is missing");
  check_refused("$input attr-dict", "the type of 'result' is neither spelled nor inferable");
  check_refused("$input type($result)", "attr-dict is missing");
  check_refused("$input operands", "'input' is spelled twice");
  check_refused("$result", "the result 'result' can only stand in type(...)");
  check_refused("type($n)", "'n' has no type");
  check_refused("(`x` $input^)?", "'input' is required");
  check_refused("(`x` $n)?", "needs an anchor");
  check_refused("$n^", "only an optional group has an anchor");
  check_refused("`a b`", "the literal `a b` is not one keyword");
  check_refused("`a", "no closing '`'");
  check_refused("custom<Plus>($n)", "`directives` has no 'Plus'");
  check_refused("(`x` $n^", "expected ')' at the end");
}

int main(void) {
  test_types_are_inferred();
  test_variadic_fields();
  test_optional_groups();
  test_prop_dict();
  test_clauses_and_directives();
  test_attribute_syntaxes();
  test_parameters_of_types();
  test_regions();
  test_bad_formats_are_refused();
  return 0;
}
