// The grid of indices that scf.parallel and scf.forall run over.
#ifndef WEFT_SCF_GRID_H
#define WEFT_SCF_GRID_H

#include <weft/mixed.h>

#include "scf/regions.h"

enum { BOUNDS = 3 };       // WEFT_FOR_LOWER, WEFT_FOR_UPPER and WEFT_FOR_STEP
enum { MAPPING = BOUNDS }; // the attribute field of scf.forall after its bounds

extern const char *const bound_keywords[BOUNDS];

// `(%i, %j)`; returns how many.
size_t parse_indices(WeftParser *p);
void print_indices(WeftPrinter *p, const WeftOp *op, size_t rank);
// `(4, %n)`
void print_bounds(WeftPrinter *p, WeftMixedList list);

// Removes the axes of one trip, and the loop if that leaves none or an axis has no trips.
WeftPattern simplify_grid;
// A loop whose body is just a loop with independent bounds => one loop over both grids
WeftPattern merge_nested_grids;

#endif
