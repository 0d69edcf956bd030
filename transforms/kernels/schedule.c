// The cost model. On a GPU it rests on three facts. Memory runs at full speed only if each
// multiprocessor has some 32 KiB of loads in flight, and in accesses of 16 bytes. A thread can hold
// about 32 values per input without costing occupancy. A kernel too small to fill the device is as
// slow as its longest thread.
#include "schedule.h"

#include "phases.h"

enum {
  MAP_THREADS = 256,
  MIN_THREADS = 128,
  MAX_THREADS = 512,
  MAX_PORTABLE_CLUSTER = 8,
  LOOP_THREADS = 256,
  LOOP_SLOTS = 4,
  BYTES_IN_FLIGHT = 32,    // for each thread of a map
  RESIDENT_ELEMENTS = 32,  // for each thread; half as many beside the sums of by-products
  MIN_TEAM = 8,            // narrower ones would not use whole cache lines
  STASH_BYTES = 32 << 10,  // for each block, so that several overlap their loads and stores
  TINY_ELEMENTS = 1 << 15, // up to here vectors gain nothing, and cost a variant
  MIN_ROW_VECTORS = 4,     // for a map to go by rows

  LONG_ROW = 1 << 18, // too long for one cluster to do alone
  LONG_COLUMN = 1 << 10,
  MAX_PARTS = 1 << 10,

  HOST_BLOCK_ELEMENTS = 1 << 12,
  HOST_COLUMN_LANES = 64,
};

static Host *host_of(const Nest *nest) { return nest->job->body->host; }

static bool is_tiny(const Nest *nest) {
  const Host *host = host_of(nest);
  const WeftSize *elements = size_times(host, nest->extent[VAR_ROW], nest->extent[VAR_COLUMN]);
  return host->target.is_gpu && size_at_most(host, elements, TINY_ELEMENTS);
}

static bool has_atomics(const Nest *nest) {
  return host_of(nest)->target.is_gpu && nest->stores.count &&
         nest->stores.items->kind != WEFT_SCATTER_SET;
}

//===--- Vectors ---------------------------------------------------------------------------===//

typedef struct {
  int var, limit;
  bool may_peel;  // to align each row's vectors
  bool may_leave; // a rest that does not fill a vector
} Wanted;

static bool suits(Nest *nest, Trust trust, Wanted wanted, int count, const Expr *peeled) {
  Assumptions trial = assumptions_create(host_of(nest), trust);
  Stream stream = nest_main_stream(nest, wanted.var);
  Lanes *lanes = lanes_create(nest, &trial, wanted.var, count, peeled);
  return (wanted.may_leave || assume_multiple(&trial, nest->extent[wanted.var], count)) &&
         (!stream.memref || lanes_move_whole(lanes, stream));
}

// The widest vectors in which the main stream moves whole.
static Lanes *choose_lanes(Nest *nest, Assumptions *a, Wanted wanted) {
  const Host *host = host_of(nest);
  int limit = a->trust == TRUST_NOTHING || has_atomics(nest) ? 1 : wanted.limit;
  while (limit > 1 && size_at_most(host, nest->extent[wanted.var], limit / 2)) limit /= 2;
  const Expr *offset = nest_main_stream(nest, wanted.var).offset;
  for (int count = limit; count > 1; count /= 2) {
    if (suits(nest, a->trust, wanted, count, NULL))
      return lanes_create(nest, a, wanted.var, count, NULL);
    bool is_worth_peeling = wanted.may_peel && host->target.is_gpu &&
                            !size_at_most(host, nest->extent[wanted.var], MIN_ROW_VECTORS * count);
    if (is_worth_peeling && suits(nest, a->trust, wanted, count, offset))
      return lanes_create(nest, a, wanted.var, count, offset);
  }
  // The host gains from vector arithmetic even if it must gather.
  return lanes_create(nest, a, wanted.var, host->target.is_gpu ? 1 : limit, NULL);
}

static Lanes *lanes_along_row(Nest *nest, Assumptions *a, int limit) {
  limit = WEFT_MIN(limit, nest_widest_vector(nest, VAR_COLUMN));
  return choose_lanes(nest, a, (Wanted){VAR_COLUMN, limit, true, true});
}

