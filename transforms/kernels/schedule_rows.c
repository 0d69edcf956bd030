// The cost model of reductions along rows. A row is read from memory once: it stays in registers if
// it fits, else in the shared memory of a block or a cluster, and only else is it read again.
#include "cost.h"
#include "phases.h"

enum {
  RESIDENT_ELEMENTS = 32, // for each thread
  STASH_BYTES = 64 << 10, // for each block, so that several overlap their loads and stores
  SCALAR_TEAM = 8,        // the widest that takes a short row in single elements
};

static bool has_linear_rows(const Nest *nest) {
  const Expr *offset = nest_main_stream(nest, VAR_COLUMN).offset;
  return !offset || position_is_linear(offset);
}

static Lanes *lanes_along_row(Nest *nest, Assumptions *a) {
  const WeftSize *length = nest->extent[VAR_COLUMN];
  Wanted wanted = {VAR_COLUMN, nest_widest_vector(nest, VAR_COLUMN), .may_peel = true,
                   .may_leave = true};
  if (nest->by_products.count && a->host->target.is_gpu) {
    wanted.limit = WEFT_MIN(wanted.limit, BY_PRODUCT_LANES);
    // A team sums the same columns of all its rows, so they must all have the same head.
    wanted.may_peel = !size_is_multiple(length, BY_PRODUCT_LANES) && has_linear_rows(nest);
  }
  if (is_tiny(nest) && size_at_most(a->host, length, LOOP_SLOTS * MAX_THREADS)) wanted.limit = 1;
  return choose_lanes(nest, a, wanted);
}

// How many threads each row may have before the device is full.
static int64_t spare_threads(const Nest *nest) {
  int64_t rows = 0;
  if (!weft_size_is_constant(nest->extent[VAR_ROW], &rows) || !rows) return 1;
  return power_of_two_below(host_of(nest)->target.processors * MAX_THREADS / rows);
}

//===--- In registers ----------------------------------------------------------------------===//

// Teams are powers of two, so a row of unknown length leaves up to half of the slots empty. The
// count of slots decides at which lengths it leaves none.
static void favor_typical_row(Schedule *s) {
  const WeftSize *vectors = count_vectors(s);
  if (weft_size_is_constant(vectors, NULL) || s->slots <= 2) return;
  int64_t needed = weft_size_typical(vectors);
  if (needed > s->slots * MAX_THREADS) return;
  while (needed > s->slots) needed = (needed + 1) / 2;
  s->slots = WEFT_MAX(needed, s->slots / 2 + 1);
}

// Empty slots would load their weights for nothing, and all slots would hold them from the start.
// But only whole vectors are worth a branch.
static bool gains_from_skipping(const Schedule *s) {
  const Nest *nest = s->lanes->nest;
  if (is_heavy(nest) || s->lanes->count < nest_widest_vector(nest, VAR_COLUMN) ||
      (!s->is_ragged && weft_size_is_constant(s->team, NULL)))
    return false;
  Phases phases = phases_find(nest, false);
  WEFT_FOR_EACH (it, phases.accumulations)
    if (it->sweep == phases.count - 1) return false;
  WEFT_FOR_EACH (load, phases_loads(&phases, phases.count - 1))
    if ((*load)->varies == var_bit(VAR_COLUMN)) return true;
  return false;
}

static bool keep_in_registers(Schedule *s, Assumptions *a) {
  Host *host = a->host;
  fit_registers(s, lanes_streamed_bytes(s->lanes) > 8 ? RESIDENT_ELEMENTS / 2 : RESIDENT_ELEMENTS);
  favor_typical_row(s);
  // A cluster would have too few of its loads in flight.
  if (s->residence != IN_REGISTERS || !assume_row_fits(s, a, s->slots * MAX_THREADS)) return false;
  split_row(s, size_of(host, 1));
  s->team = team_for(s, s->share, MAX_THREADS);
  widen_team(
      s, size_power_of_two(host, s->share, WEFT_MIN(spare_threads(s->lanes->nest), MAX_THREADS)));
  make_room_for_rest(s);
  trim_slots(s, s->share);
  fill_block(s, size_at_most(host, s->team, WARP / 2) ? USUAL_THREADS : MIN_THREADS);
  s->skips_empty_slots = gains_from_skipping(s);
  return true;
}

