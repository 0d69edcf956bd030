// The cost model of reductions whose rows lie side by side in memory, as the columns of a matrix
// do, and of splitting any reduction between two launches.
#include "cost.h"

enum { HOST_LANES = 64, SECTOR_WORDS = 8, MAX_PARTS = 1 << 10 };

static Lanes *lanes_across_rows(Nest *nest, Assumptions *a) {
  bool is_gpu = a->host->target.is_gpu;
  int limit = !is_gpu ? HOST_LANES : is_tiny(nest) ? 1 : nest_widest_vector(nest, VAR_ROW);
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
  int64_t length = weft_size_typical(s->share), teams = WARP, threads = USUAL_THREADS;
  if (!nest->unfinished.count) {
    // Narrower blocks, for more of them, as long as each still reads whole sectors.
    int narrowest = s->lanes->count > 1 ? 2 : SECTOR_WORDS;
    teams =
        WEFT_MAX(WEFT_MIN(power_of_two_below(vectors / host->target.processors), WARP), narrowest);
    if (teams < WARP) threads = MAX_THREADS;
  }
  teams = WEFT_MIN(teams, power_of_two_above(vectors));
  int64_t team = WEFT_MIN(threads / teams, power_of_two_above(length / LOOP_SLOTS));
  team = WEFT_MAX(team, WEFT_MIN(MIN_THREADS / teams, power_of_two_above(length)));
  teams = WEFT_MAX(teams, WARP / team);
  s->is_ragged = false;
  s->is_online = nest->unfinished.count;
  s->slots = s->lanes->count * lanes_streamed_bytes(s->lanes) < 8 ? 2 * LOOP_SLOTS : LOOP_SLOTS;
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

typedef struct {
  int64_t rows;     // that fill one processor
  int64_t long_row; // a shorter one is not worth a second launch
  int64_t part;     // the least that is worth a block
} Splitting;

static Splitting splitting_for(Target target, bool runs_across) {
  if (target.is_gpu && runs_across) return (Splitting){8 * USUAL_THREADS, 1 << 10, 64};
  if (target.is_gpu) return (Splitting){8, target.max_cluster << 14, 1 << 11};
  return runs_across ? (Splitting){16 * HOST_LANES, 256, 128} : (Splitting){1, 1 << 16, 1 << 14};
}

const WeftSize *gain_of_splitting(Host *host, const WeftSize *rows, const WeftSize *columns,
                                  bool runs_across) {
  WeftSizes *sizes = host->sizes;
  Splitting splitting = splitting_for(host->target, runs_across);
  const WeftSize *enough = size_of(host, splitting.rows * host->target.processors / 4);
  const WeftSize *gain = weft_size_min(sizes, weft_size_offset(sizes, columns, -splitting.long_row),
                                       weft_size_sub(sizes, enough, rows));
  return size_at_most(host, gain, 0) ? NULL : gain;
}

const WeftSize *count_parts(Host *host, const WeftSize *rows, const WeftSize *columns,
                            bool runs_across) {
  Splitting splitting = splitting_for(host->target, runs_across);
  const WeftSize *full = size_of(host, splitting.rows * host->target.processors);
  const WeftSize *parts = weft_size_min(host->sizes, size_over(host, full, rows),
                                        size_per(host, columns, splitting.part));
  return size_clamp(host, parts, 1, MAX_PARTS);
}
