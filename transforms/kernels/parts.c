#include "parts.h"

#include "fusion/frame.h"

#include <weft/dialect/arith.h>

enum { MAX_DEPTH = 2000, MAX_INTERLEAVED_PIECES = 4, MAX_INTERLEAVED_RUN = 64 };

// How a value depends on shared reductions.
typedef enum { FREE, PER_ROW, PER_COLUMN, FULL, SEALED } Level;

// Tensors that are linked by ops that keep positions. One thread computes a position of them all.
typedef struct Family {
  struct Family *parent;
  Level level;       // FULL or PER_ROW if it has to do with reductions along rows
  WeftValue *anchor; // the member with the most axes
  size_t job;        // 1 + its index among the maps, once it has one
} Family;

typedef struct {
  Body *body;
  Host *host;
  Parts *parts;
  const Frame *frame;
  WeftMap families, levels, heights;
  WeftMap backdrops; // tensors made of nothing but constants, positions and broadcasts
  WeftMap readers;   // for each input, 1 + the index of the last map that reads it
} Finder;

static Family *family_of(Finder *f, WeftValue *tensor) {
  Family **slot = (Family **)weft_map_slot(&f->families, tensor);
  if (!*slot) *slot = weft_arena_copy(f->host->arena, &(Family){.anchor = tensor}, sizeof(Family));
  Family *family = *slot;
  while (family->parent) family = family->parent;
  return *slot = family;
}

static void unite(Finder *f, WeftValue *operand, WeftValue *result) {
  Family *old = family_of(f, operand), *young = family_of(f, result);
  if (old == young) return;
  young->parent = old;
  old->level = WEFT_MAX(old->level, young->level);
  if (weft_type_rank(young->anchor->type) >= weft_type_rank(old->anchor->type))
    old->anchor = young->anchor;
}

// A backdrop links no families, since each may as well compute it for itself. Otherwise one thread
// would update all the tensors that share a learning rate, and run out of registers.
static void join_family(Finder *f, WeftOp *op, Level level) {
  bool is_backdrop = level == FREE;
  if (weft_kernel_keeps_positions(op)) {
    WEFT_FOR_EACH (use, weft_op_operands(op)) {
      if (!weft_type_is_tensor(use->value->type) || weft_map_has(&f->backdrops, use->value))
        continue;
      is_backdrop = false;
      WEFT_FOR_EACH (result, weft_op_results(op)) unite(f, use->value, result);
    }
  } else {
    is_backdrop &= weft_op_has_trait(op, WEFT_CONSTANT) || weft_op_is(op, &weft_nd_iota_op) ||
                   weft_op_is(op, &weft_nd_broadcast_op);
  }
  if (is_backdrop)
    WEFT_FOR_EACH (result, weft_op_results(op)) weft_map_add(&f->backdrops, result);
}

static Level level_of(const Finder *f, const WeftValue *value) {
  return weft_map_get_int(&f->levels, value, FREE);
}

//===--- Checking the body -----------------------------------------------------------------===//

static bool is_supported(const WeftOp *op) {
  if (weft_op_is(op, &weft_arith_constant_op)) return weft_attr_as_splat(weft_op_attr(op, 0));
  if (!op->num_results || !weft_type_is_tensor(weft_op_result_type(op, 0))) return false;
  static const WeftOpDef *const others[] = {
      &weft_nd_iota_op,   &weft_nd_broadcast_op, &weft_nd_update_op,
      &weft_nd_concat_op, &weft_nd_pad_op,       &weft_nd_reduce_op,
      &weft_nd_scan_op,   &weft_nd_gather_op,    &weft_nd_scatter_op};
  for (size_t i = 0; i < WEFT_COUNT(others); i++)
    if (weft_op_is(op, others[i])) return true;
  return weft_scalar_code(op) || weft_nd_is_tensor_view(op);
}

static const Frame *frame_of(const Finder *f, const WeftOp *op) {
  return (weft_op_is(op, &weft_nd_reduce_op) ? frame_of_reduction : frame_of_broadcast)(
      f->host->arena, f->host->sizes, op);
}