static Schedule start_schedule(Lanes *lanes) {
  const Host *host = host_of(lanes->nest);
  const WeftSize *one = size_of(host, 1), *extent = lanes->nest->extent[lanes->var];
  return (Schedule){lanes,
                    IN_PLACE,
                    1,
                    .is_ragged = lanes->peeled || !size_is_multiple(extent, lanes->count),
                    .team = one,
                    .teams = one,
                    .splits = one};
}

// No more than this many whole vectors fit in a row.
static const WeftSize *count_vectors(const Schedule *s) {
  const Host *host = host_of(s->lanes->nest);
  const WeftSize *count = size_of(host, schedule_runs_across(s) ? 1 : s->lanes->count);
  return weft_size_floor_div(host->sizes, s->lanes->nest->extent[VAR_COLUMN], count);
}

// Divides a row among blocks, in whole cache lines.
static void split_row(Schedule *s, const WeftSize *splits) {
  const Host *host = host_of(s->lanes->nest);
  s->splits = splits;
  s->share = count_vectors(s);
  if (weft_size_is(splits, 1)) return;
  s->share = weft_size_scale(host->sizes,
                             size_per(host, size_over(host, s->share, splits), MIN_TEAM), MIN_TEAM);
}

// Gives each block a fixed share, and a row at least one block.
static void cut_row(Schedule *s, const WeftSize *share) {
  const Host *host = host_of(s->lanes->nest);
  s->share = share;
  s->splits = size_over(host, count_vectors(s), share);
  if (s->is_ragged) s->splits = weft_size_max(host->sizes, s->splits, size_of(host, 1));
}

static void fill_block(Schedule *s, int threads) {
  const Host *host = host_of(s->lanes->nest);
  int64_t team = MAX_THREADS;
  weft_size_is_constant(s->team, &team);
  s->teams = size_over(host, size_of(host, threads), s->team);
  s->max_threads = WEFT_MAX(team, threads);
}

// The smallest team that holds `vectors` in `slots` slots.
static const WeftSize *team_for(Host *host, const WeftSize *vectors, int slots, int limit) {
  const WeftSize *narrowest = size_clamp(host, vectors, 1, MIN_TEAM);
  return size_power_of_two(
      host, weft_size_max(host->sizes, size_per(host, vectors, slots), narrowest), limit);
}

// Drops the slots that no thread would use.
static void trim_slots(Schedule *s, const WeftSize *vectors) {
  int64_t needed;
  if (weft_size_is_constant(size_over(host_of(s->lanes->nest), vectors, s->team), &needed))
    s->slots = WEFT_MAX(WEFT_MIN(s->slots, needed), 1);
}

//===--- Maps ------------------------------------------------------------------------------===//

static bool goes_by_rows(Nest *flat, Nest *rows, Trust trust) {
  Host *host = host_of(flat);
  int count = nest_widest_vector(flat, VAR_COLUMN);
  int64_t length = weft_size_typical(rows->extent[VAR_COLUMN]);
  if (rows == flat || trust == TRUST_NOTHING || is_tiny(flat) || has_atomics(flat)) return false;
  // The host would rather not divide for every vector.
  if (!host->target.is_gpu && length >= MIN_ROW_VECTORS * count) return true;
  Assumptions trial = assumptions_create(host, trust);
  Lanes *lanes = lanes_along_row(flat, &trial, count);
  if (lanes->count == count && lanes_are_regular(lanes)) return false;
  return length > (host->target.is_gpu ? MIN_ROW_VECTORS * count : count / 4);
}

void schedule_map(Schedule *s, Nest *flat, Nest *rows, Assumptions *a, bool is_batched) {
  Host *host = a->host;
  Nest *nest = goes_by_rows(flat, rows, a->trust) ? rows : flat;
  bool is_brief = is_tiny(nest) && !is_batched;
  *s = start_schedule(lanes_along_row(nest, a, is_brief ? 1 : INT32_MAX));
  int count = s->lanes->count;
  s->hides_length = is_batched && nest == flat;
  s->is_ragged |= s->hides_length && count > 1;
  if (!host->target.is_gpu) return cut_row(s, size_of(host, HOST_BLOCK_ELEMENTS / count));

  int bytes = count * WEFT_MAX(nest_streamed_bytes(nest), 2);
  s->residence = IN_REGISTERS;
  s->slots = is_brief ? 1 : WEFT_MIN(power_of_two_above(BYTES_IN_FLIGHT / bytes), LOOP_SLOTS);
  s->team = size_of(host, MAP_THREADS);
  if (nest == rows && rows != flat) {
    s->slots = WEFT_MAX(s->slots, 2);
    s->team = team_for(host, count_vectors(s), s->slots, MAP_THREADS);
    trim_slots(s, count_vectors(s));
  }
  fill_block(s, MAP_THREADS);
  s->max_threads = MAP_THREADS;
  cut_row(s, weft_size_scale(host->sizes, s->team, s->slots));
}