static bool keep_resident(Schedule *s, Assumptions *a) {
  if (!(s->lanes->nest->by_products.count ? keep_beside_by_products : keep_in_registers)(s, a))
    return false;
  admit_similar_rows(s, s->slots * weft_size_typical(size_times(a->host, s->team, s->splits)));
  split_row(s, s->splits);
  return true;
}

//===--- In loops --------------------------------------------------------------------------===//

static bool is_worth_stashing(Lanes *lanes, const Expr *expr) {
  if (!host_of(lanes->nest)->target.is_gpu) {
    WeftScalarCode code = weft_scalar_code(expr->kind == EXPR_APPLY ? expr->op : NULL);
    return expr_varies_with(expr, VAR_COLUMN) && code >= WEFT_MATH_ACOS && code <= WEFT_MATH_RSQRT;
  }
  return nest_streams(lanes->nest, expr) && !expr->mask &&
         lanes->count * weft_type_element_bytes(expr->type) >= 4 &&
         lanes_move_whole(lanes, (Stream){expr->value, expr->args[0]});
}

// Finds what several sweeps need, and returns the bytes of one vector of each.
static int choose_stashed(Schedule *s) {
  Nest *nest = s->lanes->nest;
  Phases phases = phases_find(nest, s->is_online);
  int *sweeps = WEFT_NEW_ARRAY(nest->graph.arena, int, nest->graph.count), bytes = 0;
  s->stashed = (Exprs){nest->graph.arena};
  for (int sweep = 0; sweep < phases.count; sweep++)
    WEFT_FOR_EACH (it, phases_exprs(&phases, sweep)) {
      if (++sweeps[(*it)->id] != 2 || !is_worth_stashing(s->lanes, *it)) continue;
      WEFT_PUSH(&s->stashed, *it);
      bytes += s->lanes->count * weft_type_element_bytes((*it)->type);
    }
  return bytes;
}

// With few rows, a cluster for each brings more multiprocessors to bear.
static void split_among_cluster(Schedule *s, const WeftSize *at_least) {
  Host *host = host_of(s->lanes->nest);
  int64_t spare = spare_threads(s->lanes->nest) * 4 / USUAL_THREADS;
  const WeftSize *busy =
      size_clamp(host, size_per(host, count_vectors(s), 2 * USUAL_THREADS), 1, spare);
  split_row(s, size_power_of_two(host, weft_size_max(host->sizes, at_least, busy),
                                 host->target.max_cluster));
  s->is_clustered = !weft_size_is(s->splits, 1);
}

static bool keep_in_shared_memory(Schedule *s, Assumptions *a) {
  Host *host = a->host;
  int bytes = choose_stashed(s), streamed = s->lanes->count * lanes_streamed_bytes(s->lanes);
  if (!bytes || s->lanes->nest->by_products.count) return false;
  int64_t fitting = (host->target.shared_bytes / 2 / bytes - WARP) * host->target.max_cluster;
  if (!assume_row_fits(s, a, fitting)) return false;
  split_among_cluster(s, size_per(host, count_vectors(s), STASH_BYTES / bytes));
  s->slots = streamed > bytes ? LOOP_SLOTS : 2;
  s->team = size_of(host, USUAL_THREADS);
  fill_block(s, USUAL_THREADS);
  return true;
}

static void read_in_place(Schedule *s, Trust trust) {
  const Nest *nest = s->lanes->nest;
  Host *host = host_of(nest);
  s->slots = LOOP_SLOTS;
  s->team = size_of(host, USUAL_THREADS);
  if (nest->unfinished.count) {
    split_row(s, nest->job->parts);
  } else if (trust == TRUST_NOTHING) {
    split_row(s, size_of(host, 1));
    s->team = team_for(s, s->share, USUAL_THREADS);
  } else {
    // Few teams sum by-products, so each must be large.
    int per_block = USUAL_THREADS * LOOP_SLOTS;
    split_among_cluster(s, nest->by_products.count ? size_per(host, count_vectors(s), per_block)
                                                   : size_of(host, 1));
  }
  trim_slots(s, s->share);
  fill_block(s, USUAL_THREADS);
  s->max_threads = USUAL_THREADS;
}

