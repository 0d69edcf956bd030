// Inclusive scans. A row is scanned by one thread, or on a GPU by a team that takes it piece by
// piece: within each vector, then within each warp by shuffles, and then across warps.
#include "cost.h"
#include "grid.h"

enum { SHORT_ROW = 16 };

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

static WeftValue *int32(const Scan *s, int value) { return code_int(s->k, code_i32(s->k), value); }

static void store_result(const Scan *s, Slot *slot, WeftValue *sum) {
  if (s->fills_totals) return;
  slot_store(slot, s->store, code_cast(s->k, sum, s->store->memref->type->element, true), NULL);
}

// The threads of a team that are in this warp.
typedef struct {
  int width;
  WeftValue *lane, *member; // i32: the thread's place in the warp, and among them
} Run;

// Combines `own` with the `value` of the thread `distance` before this one, if there is any.
static WeftValue *add_earlier(const Scan *s, Run run, int distance, WeftValue *value,
                              WeftValue *own) {
  Kernel *k = s->k;
  WeftValue *exists = code_less(k, int32(s, distance - 1), run.member);
  WeftValue *source = code_select(k, exists, code_sub(k, run.lane, int32(s, distance)), run.lane);
  return code_select(k, exists, combine(s, code_shuffle(k, value, source, false), own), own);
}

// Returns the last lane.
static WeftValue *scan_lanes(const Scan *s, WeftValue **vector) {
  Kernel *k = s->k;
  int lanes = code_lanes(*vector);
  WeftValue *terms = *vector, *sum = lanes > 1 ? code_extract(k, terms, 0, 1) : terms;
  for (int i = 1; i < lanes; i++) {
    sum = combine(s, sum, code_extract(k, terms, i, 1));
    WeftValue *is_here = code_compare(k, WEFT_CMPI_EQ, code_iota(k, lanes), code_index(k, i));
    *vector = code_select(k, is_here, sum, *vector);
  }
  return sum;
}

// Scans a vector of each thread in the run, and returns the total of them all.
static WeftValue *scan_run(const Scan *s, Run run, WeftValue **vector) {
  Kernel *k = s->k;
  WeftValue *sum = scan_lanes(s, vector);
  for (int distance = 1; distance < run.width; distance *= 2)
    sum = add_earlier(s, run, distance, sum, sum);
  *vector = code_lanes(*vector) > 1 ? add_earlier(s, run, 1, sum, *vector) : sum;
  WeftValue *last = code_add(k, code_sub(k, run.lane, run.member), int32(s, run.width - 1));
  return code_shuffle(k, sum, last, false);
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

// Each run of threads takes as many vectors in a row for each of its slots. Returns the new carry.
static WeftValue *scan_piece(const Scan *s, WeftValue *start, WeftValue *carry, int team) {
  Kernel *k = s->k;
  const Schedule *schedule = s->g.s;
  Run run = {WEFT_MIN(team, WARP), code_rem(k, code_thread_id(k), int32(s, WARP))};
  run.member = code_rem(k, run.lane, int32(s, run.width));
  WeftValue *run_start = code_scale(k, code_sub(k, s->g.team.member, run.member), schedule->slots);
  start = code_add(k, start, code_to_index(k, code_add(k, run_start, run.member)));
  Slot *slots[LOOP_SLOTS];
  WeftValue *sums[LOOP_SLOTS], *total = identity(s);
  for (int i = 0; i < schedule->slots; i++) {
    WeftValue *vector = code_add(k, start, code_index(k, i * run.width));
    WeftValue *exists = code_and(k, s->row->mask, code_less(k, vector, s->g.end));
    slots[i] =
        slot_in_row(s->row, schedule->lanes, code_scale(k, vector, schedule->lanes->count), exists);
    sums[i] = code_select(k, exists, slot_vector(slots[i], s->store->value), identity(s));
  }
  for (int i = 0; i < schedule->slots; i++) {
    WeftValue *own = scan_run(s, run, &sums[i]);
    sums[i] = combine(s, total, sums[i]);
    total = combine(s, total, own);
  }
  total = team > WARP ? exchange_totals(s, team / WARP, total, &carry) : combine(s, carry, total);
  for (int i = 0; i < schedule->slots; i++) store_result(s, slots[i], combine(s, carry, sums[i]));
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

static Lanes *lanes_of_scan(Nest *nest, Assumptions *a) {
  int limit = is_tiny(nest) ? 1 : nest_widest_vector(nest, VAR_COLUMN);
  Lanes *lanes = choose_lanes(nest, a, (Wanted){VAR_COLUMN, limit});
  assume_multiple(a, nest->extent[VAR_COLUMN], lanes->count);
  return lanes;
}

// Both launches of a scan in parts must divide it alike, though their vectors may differ.
static void share_row(Schedule *s, const WeftSize *parts) {
  const Nest *nest = s->lanes->nest;
  const Host *host = host_of(nest);
  const WeftSize *columns = size_over(host, nest->extent[VAR_COLUMN], parts);
  s->splits = parts;
  s->share = weft_size_scale(host->sizes, size_per(host, columns, WEFT_KERNEL_ALIGNMENT),
                             WEFT_KERNEL_ALIGNMENT / s->lanes->count);
}

// A team fills a cache line, or else just holds a short row in its slots.
static int choose_team(const Schedule *s, bool has_rows_to_spare) {
  int64_t vectors = weft_size_typical(s->share);
  if (s->lanes->nest->job->parts || (!has_rows_to_spare && vectors > LOOP_SLOTS * WARP))
    return USUAL_THREADS;
  int64_t needed =
      WEFT_MAX((vectors + LOOP_SLOTS - 1) / LOOP_SLOTS, WEFT_MIN(vectors, LINE_VECTORS));
  return WEFT_MIN(power_of_two_above(needed), WARP);
}

// Returns the threads in a team; 0 if each walks a row element by element.
static int schedule_scan(Schedule *s, Nest *nest, Assumptions *a, bool runs_across) {
  Host *host = a->host;
  const WeftSize *parts = nest->job->parts;
  bool has_rows_to_spare =
      weft_size_typical(nest->extent[VAR_ROW]) >= WARP * host->target.processors;
  bool is_brief = has_rows_to_spare || size_at_most(host, nest->extent[VAR_COLUMN], SHORT_ROW);
  if (!host->target.is_gpu || (!parts && runs_across && is_brief)) {
    schedule_serial(s, nest, a, runs_across);
    return 0;
  }
  *s = start_schedule(lanes_of_scan(nest, a));
  s->is_ragged = false;
  s->slots = LOOP_SLOTS;
  split_row(s, size_of(host, 1));
  if (parts) share_row(s, parts);
  int team = choose_team(s, has_rows_to_spare);
  s->team = size_of(host, team);
  trim_slots(s, s->share);
  fill_block(s, USUAL_THREADS);
  return team;
}

Kernel *emit_scan(Nest *nest, Assumptions *a, bool runs_across, WeftValue *totals, bool fills) {
  Schedule schedule;
  int team = schedule_scan(&schedule, nest, a, runs_across);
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
      code_loop(k, g.begin, g.end, code_index(k, team ? team * schedule.slots : 1), &carry);
  s.row->scope = loop.op;
  WeftValue *start = weft_block_argument(k->b.block, 0);
  carry.items[0] =
      team ? scan_piece(&s, start, carry.items[0], team) : scan_one(&s, start, carry.items[0]);
  code_end_loop(k, loop, &carry);
  if (!fills) return k;
  Address total = total_of_part(&s, g.split);
  total.mask = code_is_zero(k, g.member);
  code_store(k, total, carry.items[0]);
  return k;
}
