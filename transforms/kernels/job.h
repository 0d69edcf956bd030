// A kernel.fused is lowered as one or more jobs, each of which one launch does. A job says which
// tensors of the body go where; its nest says the same for one position of its domain.
#ifndef WEFT_KERNELS_JOB_H
#define WEFT_KERNELS_JOB_H

#include "host.h"
#include "position.h"

typedef WEFT_ARRAY(const WeftOp *) Ops;

// What earlier jobs have left of a reduction.
typedef struct {
  WeftValue *partial[2]; // [part, row] arrays of its state: values, and positions for argmax
  WeftValue *finished;   // its result, row-major
  // Of sum(exp(x - max(x))), if each part has subtracted just its own maximum: those three ops.
  const WeftOp *power, *difference, *maximum;
} Progress;

typedef struct {
  Host *host;
  WeftOp *op;       // the kernel.fused
  WeftMap progress; // of reductions
} Body;

typedef struct {
  WeftValue *value; // a tensor of the body
  WeftValue *memref;
  Dims strides;
  const WeftOp *scatter; // if the value is the source of this op, whose base `memref` holds
  bool is_per_row;       // it has an element for each row of the domain, not for each position
} Output;

typedef WEFT_ARRAY(Output) Outputs;

typedef struct {
  const WeftOp *op;
  Progress *progress; // for the job to fill
} Reduction;

typedef WEFT_ARRAY(Reduction) Reductions;

// The axes of the domain are `swept`, and make up its columns, or else make up its rows.
typedef struct {
  Body *body;
  Dims shape;
  uint64_t swept; // a bit for each axis
  Outputs outputs;
  const WeftOp *scan; // that is the one output

  // With either list, the job leaves `parts` partial results of each reduction in it.
  Reductions unfinished;  // along rows, which several blocks share
  Reductions by_products; // down columns
  const WeftSize *parts;
  // Of a job that takes only the end of its tensors: the elements, and the partial results, that
  // lie before its own. Else NULL.
  const WeftSize *skipped, *earlier_partials;
} Job;

typedef struct {
  WeftValue *memref;
  const Expr *offset, *value, *mask;
  WeftScatterKind kind;
  bool is_per_row;
} Store;

// Part p of a reduction goes to buffers[i][p * stride + offset].
typedef struct {
  const Expr *reduction, *offset;
  const WeftSize *stride;
  WeftValue *const *buffers;
} Partial;

typedef WEFT_ARRAY(Partial) Partials;

typedef struct {
  const Job *job;
  Graph graph;
  const WeftSize *extent[VAR_COUNT];
  WEFT_ARRAY(Store) stores;
  Partials unfinished, by_products;
  Exprs exprs;                         // all that those need, operands first
  WEFT_ARRAY(const WeftSize *) bounds; // no position exceeds them all
} Nest;

static inline Host *host_of(const Nest *nest) { return nest->job->body->host; }

// Axes of a job's domain, outermost first.
typedef struct {
  uint8_t items[WEFT_MAX_RANK];
  size_t count;
} Axes;

// Each coordinate runs over its axes in row-major order. An axis that none has is of size 1.
Nest *nest_create(const Job *job, const Axes axes[VAR_COUNT]);
// Here coordinate i is axis i. It shows how the job walks through memory, but cannot be run.
Nest *nest_create_probe(const Job *job);

// The type in which a reduction or scan of `element`s accumulates.
const WeftType *accumulator_type(const WeftType *element);
// The type of the positions that an argmax keeps.
const WeftType *position_type(const Host *host, const WeftOp *reduce);

#endif
