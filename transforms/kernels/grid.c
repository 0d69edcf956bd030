#include "grid.h"

#include <weft/dialect/math.h>

static WeftValue *size32(Kernel *k, const WeftSize *size) {
  return code_size(k, size, code_i32(k));
}

const WeftSize *grid_count_groups(const Schedule *s) {
  const Nest *nest = s->lanes->nest;
  int rows = schedule_runs_across(s) ? s->lanes->count : 1;
  return size_per(host_of(nest), nest->extent[VAR_ROW], rows);
}

// Into a remainder and a quotient. A count that is not known is a power of two.
static void split_thread(Kernel *k, WeftValue *thread, const WeftSize *count, WeftValue **digits) {
  WeftValue *divisor = size32(k, count);
  if (weft_size_is_constant(count, NULL)) {
    digits[0] = code_rem(k, thread, divisor);
    digits[1] = code_div(k, thread, divisor);
  } else {
    digits[1] = code_binary(k, WEFT_ARITH_SHRUI, thread, weft_math_cttz(&k->b, divisor));
    digits[0] = code_sub(k, thread, code_mul(k, digits[1], divisor));
  }
}

// Neighbors in memory get neighboring threads, and neighboring blocks.
static void place_thread(Grid *g, const WeftSize *groups) {
  const Schedule *s = g->s;
  Kernel *k = g->k;
  const WeftSize *layers = size_over(k->host, groups, s->teams);
  WeftValue *thread = code_thread_id(k), *block = code_block_id(k),
            *zero = code_int(k, block->type, 0);
  bool across = schedule_runs_across(s), is_flat = weft_size_is(across ? s->splits : layers, 1);
  WeftValue *threads[] = {thread, zero}, *blocks[] = {block, zero};
  if (!weft_size_is(across ? s->team : s->teams, 1)) {
    split_thread(k, thread, across ? s->teams : s->team, threads);
  }
  if (!is_flat) {
    WeftValue *inner_blocks = size32(k, across ? layers : s->splits);
    blocks[0] = code_rem(k, block, inner_blocks);
    blocks[1] = code_div(k, block, inner_blocks);
  }
  bool is_whole = weft_size_is(s->splits, 1) && !s->hides_length;
  g->team.member = threads[across];
  g->member = code_to_index(k, threads[across]);
  g->split = code_to_index(k, is_whole ? zero : blocks[across]);
  WeftValue *first =
      code_mul(k, code_to_index(k, blocks[!across]), code_size(k, s->teams, k->index));
  g->group = code_add(k, first, code_to_index(k, threads[!across]));
  if (size_times(k->host, layers, s->teams) != groups)
    g->is_active = code_less(k, g->group, code_size(k, groups, k->index));
  k->blocks = size_times(k->host, layers, s->splits);
}

// How many columns it takes to bring the main stream to the next multiple of the lanes.
static WeftValue *find_head(const Grid *g) {
  Kernel *k = g->k;
  Slot *start = slot_create(k, g->scalars);
  start->vars[VAR_ROW] = g->group;
  start->vars[VAR_COLUMN] = code_index(k, 0);
  start->mask = g->is_active;
  WeftValue *gap = code_sub(k, code_index(k, 0), slot_value(start, g->s->lanes->peeled));
  gap = code_rem(k, gap, code_index(k, g->s->lanes->count));
  return code_binary(k, WEFT_ARITH_MINSI, gap, g->columns);
}

static void find_span(Grid *g) {
  const Schedule *s = g->s;
  Kernel *k = g->k;
  const WeftSize *length = g->nest->extent[VAR_COLUMN];
  WeftValue *zero = code_index(k, 0);
  WeftValue *lanes = code_index(k, schedule_runs_across(s) ? 1 : s->lanes->count);
  g->columns = (s->hides_length ? code_opaque_size : code_size)(k, length, k->index);
  g->head = s->lanes->peeled ? find_head(g) : zero;
  g->end = g->vectors = code_div(k, code_sub(k, g->columns, g->head), lanes);
  g->begin = zero;
  if (g->split != zero) {
    WeftValue *share = code_size(k, s->share, k->index);
    g->begin = code_mul(k, g->split, share);
    g->end = code_binary(k, WEFT_ARITH_MINSI, code_add(k, g->begin, share), g->vectors);
  }
  if (!s->is_ragged || schedule_runs_across(s)) return;
  WeftValue *rest = code_sub(k, g->columns, code_mul(k, g->vectors, lanes));
  g->rest = code_select(k, code_is_zero(k, g->split), rest, zero);
}