// Reductions of a matrix's rows come before those of its columns.
static void find_frame(Finder *f) {
  WEFT_FOR_OPS (op, weft_kernel_body(f->body->op)) {
    if (!weft_kernel_is_shared_reduction(op)) continue;
    const Frame *frame = frame_of(f, op);
    if (f->frame && (frame->starts_dropped || !f->frame->starts_dropped)) continue;
    f->frame = frame;
    f->parts->reducer.job.shape =
        dims_of_shape(f->host->arena, f->host->sizes, weft_op_operand(op, 0));
    f->parts->reducer.job.swept = frame_reduced_axes(op);
  }
}

static WeftStatus misfit(const WeftOp *op, const char *reason) {
  return weft_op_error(op, "cannot be part of this kernel: %s", reason);
}

static WeftStatus add_reduction(Finder *f, WeftOp *op, Level *level) {
  const Frame *frame = frame_of(f, op);
  Frame rows = frame_of_rows(frame);
  Reducer *reducer = &f->parts->reducer;
  bool along_rows = frame_compatible(frame, f->frame);
  if ((*level != FREE && *level != FULL) ||
      !(along_rows || (frame_is_columns(frame) && frame_compatible(&rows, f->frame))))
    return misfit(op, "it reduces other axes than the kernel's first reduction");
  WEFT_PUSH(along_rows ? &reducer->along_rows : &reducer->down_columns, op);
  family_of(f, weft_op_operand(op, 0))->level = FULL;
  if (along_rows) family_of(f, weft_op_result(op, 0))->level = PER_ROW;
  *level = along_rows ? PER_ROW : PER_COLUMN;
  return WEFT_OK;
}

// `level` is that of the operands, and becomes that of the results.
static WeftStatus find_level(Finder *f, WeftOp *op, Level *level) {
  if (weft_kernel_is_shared_reduction(op)) return add_reduction(f, op, level);
  if (weft_kernel_keeps_positions(op)) return WEFT_OK;
  if (*level == PER_ROW && weft_op_is(op, &weft_nd_broadcast_op) &&
      frame_compatible(frame_of(f, op), f->frame)) {
    *level = family_of(f, weft_op_result(op, 0))->level = FULL;
    return WEFT_OK;
  }
  if (*level != FREE) return misfit(op, "it needs the reduction of another row");
  if (weft_op_is(op, &weft_nd_scan_op) ||
      (weft_op_is(op, &weft_nd_scatter_op) && !weft_kernel_is_pointwise_scatter(op)))
    *level = SEALED;
  return WEFT_OK;
}

static WeftStatus study_op(Finder *f, WeftOp *op) {
  if (!is_supported(op)) return misfit(op, "it is no computation on tensors");
  WeftMap *depths = &f->parts->reducer.depth;
  Level level = FREE;
  int64_t depth = 0, height = 0;
  WEFT_FOR_EACH (use, weft_op_operands(op)) {
    Level own = level_of(f, use->value);
    if (own == SEALED) return misfit(op, "it needs a whole scan or scatter");
    if (own && level && own != level) return misfit(op, "it mixes reductions of different axes");
    level = WEFT_MAX(level, own);
    depth = WEFT_MAX(depth, weft_map_get_int(depths, use->value, 0));
    height = WEFT_MAX(height, weft_map_get_int(&f->heights, use->value, 0));
  }
  join_family(f, op, level);
  if (height >= MAX_DEPTH) return misfit(op, "it ends too long a chain of ops");
  WEFT_TRY(find_level(f, op, &level));
  WEFT_FOR_EACH (result, weft_op_results(op)) {
    weft_map_put_int(&f->levels, result, level);
    weft_map_put_int(&f->heights, result, height + 1);
    weft_map_put_int(depths, result, depth + weft_kernel_is_shared_reduction(op));
  }
  return WEFT_OK;
}

//===--- Outputs ---------------------------------------------------------------------------===//

static Output output_into(const Finder *f, WeftValue *value, WeftValue *memref) {
  return (Output){value, memref, dims_of_strides(f->host->arena, f->host->sizes, memref)};
}

