#include "search.h"

#include <math.h>

// Ratings that differ by less than this share are rounding noise, and count as ties.
#define TIE 1e-9

enum { MIN_TRIALS = 16, MAX_PLACEMENTS = 2000000 };

// A policy is a choice on each of these knobs. The first choices start early and keep the order.
enum { BUCKET_TIME, JUST_IN_TIME, RULE, BY_NEED, FILLS_SLACK, START_SHARE, KNOB_COUNT };
static const double bucket_times[] = {0, 2, 4, 8, 16, 32, 128, INFINITY};
static const double start_shares[] = {1, 0.6, 0.3};
static const size_t choice_counts[KNOB_COUNT] = {
    [BUCKET_TIME] = WEFT_COUNT(bucket_times),
    [JUST_IN_TIME] = 2,
    [RULE] = COMPUTE_RULE_COUNT,
    [BY_NEED] = 2,
    [FILLS_SLACK] = 2,
    [START_SHARE] = WEFT_COUNT(start_shares),
};

typedef struct {
  size_t choices[KNOB_COUNT];
} Knobs;

static Policy policy_for(Knobs knobs) {
  return (Policy){
      .compute_rule = (ComputeRule)knobs.choices[RULE],
      .starts_by_need = knobs.choices[BY_NEED],
      .just_in_time = knobs.choices[JUST_IN_TIME],
      .bucket_time = bucket_times[knobs.choices[BUCKET_TIME]],
      .fills_slack = knobs.choices[FILLS_SLACK],
      .start_share = start_shares[knobs.choices[START_SHARE]],
  };
}

typedef struct {
  const Placer *placer;
  WeftArena *scratch; // of one trial
  WeftMap times;      // of the trials so far, by their knobs
  bool can_merge;
  double bound, best_time;
  Knobs best;
} Search;

static double trial(Search *s, Knobs knobs) {
  size_t code = 0;
  for (int knob = 0; knob < KNOB_COUNT; knob++)
    code = code * choice_counts[knob] + knobs.choices[knob];
  double **time = (double **)weft_map_slot(&s->times, WEFT_KEY(code));
  if (*time) return **time;

  weft_arena_reset(s->scratch);
  Steps steps = placer_run(s->scratch, s->placer, policy_for(knobs));
  *time = WEFT_NEW(s->times.arena, double);
  **time = schedule_rate_time(s->scratch, s->placer->problem, &steps).time;
  if (**time < s->best_time * (1 - TIE)) s->best_time = **time, s->best = knobs;
  return **time;
}

// The effort is counted, never timed, so that all ranks stop at the same point.
static bool is_done(const Search *s) {
  size_t trials = s->times.count;
  bool is_spent =
      trials >= MIN_TRIALS && trials * s->placer->problem->tasks.count >= MAX_PLACEMENTS;
  return is_spent || s->best_time <= s->bound * (1 + TIE);
}

// Turns one knob at a time, until none helps.
static void descend(Search *s, Knobs knobs) {
  double time = trial(s, knobs);
  for (int knob = 0, unchanged = 0; unchanged < KNOB_COUNT; knob = (knob + 1) % KNOB_COUNT) {
    unchanged++;
    if (!s->can_merge && (knob == BUCKET_TIME || knob == FILLS_SLACK)) continue;
    Knobs other = knobs;
    for (size_t choice = 0; choice < choice_counts[knob] && !is_done(s); choice++) {
      other.choices[knob] = choice;
      double other_time = trial(s, other);
      if (other_time < time * (1 - TIE)) knobs = other, time = other_time, unchanged = 1;
    }
  }
}

static Steps best_placement(WeftArena *arena, WeftArena *scratch, const Placer *placer,
                            double bound) {
  Search s = {placer, scratch, .times = {arena}, .bound = bound, .best_time = INFINITY};
  WEFT_FOR_EACH (channel, placer->problem->channels) s.can_merge |= channel->can_merge;
  // Buckets fill only while starts are held back, and no single knob leads there from the default.
  if (s.can_merge)
    descend(&s, (Knobs){{[BUCKET_TIME] = 3, [JUST_IN_TIME] = 1, [BY_NEED] = 1, [FILLS_SLACK] = 1}});
  if (!is_done(&s)) descend(&s, (Knobs){0});
  return placer_run(arena, placer, policy_for(s.best));
}

Schedule schedule_input(WeftArena *arena, const Problem *problem) {
  Steps steps = {arena};
  for (TaskId task = 0; task < problem->tasks.count; task++) WEFT_PUSH(&steps, (Step){task});
  return (Schedule){steps, schedule_rate(arena, problem, &steps)};
}

// Returns false if not even the graph's reference order fits in memory.
static bool schedule_graph(WeftArena *arena, WeftArena *scratch, const Problem *problem,
                           const Dag *dag, Limits limits, double bound, Schedule *result) {
  Steps steps = dag->reference;
  if (schedule_peak(arena, problem, &steps) > limits.memory) return false;
  if (problem->links.count) {
    Placer placer = placer_create(arena, problem, dag, limits);
    steps = best_placement(arena, scratch, &placer, bound);
    int64_t peak = schedule_peak(arena, problem, &steps);
    steps = schedule_sink_waits(arena, problem, dag, &steps, peak);
  }
  *result = (Schedule){steps, schedule_rate(arena, problem, &steps)};
  return true;
}

Schedule schedule_search(WeftArena *arena, WeftArena *scratch, const Problem *problem,
                         const Schedule *input, Limits limits, double bound) {
  Schedule best = *input, found;
  Dag dag = dag_create(arena, problem, true);
  if (schedule_graph(arena, scratch, problem, &dag, limits, bound, &found) &&
      found.rating.time <= best.rating.time * (1 + TIE))
    best = found;

  // A copy may cost less than the overlap that avoiding it gives up.
  if (!problem->hazards.count || !problem->links.count || best.rating.time <= bound * (1 + TIE))
    return best;
  dag = dag_create(arena, problem, false);
  if (schedule_graph(arena, scratch, problem, &dag, limits, bound, &found) &&
      found.rating.time < best.rating.time * (1 - TIE))
    best = found;
  return best;
}