Grid grid_create(const Schedule *s, const WeftSize *groups) {
  Nest *nest = s->lanes->nest;
  Assumptions *assumptions = s->lanes->assumptions;
  Host *host = assumptions->host;
  bool has_scalars = s->residence == IN_SCALARS || (schedule_is_resident(s) && s->lanes->peeled);
  Kernel *k = kernel_create(host, nest_is_narrow(nest, assumptions, has_scalars));
  k->threads = size_times(host, s->team, s->teams);
  k->max_threads = s->max_threads;
  k->min_blocks = s->min_blocks;
  k->work = size_times(host, nest->extent[VAR_ROW], nest->extent[VAR_COLUMN]);
  if (s->is_clustered) k->cluster = s->splits;

  int64_t stride = 1;
  if (schedule_runs_across(s)) weft_size_is_constant(s->teams, &stride);
  Grid g = {s,
            nest,
            k,
            lanes_create(nest, assumptions, VAR_COLUMN, 1, NULL),
            {s->team, WEFT_MIN(stride, WARP), s->max_threads}};
  g.step = code_size(k, s->team, k->index);
  place_thread(&g, groups);
  find_span(&g);
  return g;
}

Slot *grid_row(const Grid *g, WeftValue *number, WeftValue *mask) {
  Kernel *k = g->k;
  bool across = schedule_runs_across(g->s);
  Slot *row = slot_create(k, across ? g->s->lanes : g->scalars);
  row->vars[VAR_ROW] = code_scale(k, number, row->lanes->count);
  row->mask = mask;
  if (across && g->s->is_ragged) {
    WeftValue *rows = code_size(k, g->nest->extent[VAR_ROW], k->index);
    row->lane_mask = code_first_lanes(k, row->lanes->count, code_sub(k, rows, row->vars[VAR_ROW]));
  }
  return row;
}

static WeftValue *column_of(const Grid *g, WeftValue *vector) {
  int lanes = schedule_runs_across(g->s) ? 1 : g->s->lanes->count;
  return code_add(g->k, g->head, code_scale(g->k, vector, lanes));
}

// Whether every thread of every block has slot `index`, in each of its trips.
static bool always_exists(const Grid *g, int index) {
  const Schedule *s = g->s;
  int64_t columns, team, share, splits;
  if (s->hides_length || !weft_size_is_constant(g->nest->extent[VAR_COLUMN], &columns) ||
      !weft_size_is_constant(s->team, &team) || !weft_size_is_constant(s->share, &share) ||
      !weft_size_is_constant(s->splits, &splits))
    return false;
  int lanes = schedule_runs_across(s) ? 1 : s->lanes->count;
  int64_t vectors = (columns - (s->lanes->peeled ? lanes - 1 : 0)) / lanes;
  int64_t last_share = WEFT_MIN(vectors - (splits - 1) * share, share), trip = team * s->slots;
  if (schedule_is_resident(s)) return (index + 1) * team <= last_share;
  return !s->lanes->peeled && share % trip == 0 && last_share % trip == 0;
}

Slots grid_trip(const Grid *g, Slot *row, WeftValue *vector, WeftValue *mask, bool is_inside) {
  Kernel *k = g->k;
  Slots slots = {k->host->arena};
  for (int i = 0; i < g->s->slots; i++) {
    WeftValue *own = code_add(k, vector, code_scale(k, g->step, i));
    WeftValue *exists = (is_inside && !i) || always_exists(g, i) ? NULL : code_less(k, own, g->end);
    exists = code_and(k, exists, is_inside ? NULL : mask);
    WEFT_PUSH(&slots, slot_in_row(row, g->s->lanes, column_of(g, own), exists));
  }
  return slots;
}

Slot *grid_rest(const Grid *g, Slot *row, WeftValue *index, WeftValue *mask) {
  Kernel *k = g->k;
  if (!k->host->target.is_gpu) {
    Slot *slot = slot_in_row(row, g->s->lanes, column_of(g, g->vectors), mask);
    slot->lane_mask = code_first_lanes(k, g->s->lanes->count, g->rest);
    return slot;
  }
  WeftValue *in_tail = code_add(k, index, code_scale(k, g->vectors, g->s->lanes->count));
  WeftValue *column =
      g->s->lanes->peeled ? code_select(k, code_less(k, index, g->head), index, in_tail) : in_tail;
  return slot_in_row(row, g->scalars, column, mask);
}
