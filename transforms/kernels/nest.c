// What a job does at one position of its domain.
#include "element.h"

static Nest *create(const Job *job) {
  const Host *host = job->body->host;
  WeftArena *arena = host->arena;
  Nest *nest = WEFT_NEW(arena, Nest);
  *nest = (Nest){job,
                 {host->ctx, arena, host->sizes, {arena}},
                 .stores = {arena},
                 .unfinished = {arena},
                 .by_products = {arena},
                 .bounds = {arena}};
  return nest;
}

// The row-major position among the swept axes, or among the others.
static const Expr *flatten_half(Elements *e, bool swept, const WeftSize **count) {
  const Job *job = e->nest->job;
  Dims shape = dims_create(e->graph->arena, job->shape.count);
  Point point = point_create(e->graph, shape.count);
  for (size_t i = 0; i < shape.count; i++) {
    bool belongs = (job->swept >> i & 1) == swept;
    shape.items[i] = belongs ? job->shape.items[i] : size_of(job->body->host, 1);
    point.items[i] = belongs ? e->domain.items[i] : position_zero(e->graph);
  }
  *count = dims_product(e->graph->sizes, shape);
  return point_flatten(e->graph, point, shape);
}

static void add_store(Elements *e, const Output *output) {
  Graph *graph = e->graph;
  const WeftOp *scan = e->nest->job->scan;
  Dims shape = dims_of_shape(graph->arena, graph->sizes, output->value);
  Point point = output->is_per_row ? point_unflatten(graph, e->row, shape)
                                   : element_full_point(e, output->value);
  Store store = {.is_per_row = output->is_per_row};
  store.value =
      scan ? element_term(e, scan, point, NULL) : element_at(e, output->value, point, NULL);
  if (output->scatter) {
    store.kind = weft_op_int(output->scatter, WEFT_SCATTER_KIND);
    point = element_scatter_target(e, output->scatter, point, NULL, &store.mask);
  }
  store.memref = element_locate(e, output->memref, output->strides, point, &store.offset);
  WEFT_PUSH(&e->nest->stores, store);
}

static void add_partials(Elements *e, Partials *partials, Reductions reductions, const Expr *offset,
                         const WeftSize *stride) {
  WEFT_FOR_EACH (it, reductions) {
    WEFT_PUSH(partials,
              (Partial){element_reduction(e, it->op), offset, stride, it->progress->partial});
    element_note_bound(e, weft_size_mul(e->graph->sizes, stride, e->nest->job->parts));
  }
}

// A by-product runs down the columns, so it is not the row's reduction of the same terms.
static void set_by_products_apart(Nest *nest) {
  WEFT_FOR_EACH (partial, nest->by_products) {
    Expr reduction = *partial->reduction;
    reduction.subject = &nest->by_products;
    partial->reduction = expr_intern(&nest->graph, reduction);
  }
}

static void find_exprs(Nest *nest) {
  Exprs roots = {nest->graph.arena};
  WEFT_FOR_EACH (store, nest->stores) {
    WEFT_PUSH(&roots, store->value);
    WEFT_PUSH(&roots, store->offset);
    WEFT_PUSH(&roots, store->mask);
  }
  WEFT_FOR_EACH (partial, nest->unfinished) WEFT_PUSH(&roots, partial->reduction);
  WEFT_FOR_EACH (partial, nest->by_products) WEFT_PUSH(&roots, partial->reduction);
  nest->exprs = expr_closure(&nest->graph, roots, true);
}

static Nest *fill(Nest *nest, Point domain) {
  const Job *job = nest->job;
  Graph *graph = &nest->graph;
  Elements e = {nest, graph, domain, point_flatten(graph, domain, job->shape),
                .known = {graph->arena}};
  e.row = flatten_half(&e, false, &e.rows);
  e.column = flatten_half(&e, true, &e.columns);
  const WeftSize *end = dims_product(graph->sizes, job->shape);
  const Expr *own_partial = e.row;
  if (job->skipped) {
    const WeftSize *one = size_of(job->body->host, 1);
    e.flat = position_add(graph, position_constant(graph, job->skipped), one, e.flat);
    own_partial = position_add(graph, position_constant(graph, job->earlier_partials), one, e.row);
    end = weft_size_add(graph->sizes, end, job->skipped);
    element_note_bound(&e, weft_size_add(graph->sizes, job->earlier_partials, e.rows));
  }
  element_note_bound(&e, end);
  WEFT_FOR_EACH (output, job->outputs) add_store(&e, output);
  add_partials(&e, &nest->unfinished, job->unfinished, own_partial, e.rows);
  add_partials(&e, &nest->by_products, job->by_products, e.column, e.columns);
  set_by_products_apart(nest);
  find_exprs(nest);
  return nest;
}

Nest *nest_create(const Job *job, const Axes axes[VAR_COUNT]) {
  Nest *nest = create(job);
  Graph *graph = &nest->graph;
  Point domain = point_create(graph, job->shape.count);
  WEFT_FOR_EACH (position, domain) *position = position_zero(graph);
  for (int var = 0; var < VAR_COUNT; var++) {
    Dims shape = dims_create(graph->arena, axes[var].count);
    for (size_t i = 0; i < shape.count; i++) shape.items[i] = job->shape.items[axes[var].items[i]];
    nest->extent[var] = dims_product(graph->sizes, shape);
    Point digits = point_unflatten(graph, position_var(graph, var, nest->extent[var]), shape);
    for (size_t i = 0; i < shape.count; i++) domain.items[axes[var].items[i]] = digits.items[i];
  }
  return fill(nest, domain);
}

Nest *nest_create_probe(const Job *job) {
  Nest *nest = create(job);
  Point domain = point_create(&nest->graph, job->shape.count);
  for (size_t i = 0; i < domain.count; i++)
    domain.items[i] = position_var(&nest->graph, i, job->shape.items[i]);
  return fill(nest, domain);
}
