// The kernel of a schedule: for each row, a sweep over its columns for each phase.
#include "sweep.h"

//===--- Walking a row ---------------------------------------------------------------------===//

// A map's one row has its rest in just one block, which the others should not wait for.
static bool keeps_rest(const Sweep *w) {
  return w->g.rest && is_resident(w) &&
         (w->phases.count > 1 || w->phases.accumulations.count || w->g.nest->by_products.count ||
          !weft_size_is(w->g.nest->extent[VAR_ROW], 1));
}

static Slots resident_slots(const Sweep *w, Slot *row) {
  const Grid *g = &w->g;
  Kernel *k = w->k;
  Slots slots = grid_trip(g, row, code_add(k, g->begin, g->member), row->mask, false);
  int longest_rest = keeps_rest(w) ? (g->s->lanes->count - 1) << (g->s->lanes->peeled != NULL) : 0;
  for (int i = 0; !weft_size_proves_le(k->host->sizes, size_of(k->host, longest_rest),
                                       weft_size_scale(k->host->sizes, g->s->team, i)) &&
                  i < longest_rest;
       i++) {
    WeftValue *index = code_add(k, g->member, code_scale(k, g->step, i));
    WeftValue *exists = code_and(k, row->mask, code_less(k, index, g->rest));
    WEFT_PUSH(&slots, grid_rest(g, row, index, exists));
  }
  return slots;
}

static void loop_over(Sweep *w, Row *row, Visitor *visit, bool is_rest) {
  const Grid *g = &w->g;
  Kernel *k = w->k;
  WeftValue *from = is_rest ? g->member : code_add(k, g->begin, g->member);
  WeftValue *to = code_select(k, row->scope->mask, is_rest ? g->rest : g->end, code_index(k, 0));
  int rest_lanes = k->host->target.is_gpu ? 1 : g->s->lanes->count;
  WeftValue *step = code_scale(k, g->step, is_rest ? rest_lanes : g->s->slots);
  Values carried = {k->host->arena};
  states_pack(&row->states, &carried);
  Scope loop = code_loop(k, from, to, step, &carried);
  states_unpack(&row->states, carried.items);
  row->scope->scope = loop.op;

  WeftValue *index = weft_block_argument(k->b.block, 0);
  Slot *rest = is_rest ? grid_rest(g, row->scope, index, NULL) : NULL;
  visit(w, row, rest ? (Slots){NULL, &rest, 1} : grid_trip(g, row->scope, index, NULL, true),
        rest ? NULL : index);

  row->scope->scope = NULL;
  carried.count = 0;
  states_pack(&row->states, &carried);
  code_end_loop(k, loop, &carried);
  states_unpack(&row->states, carried.items);
}

void sweep_walk_row(Sweep *w, Row *row, Visitor *visit) {
  if (is_resident(w))
    visit(w, row, row->resident, NULL);
  else
    loop_over(w, row, visit, false);
  if (w->g.rest && !keeps_rest(w)) loop_over(w, row, visit, true);
}

//===--- Partial results -------------------------------------------------------------------===//

State slot_state(Slot *slot, int kind, const Expr *term, const Expr *position) {
  State state = {kind, slot_vector(slot, term)};
  if (position) state.extra = slot_vector(slot, position);
  return state;
}

Address partial_address(Slot *slot, const Partial *partial, size_t buffer, WeftValue *part) {
  Kernel *k = slot->k;
  Address at = slot_address(slot, (Stream){partial->buffers[buffer], partial->offset}, NULL, true);
  at.offset = code_add(k, at.offset, code_mul(k, part, code_size(k, partial->stride, k->index)));
  int elements =
      at.alignment / (int)weft_type_element_bytes(partial->buffers[buffer]->type->element);
  if (elements > 1 && !assume_multiple(slot->lanes->assumptions, partial->stride, elements))
    at.alignment = 0;
  return at;
}

void partial_store(Slot *slot, const Partial *partial, WeftValue *part, State state,
                   WeftValue *mask) {
  WeftValue *values[] = {state.value, state.extra};
  for (size_t i = 0; i < 2 && values[i]; i++) {
    Address to = partial_address(slot, partial, i, part);
    to.mask = code_and(slot->k, to.mask, mask);
    code_store(slot->k, to, values[i]);
  }
}