//===--- Reductions along rows -------------------------------------------------------------===//

// How many threads each row may have before the device is full.
static int64_t spare_threads(const Nest *nest) {
  int64_t rows = 0;
  if (!weft_size_is_constant(nest->extent[VAR_ROW], &rows) || !rows) return 1;
  return power_of_two_below(host_of(nest)->target.processors * MAX_THREADS / rows);
}

static bool assume_row_fits(const Schedule *s, Assumptions *a, int64_t vectors) {
  a->bounds_rows = !size_at_most(a->host, count_vectors(s), vectors);
  return assume_at_most(a, count_vectors(s), size_of(a->host, vectors));
}

static bool keep_in_registers(Schedule *s, Assumptions *a) {
  Host *host = a->host;
  const Nest *nest = s->lanes->nest;
  bool has_by_products = nest->by_products.count;
  int elements = RESIDENT_ELEMENTS >> (has_by_products || nest_streamed_bytes(nest) > 8);
  s->is_clustered = s->residence == IN_CLUSTER_REGISTERS;
  // Only by-products need registers so badly.
  if (s->is_clustered && (!has_by_products || host->target.max_cluster == 1)) return false;
  int blocks = s->is_clustered ? MAX_PORTABLE_CLUSTER : 1;
  s->slots = WEFT_MIN(elements / s->lanes->count, 2 * LOOP_SLOTS);
  const WeftSize *vectors = count_vectors(s);
  if (!assume_row_fits(s, a, s->slots * MAX_THREADS * blocks)) return false;

  split_row(s, size_power_of_two(host, size_per(host, vectors, s->slots * MAX_THREADS), blocks));
  s->team = s->is_clustered ? size_of(host, MAX_THREADS)
                            : team_for(host, s->share, s->slots, MAX_THREADS);
  if (!has_by_products) {
    int64_t spare = WEFT_MIN(spare_threads(nest), MAX_THREADS);
    s->team = weft_size_max(host->sizes, s->team, size_power_of_two(host, vectors, spare));
  }
  // The rest of a row takes a slot for each thread that the team lacks.
  if (s->is_ragged) {
    int rest = (s->lanes->peeled ? 2 : 1) * s->lanes->count;
    bool is_known = weft_size_is_constant(s->team, NULL);
    s->team = weft_size_max(host->sizes, s->team, size_of(host, is_known ? rest / 2 : rest));
  }
  trim_slots(s, s->share);
  fill_block(s, MIN_THREADS);
  if (has_by_products) s->min_blocks = MAX_THREADS / s->max_threads;
  return true;
}

Exprs schedule_stashed_loads(Lanes *lanes) {
  Nest *nest = lanes->nest;
  Phases phases = phases_find(nest, true);
  Exprs loads = {nest->graph.arena};
  int *sweeps = WEFT_NEW_ARRAY(loads.arena, int, nest->graph.count);
  for (int sweep = 0; sweep < phases.count; sweep++)
    WEFT_FOR_EACH (it, phases_loads(&phases, sweep)) {
      const Expr *load = *it;
      if (++sweeps[load->id] == 2 && nest_streams(nest, load) && !load->mask &&
          lanes->count * weft_type_element_bytes(load->type) >= 4 &&
          lanes_move_whole(lanes, (Stream){load->value, load->args[0]}))
        WEFT_PUSH(&loads, load);
    }
  return loads;
}

