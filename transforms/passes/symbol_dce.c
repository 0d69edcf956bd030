#include "analysis/live_symbols.h"

enum { ERASED }; // statistics

static WeftStatus run(WeftPass *pass, WEFT_UNUSED const void *options) {
  return erase_dead_symbols(pass, (SymbolSweep){0}, &pass->statistics[ERASED]);
}

const WeftPassDef weft_symbol_dce_pass = {
    .name = "symbol-dce",
    .doc = "Erases the private symbols that nothing live refers to.",
    .statistics = {[ERASED] = {"erased", "symbols erased"}},
    .run = run,
};