static Job job_over(const Finder *f, WeftValue *tensor) {
  WeftArena *arena = f->host->arena;
  return (Job){f->body, dims_of_shape(arena, f->host->sizes, tensor), .outputs = {arena}};
}

// Maps of one size that read the same input, as two halves of a rotation do, share their loads.
static size_t find_fellow_map(Finder *f, WeftValue *value, size_t own) {
  const WeftSize *elements = weft_size_of_elements(f->host->sizes, value);
  WEFT_ARRAY(WeftValue *) pending = {f->host->arena};
  WeftMap seen = {f->host->arena};
  size_t fellow = own;
  WEFT_PUSH(&pending, value);
  while (pending.count) {
    WeftValue *next = WEFT_POP(&pending);
    if (!weft_type_is_tensor(next->type) || !weft_map_add(&seen, next)) continue;
    if (!next->is_argument) {
      WEFT_FOR_EACH (use, weft_op_operands(weft_value_op(next))) WEFT_PUSH(&pending, use->value);
      continue;
    }
    size_t reader = weft_map_get_int(&f->readers, next, 0);
    if (weft_size_typical(weft_size_of_elements(f->host->sizes, next)) <
        weft_size_typical(elements))
      continue;
    const Job *job = reader && reader < own ? &f->parts->maps.items[reader - 1] : NULL;
    if (job && dims_product(f->host->sizes, job->shape) == elements &&
        job->outputs.count < WEFT_MAX_RANK)
      fellow = reader;
    else if (fellow == own)
      weft_map_put_int(&f->readers, next, own);
  }
  return fellow;
}

static void add_to_map(Finder *f, Output output) {
  Jobs *maps = &f->parts->maps;
  Family *family = family_of(f, output.value);
  if (!family->job) family->job = find_fellow_map(f, output.value, maps->count + 1);
  if (family->job > maps->count) WEFT_PUSH(maps, job_over(f, family->anchor));
  WEFT_PUSH(&maps->items[family->job - 1].outputs, output);
}

// Stores `value` in the part of `memref` that starts at `starts`.
static void add_window(Finder *f, WeftValue *value, WeftValue *memref, Dims starts,
                       WeftInts steps) {
  Host *host = f->host;
  Dims shape = dims_of_shape(host->arena, host->sizes, value);
  WeftMixed *sizes = WEFT_NEW_ARRAY(host->arena, WeftMixed, 2 * shape.count),
            *strides = sizes + shape.count;
  const WeftSize *origin = size_of(host, 0);
  for (size_t i = 0; i < shape.count; i++) {
    const WeftSize *stride = weft_size_of_stride(host->sizes, memref, i);
    if (starts.items[i])
      origin = weft_size_add(host->sizes, origin, size_times(host, stride, starts.items[i]));
    stride = weft_size_scale(host->sizes, stride, steps.count ? steps.items[i] : 1);
    sizes[i] = weft_size_build_mixed(host->sizes, &host->b, shape.items[i]);
    strides[i] = weft_size_build_mixed(host->sizes, &host->b, stride);
  }
  WeftMixed offset = weft_size_build_mixed(host->sizes, &host->b, origin);
  if (weft_size_is(dims_product(host->sizes, shape), 0)) return;
  WeftValue *view = weft_nd_view(&host->b, memref, offset, (WeftMixedList){sizes, shape.count},
                                 (WeftMixedList){strides, shape.count}, memref->type->element);
  add_to_map(f, output_into(f, value, view));
}

static void add_pieces(Finder *f, const WeftOp *concat, WeftValue *memref) {
  size_t axis = weft_op_int(concat, WEFT_CONCAT_AXIS);
  Dims starts = dims_create(f->host->arena, weft_type_rank(memref->type));
  starts.items[axis] = size_of(f->host, 0);
  WEFT_FOR_EACH (piece, weft_op_operands(concat)) {
    add_window(f, piece->value, memref, starts, (WeftInts){0});
    starts.items[axis] = weft_size_add(f->host->sizes, starts.items[axis],
                                       weft_size_of_dim(f->host->sizes, piece->value, axis));
  }
}

