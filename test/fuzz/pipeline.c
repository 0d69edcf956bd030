// Any text either gets an error, or is a pipeline whose printed form parses to the same pipeline.
#include "fuzz.h"

// Returns the pipeline's own text, or a string without data.
static WeftString normalize(WeftContext *ctx, WeftString text) {
  WeftPipeline *pipeline = weft_pipeline_create(ctx);
  if (weft_pipeline_parse(pipeline, text) != WEFT_OK) return (WeftString){0};
  WeftBuffer printed = {weft_context_arena(ctx)};
  weft_pipeline_print(pipeline, &printed);
  return weft_buffer_string(&printed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  WeftContext *ctx = fuzz_context();
  WeftString once = normalize(ctx, (WeftString){(const char *)data, size});
  if (once.data) {
    WeftString twice = normalize(ctx, once);
    CHECK(twice.data && weft_string_equal(once, twice));
  } else {
    check_reported(ctx);
  }
  return 0;
}
