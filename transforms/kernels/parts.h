// Dividing the outputs of a kernel.fused among domains.
#ifndef WEFT_KERNELS_PARTS_H
#define WEFT_KERNELS_PARTS_H

#include "job.h"

typedef WEFT_ARRAY(Job) Jobs;

// All of a body's shared reductions, and the outputs that go with them.
typedef struct {
  Job job;          // with the outputs that have an element for each position or for each row
  Ops along_rows;   // in the order of the body
  Ops down_columns; // by-products
  Outputs per_column;
  WeftMap depth; // of each value: the longest chain of reductions along rows that leads to it
} Reducer;

typedef struct {
  Jobs maps, scans;
  Reducer reducer; // unless it has no reductions
} Parts;

// Reports an error if the body is not one that --fuse could have made, and no launch can do it.
WeftStatus parts_find(Body *body, Parts *parts);

#endif
