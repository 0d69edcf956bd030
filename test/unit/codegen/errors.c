// RUN: unit-codegen-errors 2>&1 | count 0
//
// What an embedder gets wrong comes back as text. Nothing is printed.
#include "embedder.h"

#include <weft/ir.h>
#include <weft/registry.h>

static const char IDENTITY[] = "func.func @f(%x: i64) -> i64 { return %x : i64 }\n";

static void expect_error(const char *text, WeftCompileOptions options, const char *expected) {
  char *errors;
  CHECK(!weft_compile_text(weft_string(text), "model.mlir", &options, &errors) && errors);
  if (!strstr(errors, expected)) fprintf(stderr, "wanted: %s\nfound: %s", expected, errors);
  CHECK(strstr(errors, expected));
  free(errors);
}

static void bad_programs(WeftCompileOptions options) {
  expect_error("func.func @main() {\n  return %x : i32\n}", options, "model.mlir:2:10: error: ");
  expect_error("func.func @main() -> i32 {\n  return\n}", options, "model.mlir:2:3: error: ");
  expect_error("", options, "error: ");
  expect_error("hop.custom_op @ext() attributes {target = \"ns::ext\"}\n"
               "func.func @main() {\n  hop.call ordered @ext() : () -> ()\n  return\n}",
               options, "ns::ext");
  expect_error("coll.group @pair {size = 2}\n"
               "func.func @main() -> index {\n  %r = coll.rank @pair\n  return %r : index\n}",
               options, "pair");
}

static void bad_options(WeftLoadOptions load) {
  static const struct {
    WeftPipelineOptions pipeline;
    const char *error;
  } CASES[] = {
      {{.entry = "g"}, "there is no function @g with a body"},
      {{.first_passes = "canonicalise"}, "did you mean 'canonicalize'?"},
      {{.pass_options = "inlin{strict}"},
       "no pass 'inlin' to give options to; did you mean 'inline'?"},
      {{.pass_options = "inline{no-such-option}"}, "no-such-option"},
      {{.pass_options = "inline{strict"}, "must look like 'pass{option=value ...}'"},
      {{.dump_dir = "/dev/null/dump"}, "cannot write '/dev/null/dump/00-input.mlir'"},
  };
  for (size_t i = 0; i < WEFT_COUNT(CASES); i++)
    expect_error(IDENTITY, (WeftCompileOptions){load, CASES[i].pipeline}, CASES[i].error);
  expect_error(IDENTITY, (WeftCompileOptions){{0}}, "the options name no device");
  const char *plugin = "no-such-plugin.so";
  expect_error(IDENTITY, (WeftCompileOptions){load, .plugins = &plugin, .plugin_count = 1}, plugin);
}

// Float arithmetic on the host is the part of a plan that comes nearest to needing the IR.
static void an_executable_outlives_its_context(WeftCompileOptions options) {
  WeftContext *ctx = weft_context_create();
  CHECK(ctx && weft_register_all(ctx) == WEFT_OK);
  const char *text = "func.func @main(%x: f32) -> f32 {\n"
                     "  %y = math.sqrt %x : f32\n  return %y : f32\n}";
  WeftOp *module = weft_parse_module(ctx, weft_string(text), "model.mlir", 1);
  CHECK(module && !weft_compile_module(weft_module_body(module)->first, &options));
  CHECK(strstr(weft_context_take_diagnostics(ctx), "pass its 'builtin.module'"));
  WeftExecutable *executable = weft_compile_module(module, &options);
  CHECK(executable);
  weft_context_destroy(ctx);

  Results results;
  run(executable, &(WeftRunValue){WEFT_RUN_FLOAT, .real = 2}, 1, &results);
  CHECK(results.values[0].real == 0x1.6a09e6p0);
  weft_executable_destroy(executable);
}

int main(void) {
  WeftCompileOptions options = {.load.device = open_device("cpu")};
  bad_programs(options);
  bad_options(options.load);
  an_executable_outlives_its_context(options);
  weft_device_destroy(options.load.device);
}