// Whether its pieces are few, and too thin to be stored without sharing cache lines.
static bool interleaves(const Finder *f, const WeftOp *concat) {
  Dims shape = dims_of_shape(f->host->arena, f->host->sizes, weft_op_result(concat, 0));
  size_t axis = weft_op_int(concat, WEFT_CONCAT_AXIS);
  const WeftSize *run =
      dims_product(f->host->sizes, (Dims){shape.items + axis, shape.count - axis});
  return f->host->target.is_gpu && concat->num_operands <= MAX_INTERLEAVED_PIECES &&
         size_at_most(f->host, run, MAX_INTERLEAVED_RUN);
}

static void add_update(Finder *f, const WeftOp *op, WeftValue *memref) {
  WeftValue *source = weft_op_operand(op, 1);
  if (weft_op_is(op, &weft_nd_scatter_op)) {
    Job job = job_over(f, source);
    WEFT_PUSH(&job.outputs, output_into(f, source, memref));
    job.outputs.items->scatter = op;
    WEFT_PUSH(&f->parts->maps, job);
    return;
  }
  WeftMixedList list = weft_op_mixed(f->host->arena, op, WEFT_UPDATE_STARTS);
  Dims starts = dims_create(f->host->arena, list.count);
  for (size_t i = 0; i < list.count; i++)
    starts.items[i] = weft_size_of_mixed(f->host->sizes, list.items[i]);
  add_window(f, source, memref, starts, weft_op_ints(op, WEFT_UPDATE_STEPS));
}

static void add_scan(Finder *f, const WeftOp *op, Output output) {
  Job job = job_over(f, output.value);
  job.swept = UINT64_C(1) << weft_op_int(op, WEFT_SCAN_AXIS);
  job.scan = op;
  WEFT_PUSH(&job.outputs, output);
  WEFT_PUSH(&f->parts->scans, job);
}

static WeftStatus add_output(Finder *f, unsigned index, WeftValue *memref) {
  WeftValue *value = weft_op_operand(weft_kernel_body(f->body->op)->last, index);
  const WeftOp *op = weft_value_op(value);
  Reducer *reducer = &f->parts->reducer;
  Output output = output_into(f, value, memref);
  Level level = level_of(f, value) ? level_of(f, value) : family_of(f, value)->level;
  if (!level && f->frame &&
      weft_size_of_elements(f->host->sizes, value) ==
          dims_product(f->host->sizes, reducer->job.shape))
    level = FULL;
  output.is_per_row = level == PER_ROW || level == PER_COLUMN;

  if (weft_kernel_updated_operand(f->body->op, index) >= 0)
    add_update(f, op, memref);
  else if (weft_op_is(op, &weft_nd_scan_op))
    add_scan(f, op, output);
  else if (level == SEALED)
    return misfit(op, "its base is not an input that nothing else uses");
  else if (level)
    WEFT_PUSH(level == PER_COLUMN ? &reducer->per_column : &reducer->job.outputs, output);
  else if (weft_op_is(op, &weft_nd_concat_op) && weft_value_has_one_use(value) &&
           !interleaves(f, op))
    add_pieces(f, op, memref);
  else
    add_to_map(f, output);
  return WEFT_OK;
}

WeftStatus parts_find(Body *body, Parts *parts) {
  WeftArena *arena = body->host->arena;
  *parts =
      (Parts){{arena}, {arena}, {{body, .outputs = {arena}}, {arena}, {arena}, {arena}, {arena}}};
  Finder f = {body, body->host, parts, NULL, {arena}, {arena}, {arena}, {arena}, {arena}};
  find_frame(&f);
  WEFT_FOR_OPS (op, weft_kernel_body(body->op))
    if (op->next) WEFT_TRY(study_op(&f, op));
  WeftUses into = weft_op_operand_group(body->op, WEFT_FUSED_INTO);
  for (size_t i = 0; i < into.count; i++) WEFT_TRY(add_output(&f, i, into.items[i].value));
  return WEFT_OK;
}
