// The first of the two launches of a split reduction, which leaves partial results.
#include "jobs.h"
#include "monoid.h"
#include "phases.h"

const WeftSize *count_half(const Job *job, bool swept) {
  const Host *host = job->body->host;
  const WeftSize *count = size_of(host, 1);
  for (size_t i = 0; i < job->shape.count; i++)
    if ((job->swept >> i & 1) == swept) count = size_times(host, count, job->shape.items[i]);
  return count;
}

Reductions start_progress(Host *host, Ops ops, const WeftSize *count) {
  Reductions reductions = {host->arena};
  WEFT_FOR_EACH (op, ops) {
    Progress *progress = WEFT_NEW(host->arena, Progress);
    const WeftType *element = weft_op_operand_type(*op, 0)->element;
    progress->partial[0] = host_allocate(host, count, accumulator_type(element));
    if (reduction_has_positions(weft_op_int(*op, WEFT_REDUCE_KIND)))
      progress->partial[1] = host_allocate(host, count, position_type(host, *op));
    WEFT_PUSH(&reductions, (Reduction){*op, progress});
  }
  return reductions;
}

// Tells the next launch which of this nest's partial sums are those of a softmax.
static void note_softmaxes(const Nest *nest) {
  const Reduction *reductions = nest->job->unfinished.items;
  const Partial *partials = nest->unfinished.items;
  WEFT_FOR_EACH (it, phases_find(nest, true).accumulations) {
    if (!it->sum) continue;
    size_t maximum = 0;
    while (partials[maximum].reduction != it->result) maximum++;
    for (size_t i = 0; i < nest->unfinished.count; i++) {
      if (partials[i].reduction != it->sum) continue;
      const Expr *power = it->sum->args[0];
      reductions[i].progress->power = power->op;
      reductions[i].progress->difference = power->args[0]->op;
      reductions[i].progress->maximum = reductions[maximum].op;
    }
  }
}

static void launch_first_half(const Job *job) {
  Sweepable sweepable = prepare_sweep(job);
  launch_sweep(sweepable);
  note_softmaxes(sweepable.nest);
}

// The job's domain as a matrix that is reduced down its columns.
static Job as_matrix(Job job, const WeftSize *height, const WeftSize *width) {
  job.shape = dims_create(job.body->host->arena, 2);
  job.shape.items[0] = height;
  job.shape.items[1] = width;
  job.swept = 1;
  return job;
}

static bool sweeps_outer_axes(const Job *job) {
  bool is_in_line = false;
  for (size_t i = 0; i < job->shape.count; i++) {
    if (weft_size_is(job->shape.items[i], 1)) continue;
    if (is_in_line && job->swept >> i & 1) return false;
    is_in_line = !(job->swept >> i & 1);
  }
  return true;
}

// Whether the main stream's lines, which run across the nest's rows, follow each other without
// gaps.
static bool has_dense_lines(const Nest *nest) {
  const Expr *offset = nest_main_stream(nest, VAR_ROW).offset;
  if (!offset || offset->count != 2 || !position_is_linear(offset)) return false;
  size_t across = offset->args[1]->number == VAR_ROW;
  return weft_size_is(offset->factors[across], 1) &&
         offset->factors[!across] == nest->extent[VAR_ROW];
}

int choose_fold(Sweepable whole) {
  const Nest *nest = whole.nest;
  if (!host_of(nest)->target.is_gpu || !whole.runs_across || !sweeps_outer_axes(nest->job) ||
      !has_dense_lines(nest))
    return 1;
  int lanes = nest_widest_vector(nest, VAR_ROW);
  return weft_size_typical(nest->extent[VAR_ROW]) % lanes ? lanes : 1;
}

// Each of the few lines that do not fill a fold is a partial result by itself.
static const WeftSize *leave_folded_partials(Job *job, Ops ops, int fold) {
  Host *host = job->body->host;
  WeftSizes *sizes = host->sizes;
  const WeftSize *height = count_half(job, true), *width = count_half(job, false);
  const WeftSize *lines = weft_size_floor_div(sizes, height, size_of(host, fold));
  const WeftSize *left = weft_size_sub(sizes, height, weft_size_scale(sizes, lines, fold));
  Job most = as_matrix(*job, lines, weft_size_scale(sizes, width, fold));
  most.parts = count_parts(host, most.shape.items[1], lines, true);
  const WeftSize *parts = weft_size_scale(sizes, most.parts, fold);
  const WeftSize *all_parts = weft_size_add(sizes, parts, left);
  job->unfinished = most.unfinished = start_progress(host, ops, size_times(host, all_parts, width));
  launch_first_half(&most);
  if (weft_size_is(left, 0)) return parts;

  Job rest = as_matrix(most, size_of(host, 1), size_times(host, left, width));
  rest.parts = size_of(host, 1);
  rest.skipped = dims_product(sizes, most.shape);
  rest.earlier_partials = size_times(host, parts, width);
  launch_sweep(prepare_sweep(&rest));
  return all_parts;
}

const WeftSize *leave_partials(Job *job, Ops ops, int fold) {
  if (fold > 1) return leave_folded_partials(job, ops, fold);
  Host *host = job->body->host;
  job->unfinished = start_progress(host, ops, size_times(host, job->parts, count_half(job, false)));
  launch_first_half(job);
  return job->parts;
}
