#include "cost.h"

#include "atomics.h"
#include "monoid.h"

enum {
  TINY_ELEMENTS = 1 << 15,
  MIN_PEELED_VECTORS = 16,
};

bool is_tiny(const Nest *nest) {
  const Host *host = host_of(nest);
  const WeftSize *elements = size_times(host, nest->extent[VAR_ROW], nest->extent[VAR_COLUMN]);
  return host->target.is_gpu && size_at_most(host, elements, TINY_ELEMENTS);
}

bool has_atomics(const Nest *nest) {
  return host_of(nest)->target.is_gpu && nest->stores.count &&
         nest->stores.items->kind != WEFT_SCATTER_SET;
}

static bool suits(Nest *nest, Trust trust, Wanted wanted, int count, const Expr *peeled) {
  Assumptions trial = assumptions_create(host_of(nest), trust);
  Stream stream = nest_main_stream(nest, wanted.var);
  Lanes *lanes = lanes_create(nest, &trial, wanted.var, count, peeled);
  return (wanted.may_leave || assume_multiple(&trial, nest->extent[wanted.var], count)) &&
         (!stream.memref || lanes_move_whole(lanes, stream));
}

// In a short row, the head and the tail of wide vectors would cost the most.
static bool is_worth_peeling(const Nest *nest, int count) {
  int shortest = count == 2 ? MIN_PEELED_VECTORS : MIN_PEELED_VECTORS * count;
  return host_of(nest)->target.is_gpu &&
         !size_at_most(host_of(nest), nest->extent[VAR_COLUMN], shortest);
}

// Atomics gain from whole vectors, but several single ones in a thread would only spread out a
// warp.
static bool must_store_singly(Nest *nest, Trust trust, Wanted wanted) {
  if (!has_atomics(nest)) return false;
  const Store *store = nest->stores.items;
  const WeftType *element = store->memref->type->element;
  return !atomics_take_vectors(host_of(nest)->target, scatter_reduction(store->kind), element) ||
         wanted.limit * weft_type_element_bytes(element) < WEFT_KERNEL_ALIGNMENT ||
         !suits(nest, trust, wanted, wanted.limit, NULL);
}

Lanes *choose_lanes(Nest *nest, Assumptions *a, Wanted wanted) {
  const Host *host = host_of(nest);
  int limit =
      a->trust == TRUST_NOTHING || must_store_singly(nest, a->trust, wanted) ? 1 : wanted.limit;
  while (limit > 1 && size_at_most(host, nest->extent[wanted.var], limit / 2)) limit /= 2;
  const Expr *offset = nest_main_stream(nest, wanted.var).offset;
  for (int count = limit; count > 1; count /= 2) {
    if (suits(nest, a->trust, wanted, count, NULL))
      return lanes_create(nest, a, wanted.var, count, NULL);
    if (wanted.may_peel && is_worth_peeling(nest, count) &&
        suits(nest, a->trust, wanted, count, offset))
      return lanes_create(nest, a, wanted.var, count, offset);
  }
  // The host gains from vector arithmetic even if it must gather.
  return lanes_create(nest, a, wanted.var, host->target.is_gpu ? 1 : limit, NULL);
}

Schedule start_schedule(Lanes *lanes) {
  const Host *host = host_of(lanes->nest);
  const WeftSize *one = size_of(host, 1), *extent = lanes->nest->extent[lanes->var];
  return (Schedule){
      .lanes = lanes,
      .residence = IN_PLACE,
      .slots = 1,
      .is_ragged = lanes->peeled || !size_is_multiple(extent, lanes->count),
      .team = one,
      .teams = one,
      .splits = one,
  };
}

const WeftSize *count_vectors(const Schedule *s) {
  const Host *host = host_of(s->lanes->nest);
  const WeftSize *count = size_of(host, schedule_runs_across(s) ? 1 : s->lanes->count);
  return weft_size_floor_div(host->sizes, s->lanes->nest->extent[VAR_COLUMN], count);
}

void split_row(Schedule *s, const WeftSize *splits) {
  const Host *host = host_of(s->lanes->nest);
  s->splits = splits;
  s->share = count_vectors(s);
  if (weft_size_is(splits, 1)) return;
  s->share = weft_size_scale(
      host->sizes, size_per(host, size_over(host, s->share, splits), LINE_VECTORS), LINE_VECTORS);
}

void cut_row(Schedule *s, const WeftSize *share) {
  const Host *host = host_of(s->lanes->nest);
  s->share = share;
  s->splits = size_over(host, count_vectors(s), share);
  if (s->is_ragged) s->splits = weft_size_max(host->sizes, s->splits, size_of(host, 1));
}

void fill_block(Schedule *s, int threads) {
  const Host *host = host_of(s->lanes->nest);
  int64_t team = MAX_THREADS;
  weft_size_is_constant(s->team, &team);
  s->teams = size_over(host, size_of(host, threads), s->team);
  s->max_threads =
      weft_size_is_constant(s->team, NULL) ? (threads + team - 1) / team * team : MAX_THREADS;
}

// Rows that are not aligned share their cache lines with their neighbors in any case.
static int narrowest_team(const Schedule *s) {
  const Nest *nest = s->lanes->nest;
  const WeftSize *length = nest->extent[VAR_COLUMN];
  // Its slots are not trimmed, so a wider team would leave them empty.
  if (!weft_size_is_constant(length, NULL)) return 2;
  if (size_is_multiple(length, LINE_VECTORS)) return LINE_VECTORS;
  if (size_at_most(host_of(nest), length, LINE_VECTORS / 2)) return 1;
  return size_at_most(host_of(nest), length, 3 * LINE_VECTORS) ? LINE_VECTORS / 4
                                                               : LINE_VECTORS / 2;
}

const WeftSize *team_for(const Schedule *s, const WeftSize *vectors, int limit) {
  Host *host = host_of(s->lanes->nest);
  const WeftSize *narrowest = size_clamp(host, vectors, 1, narrowest_team(s));
  return size_power_of_two(
      host, weft_size_max(host->sizes, size_per(host, vectors, s->slots), narrowest), limit);
}

void trim_slots(Schedule *s, const WeftSize *vectors) {
  int64_t needed;
  if (weft_size_is_constant(size_over(host_of(s->lanes->nest), vectors, s->team), &needed))
    s->slots = WEFT_MAX(WEFT_MIN(s->slots, needed), 1);
}