// With few rows, a cluster for each brings more multiprocessors to bear.
static void split_among_cluster(Schedule *s, const WeftSize *at_least) {
  Host *host = host_of(s->lanes->nest);
  int64_t spare = spare_threads(s->lanes->nest) * 4 / LOOP_THREADS;
  const WeftSize *busy =
      size_clamp(host, size_per(host, count_vectors(s), 2 * LOOP_THREADS), 1, spare);
  split_row(s, size_power_of_two(host, weft_size_max(host->sizes, at_least, busy),
                                 host->target.max_cluster));
  s->is_clustered = !weft_size_is(s->splits, 1);
}

static bool keep_in_shared_memory(Schedule *s, Assumptions *a) {
  Host *host = a->host;
  int bytes = 0, streamed = s->lanes->count * nest_streamed_bytes(s->lanes->nest);
  WEFT_FOR_EACH (load, schedule_stashed_loads(s->lanes))
    bytes += s->lanes->count * weft_type_element_bytes((*load)->type);
  if (!bytes || s->lanes->nest->by_products.count) return false;
  int64_t fitting = (host->target.shared_bytes / 2 / bytes - MIN_TEAM) * host->target.max_cluster;
  if (!assume_row_fits(s, a, fitting)) return false;
  split_among_cluster(s, size_per(host, count_vectors(s), STASH_BYTES / bytes));
  s->slots = streamed > bytes ? LOOP_SLOTS : 1;
  bool is_large = weft_size_typical(s->share) * bytes > 3 * STASH_BYTES / 2;
  s->team = size_of(host, is_large ? MAX_THREADS : LOOP_THREADS);
  fill_block(s, LOOP_THREADS);
  return true;
}

static void read_in_place(Schedule *s, Trust trust) {
  const Nest *nest = s->lanes->nest;
  Host *host = host_of(nest);
  s->slots = LOOP_SLOTS;
  s->team = size_of(host, LOOP_THREADS);
  if (nest->unfinished.count) {
    split_row(s, nest->job->parts);
  } else if (trust == TRUST_NOTHING || nest->by_products.count) {
    split_row(s, size_of(host, 1));
    s->team = team_for(host, s->share, s->slots, LOOP_THREADS);
  } else {
    split_among_cluster(s, size_of(host, 1));
  }
  trim_slots(s, s->share);
  fill_block(s, LOOP_THREADS);
  s->max_threads = LOOP_THREADS;
}

bool schedule_rows(Schedule *s, Nest *nest, Assumptions *a, Residence residence) {
  Host *host = a->host;
  bool must_loop = !host->target.is_gpu || a->trust == TRUST_NOTHING || nest->unfinished.count;
  if (must_loop && residence != IN_PLACE) return false;
  int limit = nest->by_products.count && host->target.is_gpu ? MIN_TEAM : INT32_MAX;
  if (is_tiny(nest) && size_at_most(host, nest->extent[VAR_COLUMN], LOOP_SLOTS * MAX_THREADS))
    limit = 1;
  *s = start_schedule(lanes_along_row(nest, a, limit));
  s->residence = residence;
  if (!host->target.is_gpu) {
    split_row(s, nest->unfinished.count ? nest->job->parts : size_of(host, 1));
    return true;
  }
  // A row of unknown length need not pay for a rest that it will rarely have.
  if (!s->lanes->peeled)
    s->is_ragged = !assume_multiple(a, nest->extent[VAR_COLUMN], s->lanes->count);
  if (schedule_is_resident(s)) return keep_in_registers(s, a);
  s->is_online = true;
  if (residence == IN_SHARED_MEMORY) return keep_in_shared_memory(s, a);
  read_in_place(s, a->trust);
  return true;
}

const WeftSize *count_by_product_parts(Host *host, const WeftSize *rows, const WeftSize *columns) {
  int processors = host->target.processors;
  if (!host->target.is_gpu) return size_clamp(host, size_per(host, rows, 32), 0, processors);
  // As many teams as run at once. A multiple of the lanes keeps each team's rows aligned alike.
  const WeftSize *team = size_power_of_two(host, size_per(host, columns, RESIDENT_ELEMENTS / 2),
                                           MAX_PORTABLE_CLUSTER * MAX_THREADS);
  const WeftSize *octets =
      weft_size_floor_div(host->sizes, size_of(host, processors * MAX_THREADS / MIN_TEAM),
                          weft_size_max(host->sizes, team, size_of(host, MIN_TEAM)));
  octets = weft_size_max(host->sizes, octets, size_of(host, 1));
  return weft_size_min(host->sizes, rows, weft_size_scale(host->sizes, octets, MIN_TEAM));
}