//===--- Sweeps ----------------------------------------------------------------------------===//

// A GPU thread folds each vector at once, which saves registers. The host folds just at the end.
static int state_lanes(const Sweep *w) {
  bool folds_early = w->k->host->target.is_gpu && !schedule_runs_across(w->g.s);
  return folds_early ? 1 : w->g.s->lanes->count;
}

static State add_terms(Sweep *w, const Accumulation *it, State total, Slots slots) {
  Kernel *k = w->k;
  WEFT_FOR_EACH (slot, slots) {
    State term = slot_state(*slot, it->kind, it->term, it->position);
    term = state_masked(k, term, (*slot)->lane_mask);
    if (state_lanes(w) == 1) term = state_fold_lanes(k, term);
    total = state_combine(k, total, state_masked(k, term, (*slot)->mask));
  }
  return total;
}

static State add_softmax_terms(Sweep *w, const Accumulation *it, State total, Slots slots) {
  Values numbers = {w->k->host->arena}, masks = numbers;
  WEFT_FOR_EACH (slot, slots) {
    WEFT_PUSH(&numbers, slot_vector(*slot, it->term));
    WEFT_PUSH(&masks, (*slot)->mask);
  }
  return state_add_to_softmax(w->k, total, numbers, masks);
}

static void accumulate(Sweep *w, Row *row, Slots slots) {
  State *total = row->states.items;
  WEFT_FOR_EACH (it, w->phases.accumulations) {
    if (it->sweep != row->sweep) continue;
    *total = (it->sum ? add_softmax_terms : add_terms)(w, it, *total, slots);
    total++;
  }
}

static void store_all(Slot *slot, const Nest *nest, bool per_row, WeftValue *mask) {
  WEFT_FOR_EACH (store, nest->stores)
    if (store->is_per_row == per_row) slot_value(slot, store->value);
  WEFT_FOR_EACH (store, nest->stores)
    if (store->is_per_row == per_row) slot_store(slot, store, slot_value(slot, store->value), mask);
}

static void store_unless_empty(Sweep *w, Row *row, Slot *slot) {
  Scope exists = code_if(w->k, slot->mask, NULL);
  row->scope->scope = exists.op;
  slot->mask = NULL;
  store_all(slot, w->g.nest, false, NULL);
  row->scope->scope = NULL;
  code_end_if(w->k, exists, NULL);
}

// All loads go first: they are then in flight together, and done before anything is overwritten.
static void visit_slots(Sweep *w, Row *row, Slots slots, WeftValue *vector) {
  if (w->g.s->skips_empty_slots && row->sweep == w->phases.count - 1) {
    WEFT_FOR_EACH (slot, slots) store_unless_empty(w, row, *slot);
    return;
  }
  stash_exchange(&w->stash, slots, vector, w->phases.ready, row->sweep);
  WEFT_FOR_EACH (load, phases_loads(&w->phases, row->sweep))
    WEFT_FOR_EACH (slot, slots) slot_value(*slot, *load);
  accumulate(w, row, slots);
  if (row->sweep < w->phases.count - 1) return;
  sweep_add_by_products(w, slots);
  WEFT_FOR_EACH (slot, slots) store_all(*slot, w->g.nest, false, NULL);
}

static void start_sweep(Sweep *w, Row *row, int sweep) {
  row->sweep = sweep;
  row->states.count = 0;
  WEFT_FOR_EACH (it, w->phases.accumulations) {
    if (it->sweep != sweep) continue;
    const Expr *extra = it->sum ? it->sum : it->position;
    WEFT_PUSH(&row->states, state_identity(w->k, it->kind, it->term->type,
                                           extra ? extra->type : NULL, state_lanes(w)));
  }
}

static WeftValue *is_leader(const Sweep *w) {
  Kernel *k = w->k;
  WeftValue *is_first_block = w->g.s->is_clustered ? code_is_zero(k, w->g.split) : NULL;
  return code_and(k, code_is_zero(k, w->g.member), is_first_block);
}

