// The order in which a job should walk its domain, judged by the strides of what it touches. It
// uses typical sizes, and so decides speed, never results.
#ifndef WEFT_KERNELS_LAYOUT_H
#define WEFT_KERNELS_LAYOUT_H

#include "job.h"

typedef struct {
  Axes order;    // all axes but those of size 1
  size_t linear; // how many of the innermost merge into one in every buffer

  // If a large input runs another way: the axes along which it does, and as many of the innermost
  // of `order` as fill a tile.
  Axes crosswise;
  size_t tile_columns;
} Layout;

enum { TILE_EDGE = 64 };

Layout layout_choose(const Job *job);

// Whether the innermost axis is one that the job does not sweep.
bool layout_runs_across(const Job *job, const Layout *layout);
// The layout's order, divided between VAR_COLUMN, VAR_CROSSWISE and VAR_ROW by their bits.
Nest *layout_nest(const Job *job, const Layout *layout, uint64_t columns, uint64_t crosswise);
// A bit for each of the last `count`.
uint64_t axes_innermost(Axes axes, size_t count);

#endif
