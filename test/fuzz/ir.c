// Any text either gets an error, or is IR that survives printing in each form and the core passes.
#include "fuzz.h"

static WeftString print(const WeftOp *module, WeftPrintOptions options) {
  WeftBuffer text = {weft_context_arena(weft_op_context(module))};
  CHECK(weft_op_print(module, &options, weft_buffer_sink, &text) == WEFT_OK);
  return weft_buffer_string(&text);
}

static void check_round_trip(const WeftOp *module, WeftPrintOptions options) {
  WeftContext *ctx = weft_op_context(module);
  WeftString text = print(module, options);
  WeftOp *again = weft_parse_module(ctx, text, "printed", 1);
  if (!again) {
    // Printing may add a level of nesting, such as the module.
    const char *error = weft_context_take_diagnostics(ctx);
    if (strstr(error, "than the limit")) return;
    fprintf(stderr, "%s\n%s", text.data, error);
  }
  CHECK(again);
  // As in MLIR, an affine expression may simplify further each time that it is read.
  if (strstr(text.data, "affine_")) return;
  WeftPrintOptions exact = {.generic = true, .locations = options.generic};
  WeftString before = print(module, exact), after = print(again, exact);
  // An alias or a resource is kept if opaque text names it, even text that is itself not printed.
  if (after.size < before.size) {
    exact.local_scope = true;
    before = print(module, exact);
    after = print(again, exact);
  }
  if (!weft_string_equal(before, after)) fprintf(stderr, "%s\n%s", before.data, after.data);
  CHECK(weft_string_equal(before, after));
}

// The pass manager verifies the IR after each pass.
static void check_passes(WeftOp *module) {
  WeftContext *ctx = weft_op_context(module);
  WeftPipeline *pipeline = weft_pipeline_create(ctx);
  CHECK(weft_pipeline_parse(pipeline, weft_string("canonicalize,cse,inline,symbol-dce")) ==
        WEFT_OK);
  if (weft_pipeline_run(pipeline, module, NULL) == WEFT_OK) return;
  // Simplifying can bring to light a misuse of a collective that the verifier could not yet see.
  const char *errors = weft_context_take_diagnostics(ctx);
  bool is_misuse = strstr(errors, "a collective still holds") || strstr(errors, " a future ");
  if (!is_misuse) fputs(errors, stderr);
  CHECK(is_misuse);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  WeftContext *ctx = fuzz_context();
  WeftString text = {(const char *)data, size};
  weft_context_add_source(ctx, "input", text);
  WeftOp *module = weft_parse_module(ctx, text, "input", 1);
  if (module && weft_verify(module) == WEFT_OK) {
    check_round_trip(module, (WeftPrintOptions){.generic = true, .locations = true});
    check_round_trip(module, (WeftPrintOptions){0});
    check_passes(module);
  } else {
    check_reported(ctx);
    if (module) print(module, (WeftPrintOptions){.generic = true});
  }
  return 0;
}
