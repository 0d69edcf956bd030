// Inclusive scans. A row is scanned by one thread, or on a GPU by a team that takes it piece by
// piece: within each warp by shuffles, and then across warps.
#include "grid.h"

enum { SCAN_THREADS = 256, SCAN_SLOTS = 4, SHORT_ROW = 16 };

typedef struct {
  Grid g;
  Kernel *k;
  const Store *store;
  int kind;
  Slot *row;
  WeftValue *totals; // [row, part], or NULL
  bool fills_totals;
} Scan;

static WeftValue *combine(const Scan *s, WeftValue *a, WeftValue *b) {
  return state_combine(s->k, (State){s->kind, a}, (State){s->kind, b}).value;
}

static WeftValue *identity(const Scan *s) {
  return state_identity(s->k, s->kind, s->store->value->type, NULL, s->row->lanes->count).value;
}

static WeftValue *combine_if(const Scan *s, WeftValue *condition, WeftValue *before,
                             WeftValue *own) {
  return code_select(s->k, condition, combine(s, before, own), own);
}

static WeftValue *int32(const Scan *s, int value) { return code_int(s->k, code_i32(s->k), value); }

static void store_result(const Scan *s, Slot *slot, WeftValue *sum) {
  if (s->fills_totals) return;
  slot_store(slot, s->store, code_cast(s->k, sum, s->store->memref->type->element, true), NULL);
}

static WeftValue *scan_warp(const Scan *s, WeftValue *value, WeftValue *lane) {
  for (int distance = 1; distance < WARP; distance *= 2) {
    WeftValue *source = code_sub(s->k, lane, int32(s, distance));
    WeftValue *exists = code_less(s->k, int32(s, -1), source);
    source = code_select(s->k, exists, source, lane);
    value = combine_if(s, exists, code_shuffle(s->k, value, source, false), value);
  }
  return value;
}

// Adds the totals of the earlier warps to `*before`, and returns that of all of them.
static WeftValue *exchange_totals(const Scan *s, int warps, WeftValue *total, WeftValue **before) {
  Kernel *k = s->k;
  WeftValue *array = code_shared(k, warps * weft_type_element_bytes(total->type));
  WeftValue *warp = code_div(k, s->g.team.member, int32(s, WARP));
  code_do(k, &weft_kernel_barrier_op);
  code_store(k,
             (Address){array, warp, code_is_zero(k, code_rem(k, s->g.team.member, int32(s, WARP)))},
             total);
  code_do(k, &weft_kernel_barrier_op);
  WeftValue *sum = *before;
  for (int i = 0; i < warps; i++) {
    *before = code_select(k, code_compare(k, WEFT_CMPI_EQ, warp, int32(s, i)), sum, *before);
    sum = combine(s, sum, code_load(k, (Address){array, int32(s, i)}, total->type));
  }
  return sum;
}

// Each warp takes SCAN_SLOTS runs of WARP columns. Returns the new carry.
static WeftValue *scan_piece(const Scan *s, WeftValue *start, WeftValue *carry, int warps) {
  Kernel *k = s->k;
  WeftValue *lane = code_rem(k, s->g.team.member, int32(s, WARP));
  WeftValue *warp_start = code_scale(k, code_sub(k, s->g.team.member, lane), SCAN_SLOTS);
  start = code_add(k, start, code_to_index(k, code_add(k, warp_start, lane)));
  Slot *slots[SCAN_SLOTS];
  WeftValue *sums[SCAN_SLOTS], *total = identity(s);
  for (int i = 0; i < SCAN_SLOTS; i++) {
    WeftValue *column = code_add(k, start, code_index(k, i * WARP));
    WeftValue *exists = code_and(k, s->row->mask, code_less(k, column, s->g.end));
    slots[i] = slot_in_row(s->row, s->g.scalars, column, exists);
    sums[i] = code_select(k, exists, slot_value(slots[i], s->store->value), identity(s));
  }
  for (int i = 0; i < SCAN_SLOTS; i++) {
    sums[i] = combine(s, total, scan_warp(s, sums[i], lane));
    total = code_shuffle(k, sums[i], int32(s, WARP - 1), false);
  }
  total = warps > 1 ? exchange_totals(s, warps, total, &carry) : combine(s, carry, total);
  for (int i = 0; i < SCAN_SLOTS; i++) store_result(s, slots[i], combine(s, carry, sums[i]));
  return total;
}