static bool schedule_host_rows(Schedule *s, Assumptions *a) {
  const Nest *nest = s->lanes->nest;
  const Host *host = host_of(nest);
  if (nest->by_products.count && !phases_find(nest, false).accumulations.count)
    cut_row(s, size_of(host, HOST_BLOCK_ELEMENTS / s->lanes->count));
  else
    split_row(s, nest->unfinished.count ? nest->job->parts : size_of(host, 1));
  if (s->residence != IN_SHARED_MEMORY) return s->residence == IN_PLACE;
  int bytes = choose_stashed(s);
  if (!bytes || !assume_row_fits(s, a, host->target.shared_bytes / bytes - 1)) return false;
  if (weft_size_is_constant(s->share, &s->stashed_vectors))
    s->stashed_vectors++;
  else
    s->stashed_vectors = host->target.shared_bytes / bytes;
  return true;
}

static bool keep_in_scalars(Schedule *s, Nest *nest, Assumptions *a) {
  if (!a->host->target.is_gpu || a->trust != TRUST_SIZES || nest->unfinished.count ||
      nest->by_products.count || weft_size_is_constant(nest->extent[VAR_COLUMN], NULL))
    return false;
  *s = start_schedule(lanes_create(nest, a, VAR_COLUMN, 1, NULL));
  s->residence = IN_SCALARS;
  s->slots = 2 * LOOP_SLOTS;
  favor_typical_row(s);
  // Rows that are likely to be whole vectors are better off in those, unless they are very short.
  bool is_whole = weft_size_typical(count_vectors(s)) % nest_widest_vector(nest, VAR_COLUMN) == 0;
  int widest_team = is_whole ? SCALAR_TEAM / 2 : SCALAR_TEAM;
  if (!assume_row_fits(s, a, widest_team * s->slots)) return false;
  split_row(s, size_of(a->host, 1));
  s->team = size_power_of_two(a->host, size_per(a->host, s->share, s->slots), widest_team);
  fill_block(s, USUAL_THREADS);
  return true;
}

bool schedule_rows(Schedule *s, Nest *nest, Assumptions *a, Residence residence) {
  Host *host = a->host;
  if (residence == IN_SCALARS) return keep_in_scalars(s, nest, a);
  bool must_loop = a->trust == TRUST_NOTHING || nest->unfinished.count;
  if (must_loop && residence != IN_PLACE) return false;
  *s = start_schedule(lanes_along_row(nest, a));
  s->residence = residence;
  if (!host->target.is_gpu) return schedule_host_rows(s, a);
  // A row of unknown length need not pay for a rest that it will rarely have.
  if (!s->lanes->peeled)
    s->is_ragged = !assume_multiple(a, nest->extent[VAR_COLUMN], s->lanes->count);
  if (schedule_is_resident(s)) return keep_resident(s, a);
  if (a->trust == TRUST_HINTS) return false;
  s->is_online = true;
  if (residence == IN_SHARED_MEMORY) return keep_in_shared_memory(s, a);
  read_in_place(s, a->trust);
  return true;
}

bool clusters_hold_rows(Nest *nest) {
  Host *host = host_of(nest);
  int64_t rows;
  if (host->target.max_cluster == 1 || !weft_size_is_constant(nest->extent[VAR_COLUMN], NULL) ||
      !weft_size_is_constant(nest->extent[VAR_ROW], &rows) ||
      rows < 2 * host->target.processors / host->target.max_cluster)
    return false;
  Assumptions trial = assumptions_create(host, TRUST_SIZES);
  return schedule_rows(&(Schedule){0}, nest, &trial, IN_SHARED_MEMORY);
}
