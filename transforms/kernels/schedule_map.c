// The cost model of maps. A map runs as one long row, unless its positions would then need a
// division in each lane.
#include "cost.h"

enum {
  BYTES_IN_FLIGHT = 32, // for each thread
  MIN_ROW_VECTORS = 4,
};

static Lanes *lanes_of_map(Nest *nest, Assumptions *a, int limit) {
  return choose_lanes(nest, a, (Wanted){VAR_COLUMN, limit, .may_peel = true, .may_leave = true});
}

bool map_goes_by_rows(Nest *flat, Nest *rows, Trust trust) {
  Host *host = host_of(flat);
  int count = nest_widest_vector(flat, VAR_COLUMN);
  int64_t length = weft_size_typical(rows->extent[VAR_COLUMN]);
  if (rows == flat || trust == TRUST_NOTHING || is_tiny(flat) || has_atomics(flat)) return false;
  // The host would rather not divide for every vector.
  if (!host->target.is_gpu && length >= MIN_ROW_VECTORS * count) return true;
  Assumptions trial = assumptions_create(host, trust);
  Lanes *lanes = lanes_of_map(flat, &trial, count);
  if (lanes->count == count && lanes_are_regular(lanes)) return false;
  return length > (host->target.is_gpu ? MIN_ROW_VECTORS * count : count / 4);
}

void schedule_map(Schedule *s, Nest *flat, Nest *rows, Assumptions *a, bool is_batched) {
  Host *host = a->host;
  Nest *nest = a->trust == TRUST_HINTS || map_goes_by_rows(flat, rows, a->trust) ? rows : flat;
  bool is_brief = is_tiny(nest) && !is_batched;
  *s = start_schedule(lanes_of_map(nest, a, is_brief ? 1 : nest_widest_vector(nest, VAR_COLUMN)));
  int count = s->lanes->count;
  s->hides_length = is_batched && nest == flat;
  s->is_ragged |= s->hides_length && count > 1;
  if (!host->target.is_gpu) return cut_row(s, size_of(host, HOST_BLOCK_ELEMENTS / count));

  int bytes = count * WEFT_MAX(lanes_streamed_bytes(s->lanes), 2);
  s->residence = IN_REGISTERS;
  s->slots = is_brief ? 1 : WEFT_MIN(power_of_two_above(BYTES_IN_FLIGHT / bytes), LOOP_SLOTS);

  s->team = size_of(host, USUAL_THREADS);
  if (nest == rows && rows != flat) {
    s->slots = WEFT_MAX(s->slots, 2);
    s->team = team_for(s, count_vectors(s), USUAL_THREADS);
    make_room_for_rest(s);
    trim_slots(s, count_vectors(s));
  }
  admit_similar_rows(s, 2 * weft_size_typical(count_vectors(s)));
  fill_block(s, USUAL_THREADS);
  s->max_threads = USUAL_THREADS;
  cut_row(s, weft_size_scale(host->sizes, s->team, s->slots));
}
