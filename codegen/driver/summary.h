#ifndef WEFT_CODEGEN_SUMMARY_H
#define WEFT_CODEGEN_SUMMARY_H

#include <weft/compiler.h>

// Fills in `step_counts` and `text` from the rest.
void finish_summary(WeftArena *arena, WeftSummary *summary);

#endif
