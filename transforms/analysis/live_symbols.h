// Finding the private symbols that nothing live refers to.
#ifndef WEFT_ANALYSIS_LIVE_SYMBOLS_H
#define WEFT_ANALYSIS_LIVE_SYMBOLS_H

#include <weft/pass.h>

typedef struct SymbolSweep {
  // Narrows the private symbols that may be erased; NULL admits all.
  bool (*may_erase)(const WeftOp *symbol);
  // Sees each live op before its references are followed, and may change what is inside it.
  WeftStatus (*prepare)(void *user, WeftOp *op);
  void *user;
} SymbolSweep;

// Adds the number that it erases to `erased`. Refuses a nested op that is no symbol table.
WeftStatus erase_dead_symbols(WeftPass *pass, SymbolSweep sweep, int64_t *erased);

#endif
