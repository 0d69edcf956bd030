// The cost model of rows whose columns are summed too. Each team keeps those sums in registers over
// many rows, so there are just as many teams as the device runs at once.
#include "cost.h"

enum {
  ELEMENTS = 2 * BY_PRODUCT_LANES, // that a thread has registers for, beside their sums
  MIN_PARTS = 128,
  ROWS_PER_PART = 4, // with fewer, the partial sums would outweigh the rows
  PORTABLE_CLUSTER = 8,
  MAX_GROUPS = 8, // of multiprocessors, in one of which a cluster must lie
};

// Each block fills a multiprocessor.
static int largest_cluster(Target target) {
  int certain = WEFT_MAX(power_of_two_below(target.processors / MAX_GROUPS), PORTABLE_CLUSTER);
  return WEFT_MIN(target.max_cluster, certain);
}

// A thread with a single slot needs fewer registers, and has fewer bytes in flight.
static int threads_per_processor(bool has_one_slot) {
  return has_one_slot ? MAX_THREADS * 3 / 2 : MAX_THREADS;
}

// Few blocks run at once, so they can least afford warps whose slots are empty.
static const WeftSize *whole_warps(const Host *host, const WeftSize *threads,
                                   const WeftSize *otherwise) {
  bool is_known = weft_size_is_constant(threads, NULL) && !size_at_most(host, threads, WARP);
  return is_known ? weft_size_scale(host->sizes, size_per(host, threads, WARP), WARP) : otherwise;
}

// The next row's loads do not cover the latency of memory if teams leave much of a multiprocessor
// empty, or wait for many other blocks. Anywhere else, prefetching only costs.
static bool needs_prefetch(const Schedule *s) {
  const Host *host = host_of(s->lanes->nest);
  int64_t team;
  if (s->is_clustered) return !size_at_most(host, s->splits, PORTABLE_CLUSTER);
  return weft_size_is_constant(s->team, &team) && MAX_THREADS / team * team < MAX_THREADS * 3 / 4;
}

bool keep_beside_by_products(Schedule *s, Assumptions *a) {
  Host *host = a->host;
  s->is_clustered = s->residence == IN_CLUSTER_REGISTERS;
  int blocks = s->is_clustered ? largest_cluster(host->target) : 1;
  fit_registers(s, ELEMENTS);
  if ((s->is_clustered && blocks == 1) || !assume_row_fits(s, a, s->slots * MAX_THREADS * blocks))
    return false;
  split_row(
      s, size_power_of_two(host, size_per(host, count_vectors(s), s->slots * MAX_THREADS), blocks));
  s->team = s->is_clustered ? size_of(host, MAX_THREADS) : team_for(s, s->share, MAX_THREADS);
  make_room_for_rest(s);
  // There are no registers for a second slot of the rest, which only short rows would gain from.
  int rest = 2 * s->lanes->count;
  if (s->is_ragged && weft_size_typical(s->share) >= rest * s->slots)
    widen_team(s, size_of(host, rest));
  s->team = whole_warps(host, size_per(host, s->share, s->slots), s->team);
  trim_slots(s, s->share);
  fill_block(s, 2 * WARP);
  s->min_blocks = threads_per_processor(s->slots == 1 && !s->is_ragged) / s->max_threads;
  s->prefetches = needs_prefetch(s);
  return true;
}

bool by_products_fit(const Host *host, const WeftSize *columns) {
  return !host->target.is_gpu ||
         weft_size_typical(columns) <= ELEMENTS * MAX_THREADS * largest_cluster(host->target);
}

// `unit` divides the count in the end.
static const WeftSize *count_running_teams(Host *host, const WeftSize *columns, int unit) {
  WeftSizes *sizes = host->sizes;
  int processors = host->target.processors, blocks = largest_cluster(host->target);
  int64_t typical = weft_size_typical(columns);
  if (typical > 2 * ELEMENTS * MAX_THREADS) {
    // Groups differ in size, so large clusters cannot have all multiprocessors. If the teams must
    // then be more than run at once, they had best be a whole number of rounds.
    processors -= processors / MAX_GROUPS;
    if (unit > 1) return size_of(host, WEFT_MAX(processors / blocks, 1) * unit);
  }
  const WeftSize *vectors = weft_size_floor_div(sizes, columns, size_of(host, BY_PRODUCT_LANES));
  const WeftSize *needed = size_per(host, vectors, ELEMENTS / BY_PRODUCT_LANES);
  const WeftSize *team = size_power_of_two(
      host, weft_size_max(sizes, needed, size_clamp(host, vectors, 1, LINE_VECTORS)),
      blocks * MAX_THREADS);
  int threads = threads_per_processor(typical % BY_PRODUCT_LANES == 0 &&
                                      typical <= LINE_VECTORS * BY_PRODUCT_LANES);
  if (!size_at_most(host, needed, MAX_THREADS))
    return weft_size_floor_div(sizes, size_of(host, processors * threads), team);
  team = whole_warps(host, needed, team);
  return weft_size_scale(sizes, weft_size_floor_div(sizes, size_of(host, threads), team),
                         processors);
}

const WeftSize *count_by_product_parts(Host *host, const WeftSize *rows, const WeftSize *columns) {
  WeftSizes *sizes = host->sizes;
  if (!host->target.is_gpu)
    return size_clamp(host, size_per(host, rows, 32), 0, host->target.processors);
  // A multiple of the lanes keeps each team's rows aligned alike.
  int unit = size_is_multiple(columns, BY_PRODUCT_LANES) ? 1 : BY_PRODUCT_LANES;
  const WeftSize *busy =
      weft_size_max(sizes, size_per(host, rows, ROWS_PER_PART), size_of(host, MIN_PARTS));
  const WeftSize *teams = weft_size_min(sizes, count_running_teams(host, columns, unit), busy);
  const WeftSize *units = weft_size_floor_div(sizes, teams, size_of(host, unit));
  return weft_size_min(sizes, rows,
                       weft_size_scale(sizes, weft_size_max(sizes, units, size_of(host, 1)), unit));
}
