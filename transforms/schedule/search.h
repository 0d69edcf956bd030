// Finds a good schedule by placing the block under several policies and rating each result.
#ifndef WEFT_SCHEDULE_SEARCH_H
#define WEFT_SCHEDULE_SEARCH_H

#include "placement.h"

typedef struct {
  Steps steps;
  Rating rating;
} Schedule;

// The block as it stands.
Schedule schedule_input(WeftArena *arena, const Problem *problem);

// Returns a schedule within `limits` that is rated no worse than `input`, which must fit them. The
// search ends early on reaching `bound`. It resets `scratch` for each trial.
Schedule schedule_search(WeftArena *arena, WeftArena *scratch, const Problem *problem,
                         const Schedule *input, Limits limits, double bound);

#endif