static void deliver(Sweep *w, Row *row, const Accumulation *accumulation, State state) {
  Kernel *k = w->k;
  slot_define(row->scope, accumulation->result, accumulation->position ? state.extra : state.value);
  if (accumulation->sum) {
    // Like the plain sum, this is NaN if the maximum is infinite.
    WeftValue *zero = code_binary(k, WEFT_ARITH_SUBF, state.value, state.value);
    slot_define(row->scope, accumulation->sum, code_binary(k, WEFT_ARITH_ADDF, state.extra, zero));
  }
  State own = {state.kind, state.value, accumulation->sum ? NULL : state.extra};
  WEFT_FOR_EACH (partial, w->g.nest->unfinished) {
    if (partial->reduction == accumulation->result)
      partial_store(row->scope, partial, w->g.split, own, is_leader(w));
    else if (partial->reduction == accumulation->sum)
      partial_store(row->scope, partial, w->g.split, (State){.value = state.extra}, is_leader(w));
  }
}

static void finish_sweep(Sweep *w, Row *row) {
  Kernel *k = w->k;
  if (!row->states.count) return;
  if (state_lanes(w) > 1 && !schedule_runs_across(w->g.s))
    WEFT_FOR_EACH (state, row->states) *state = state_fold_lanes(k, *state);
  team_combine(k, &w->g.team, &row->states);
  if (w->g.s->is_clustered) {
    if (!row->sweep && !w->g.team.round) cluster_meet(k);
    cluster_combine(k, &w->g.team, row->sweep, &row->states);
  }
  const State *state = row->states.items;
  WEFT_FOR_EACH (it, w->phases.accumulations)
    if (it->sweep == row->sweep) deliver(w, row, it, *state++);
  row->states.count = 0;
}

Row sweep_open_row(const Sweep *w, WeftValue *number, WeftValue *mask) {
  Row row = {grid_row(&w->g, number, mask), .states = {w->k->host->arena}};
  if (is_resident(w)) row.resident = resident_slots(w, row.scope);
  return row;
}

Exprs sweep_early_loads(const Sweep *w) {
  Exprs loads = {w->k->host->arena};
  for (int sweep = 0; is_resident(w) && sweep < w->phases.count; sweep++)
    WEFT_FOR_EACH (load, phases_loads(&w->phases, sweep)) {
      bool is_listed = false;
      WEFT_FOR_EACH (it, loads) is_listed |= *it == *load;
      if (!is_listed && (expr_varies_with(*load, VAR_ROW) || w->g.s->slots == 1))
        WEFT_PUSH(&loads, *load);
    }
  return loads;
}

static void start_copies(Sweep *w, Row *row WEFT_UNUSED, Slots slots, WeftValue *vector) {
  stash_start_copies(&w->stash, slots, vector);
}

void sweep_row(Sweep *w, Row *row) {
  if (w->g.s->stashed.count && w->k->host->target.is_gpu) {
    loop_over(w, row, start_copies, false);
    code_do(w->k, &weft_kernel_copy_wait_op);
  }
  WEFT_FOR_EACH (load, sweep_early_loads(w))
    WEFT_FOR_EACH (slot, row->resident) slot_value(*slot, *load);
  for (int sweep = 0; sweep < w->phases.count; sweep++) {
    start_sweep(w, row, sweep);
    sweep_walk_row(w, row, visit_slots);
    finish_sweep(w, row);
  }
  store_all(row->scope, w->g.nest, true, is_leader(w));
}

Kernel *emit_sweep(const Schedule *s) {
  const Nest *nest = s->lanes->nest;
  bool has_by_products = nest->by_products.count;
  Grid g = grid_create(s, has_by_products ? nest->job->parts : grid_count_groups(s));
  Sweep w = {g, g.k, phases_find(nest, s->is_online), .by_products = {g.k->host->arena}};
  w.stash = stash_create(&w.g);
  if (s->is_clustered) cluster_begin(g.k, &w.g.team, w.phases.count);
  if (has_by_products) {
    sweep_many_rows(&w);
  } else {
    Row row = sweep_open_row(&w, g.group, g.is_active);
    sweep_row(&w, &row);
  }

  return g.k;
}