//===--- Reductions down columns -----------------------------------------------------------===//

static Lanes *lanes_across_rows(Nest *nest, Assumptions *a) {
  bool is_gpu = a->host->target.is_gpu;
  int limit = !is_gpu ? HOST_COLUMN_LANES : is_tiny(nest) ? 1 : nest_widest_vector(nest, VAR_ROW);
  Lanes *lanes = choose_lanes(nest, a, (Wanted){VAR_ROW, limit, false, !is_gpu});
  if (is_gpu) assume_multiple(a, nest->extent[VAR_ROW], lanes->count);
  return lanes;
}

void schedule_columns(Schedule *s, Nest *nest, Assumptions *a) {
  Host *host = a->host;
  *s = start_schedule(lanes_across_rows(nest, a));
  split_row(s, nest->unfinished.count ? nest->job->parts : size_of(host, 1));
  if (!host->target.is_gpu) return;

  int64_t vectors = weft_size_typical(size_per(host, nest->extent[VAR_ROW], s->lanes->count));
  int64_t length = weft_size_typical(s->share), teams = WARP, threads = LOOP_THREADS;
  if (!nest->unfinished.count) {
    // Narrower blocks, for more of them, as long as each still reads whole sectors.
    int narrowest = s->lanes->count > 1 ? 2 : MIN_TEAM;
    teams =
        WEFT_MAX(WEFT_MIN(power_of_two_below(vectors / host->target.processors), WARP), narrowest);
    if (teams < WARP) threads = MAX_THREADS;
  }
  teams = WEFT_MIN(teams, power_of_two_above(vectors));
  int64_t team = WEFT_MIN(threads / teams, power_of_two_above(length / LOOP_SLOTS));
  team = WEFT_MAX(team, WEFT_MIN(MIN_THREADS / teams, power_of_two_above(length)));
  teams = WEFT_MAX(teams, WARP / team);
  s->is_ragged = false;
  s->slots = s->lanes->count * nest_streamed_bytes(nest) < 8 ? 2 * LOOP_SLOTS : LOOP_SLOTS;
  s->team = size_of(host, team);
  s->teams = size_of(host, teams);
  s->max_threads = team * teams;
  trim_slots(s, s->share);
}

void schedule_serial(Schedule *s, Nest *nest, Assumptions *a, bool runs_across) {
  Host *host = a->host;
  bool has_vectors = runs_across && !host->target.is_gpu;
  *s = start_schedule(has_vectors ? lanes_across_rows(nest, a)
                                  : lanes_create(nest, a, VAR_ROW, 1, NULL));
  split_row(s, size_of(host, 1));
  if (host->target.is_gpu) fill_block(s, MIN_THREADS);
}

//===--- Splitting reductions among launches -----------------------------------------------===//

const WeftSize *count_parts(Host *host, const WeftSize *rows, const WeftSize *columns,
                            bool runs_across, const WeftSize **excess) {
  Target target = host->target;
  // The rows that fill the device, the shortest that are worth splitting, and the shortest part.
  int64_t full = target.processors, long_row = 1 << 16, part = 1 << 14;
  if (target.is_gpu && runs_across) {
    full *= 8 * LOOP_THREADS, long_row = LONG_COLUMN, part = 64;
  } else if (target.is_gpu) {
    full *= 8, long_row = LONG_ROW * target.max_cluster / 16, part = 1 << 13;
  } else if (runs_across) {
    full *= 16 * HOST_COLUMN_LANES, long_row = 256, part = 128;
  }
  const WeftSize *parts = weft_size_min(host->sizes, size_over(host, size_of(host, full), rows),
                                        size_per(host, columns, part));
  *excess = weft_size_min(host->sizes, weft_size_offset(host->sizes, columns, -long_row),
                          weft_size_sub(host->sizes, size_of(host, full / 4), rows));
  return size_at_most(host, *excess, 0) ? NULL : size_clamp(host, parts, 1, MAX_PARTS);
}