static WeftValue *scan_one(const Scan *s, WeftValue *column, WeftValue *carry) {
  Slot *slot = slot_in_row(s->row, s->row->lanes, column, s->row->mask);
  carry = combine(s, carry, slot_vector(slot, s->store->value));
  store_result(s, slot, carry);
  return carry;
}

static Address total_of_part(const Scan *s, WeftValue *part) {
  Kernel *k = s->k;
  WeftValue *first = code_mul(k, s->g.group, code_size(k, s->g.s->splits, k->index));
  return (Address){code_pointer(k, s->totals, s->fills_totals), code_add(k, first, part)};
}

static WeftValue *sum_earlier_parts(const Scan *s) {
  Kernel *k = s->k;
  Values sum = {NULL, (WeftValue *[]){identity(s)}, 1};
  Scope loop = code_loop(k, s->g.member, s->g.split, s->g.step, &sum);
  Address total = total_of_part(s, weft_block_argument(k->b.block, 0));
  sum.items[0] = combine(s, sum.items[0], code_load(k, total, sum.items[0]->type));
  code_end_loop(k, loop, &sum);
  States states = {k->host->arena, &(State){s->kind, sum.items[0]}, 1};
  team_combine(k, &s->g.team, &states);
  return states.items->value;
}

// Returns the number of warps in a team; 0 if a thread is alone.
static int schedule_scan(Schedule *schedule, Nest *nest, Assumptions *a, bool runs_across) {
  Host *host = a->host;
  const WeftSize *columns = nest->extent[VAR_COLUMN], *parts = nest->job->parts;
  schedule_serial(schedule, nest, a, runs_across);
  bool has_rows_to_spare =
      weft_size_typical(nest->extent[VAR_ROW]) >= WARP * host->target.processors;
  if (parts) {
    schedule->splits = parts;
    schedule->share = size_over(host, columns, parts);
  }
  if (!host->target.is_gpu ||
      (!parts && (size_at_most(host, columns, SHORT_ROW) || (runs_across && has_rows_to_spare))))
    return 0;
  bool is_short = !parts && (has_rows_to_spare || size_at_most(host, columns, SCAN_SLOTS * WARP));
  int team = is_short ? WARP : SCAN_THREADS;
  schedule->lanes = lanes_create(nest, a, VAR_COLUMN, 1, NULL);
  schedule->team = size_of(host, team);
  schedule->teams = size_of(host, SCAN_THREADS / team);
  schedule->max_threads = SCAN_THREADS;
  return team / WARP;
}

Kernel *emit_scan(Nest *nest, Assumptions *a, bool runs_across, WeftValue *totals, bool fills) {
  Schedule schedule;
  int warps = schedule_scan(&schedule, nest, a, runs_across);
  Grid g = grid_create(&schedule, grid_count_groups(&schedule));
  Kernel *k = g.k;
  Scan s = {g,
            k,
            nest->stores.items,
            weft_op_int(nest->job->scan, WEFT_SCAN_KIND),
            grid_row(&g, g.group, g.is_active),
            totals,
            fills};
  Values carry = {NULL, (WeftValue *[]){totals && !fills ? sum_earlier_parts(&s) : identity(&s)},
                  1};
  Scope loop =
      code_loop(k, g.begin, g.end, code_index(k, warps ? warps * WARP * SCAN_SLOTS : 1), &carry);
  s.row->scope = loop.op;
  WeftValue *start = weft_block_argument(k->b.block, 0);
  carry.items[0] =
      warps ? scan_piece(&s, start, carry.items[0], warps) : scan_one(&s, start, carry.items[0]);
  code_end_loop(k, loop, &carry);
  if (!fills) return k;
  Address total = total_of_part(&s, g.split);
  total.mask = code_is_zero(k, g.member);
  code_store(k, total, carry.items[0]);
  return k;
}
