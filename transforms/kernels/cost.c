#include "cost.h"

#include "atomics.h"
#include "monoid.h"

enum {
  TINY_ELEMENTS = 1 << 15,
  HEAVY_BYTES = 8,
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

Trust highest_trust(const Nest *nest) {
  const WeftSize *length = nest->extent[VAR_COLUMN];
  bool has_hint = !weft_size_is_constant(length, NULL) && weft_size_is_hinted(length) &&
                  weft_size_typical(length) > 0;
  return host_of(nest)->target.is_gpu && has_hint ? TRUST_HINTS : TRUST_SIZES;
}

const WeftSize *planned_length(const Nest *nest, Trust trust) {
  const WeftSize *length = nest->extent[VAR_COLUMN];
  return trust == TRUST_HINTS ? size_of(host_of(nest), weft_size_typical(length)) : length;
}

void admit_similar_rows(Schedule *s, int64_t most) {
  Assumptions *a = s->lanes->assumptions;
  if (a->trust != TRUST_HINTS) return;
  int64_t least = WEFT_MIN(weft_size_typical(count_vectors(s)), most / 2 + 1);
  s->length = s->lanes->nest->extent[VAR_COLUMN];
  assume_at_most(a, size_of(a->host, least), count_vectors(s));
  assume_at_most(a, count_vectors(s), size_of(a->host, most));
}

static bool suits(Nest *nest, Trust trust, Wanted wanted, int count, const Expr *peeled) {
  Assumptions trial = assumptions_create(host_of(nest), trust);
  Stream stream = nest_main_stream(nest, wanted.var);
  Lanes *lanes = lanes_create(nest, &trial, wanted.var, count, peeled);
  return (wanted.may_leave || assume_multiple(&trial, nest->extent[wanted.var], count)) &&
         (!stream.memref || lanes_move_whole(lanes, stream));
}

bool is_heavy(const Nest *nest) { return nest_bytes_per_element(nest) >= HEAVY_BYTES; }

// In a short row, the head and the tail of wide vectors would cost the most.
static bool is_worth_peeling(const Nest *nest, const WeftSize *length, int count) {
  int fewest_vectors = count == 2 ? 8 : 14;
  if (is_heavy(nest)) fewest_vectors = count < nest_widest_vector(nest, VAR_COLUMN) ? 4 : 8;
  return host_of(nest)->target.is_gpu &&
         !size_at_most(host_of(nest), length, fewest_vectors * count);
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
  const WeftSize *length =
      wanted.var == VAR_COLUMN ? planned_length(nest, a->trust) : nest->extent[wanted.var];
  while (limit > 1 && size_at_most(host, length, limit / 2)) limit /= 2;
  const Expr *offset = nest_main_stream(nest, wanted.var).offset;
  for (int count = limit; count > 1; count /= 2) {
    if (suits(nest, a->trust, wanted, count, NULL))
      return lanes_create(nest, a, wanted.var, count, NULL);
    if (wanted.may_peel && is_worth_peeling(nest, length, count) &&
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
      .length = planned_length(lanes->nest, lanes->assumptions->trust),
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
  return weft_size_floor_div(host->sizes, s->length, count);
}

bool assume_row_fits(const Schedule *s, Assumptions *a, int64_t vectors) {
  a->bounds_rows = !size_at_most(a->host, count_vectors(s), vectors);
  return assume_at_most(a, count_vectors(s), size_of(a->host, vectors));
}

void fit_registers(Schedule *s, int elements) {
  s->slots = WEFT_MIN(elements / s->lanes->count, 2 * LOOP_SLOTS);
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
  const WeftSize *length = s->length;
  // Its slots are not trimmed, so a wider team would leave them empty.
  if (!weft_size_is_constant(length, NULL)) return 2;
  if (size_is_multiple(length, LINE_VECTORS)) return LINE_VECTORS;
  if (size_at_most(host_of(nest), length, LINE_VECTORS / 2)) return 1;
  int widest = is_heavy(nest) ? LINE_VECTORS : LINE_VECTORS / 2;
  return size_at_most(host_of(nest), length, 3 * LINE_VECTORS) ? widest / 2 : widest;
}

const WeftSize *team_for(const Schedule *s, const WeftSize *vectors, int limit) {
  Host *host = host_of(s->lanes->nest);
  const WeftSize *narrowest = size_clamp(host, vectors, 1, narrowest_team(s));
  return size_power_of_two(
      host, weft_size_max(host->sizes, size_per(host, vectors, s->slots), narrowest), limit);
}

void widen_team(Schedule *s, const WeftSize *at_least) {
  s->team = weft_size_max(host_of(s->lanes->nest)->sizes, s->team, at_least);
}

void make_room_for_rest(Schedule *s) {
  int rest = !s->is_ragged ? 1 : (s->lanes->peeled ? 2 : 1) * s->lanes->count;
  widen_team(s, size_of(host_of(s->lanes->nest), rest / 2));
}

void trim_slots(Schedule *s, const WeftSize *vectors) {
  int64_t needed;
  if (weft_size_is_constant(size_over(host_of(s->lanes->nest), vectors, s->team), &needed))
    s->slots = WEFT_MAX(WEFT_MIN(s->slots, needed), 1);
}
