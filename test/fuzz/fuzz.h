// What libFuzzer calls, and what the targets share.
#ifndef WEFT_TEST_FUZZ_H
#define WEFT_TEST_FUZZ_H

#include "check.h"

#include <weft/ir.h>
#include <weft/registry.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Registering the dialects takes longer than most inputs, so a context serves many in turn.
static inline WeftContext *fuzz_context(void) {
  enum { INPUTS_PER_CONTEXT = 256 };
  static WeftContext *ctx;
  static unsigned inputs;
  if (inputs++ % INPUTS_PER_CONTEXT == 0) {
    if (ctx) weft_context_destroy(ctx);
    ctx = weft_context_create();
    CHECK(ctx && weft_register_all(ctx) == WEFT_OK);
    *weft_context_options(ctx) = (WeftContextOptions){.allow_unregistered = true, .max_threads = 1};
  }
  weft_context_take_diagnostics(ctx);
  return ctx;
}

// Whatever fails must say why.
static inline void check_reported(WeftContext *ctx) {
  CHECK(strstr(weft_context_take_diagnostics(ctx), "error: "));
}

#endif
