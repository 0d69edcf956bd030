// The memory that the tasks not yet placed would need if they ran in the reference order.
//
// Running a task early is safe if this still fits under the cap with the task's allocation added.
// The reference order then always remains as a way to finish, so the search never backtracks.
#ifndef WEFT_SCHEDULE_FORECAST_H
#define WEFT_SCHEDULE_FORECAST_H

#include "problem.h"

// What a run of tasks does to the live bytes: at its highest, and in the end.
typedef struct {
  int64_t rise, net;
} Swing;

// A segment tree over ranks.
typedef struct {
  Swing *nodes;
  size_t leaves;
} Forecast;

Forecast forecast_create(WeftArena *arena, const Swing *by_rank, size_t count);
Forecast forecast_copy(WeftArena *arena, const Forecast *forecast);

// The task at `rank` has been placed.
void forecast_remove(Forecast *forecast, uint32_t rank);
// The task at `rank` has become a buffer's last user.
void forecast_add_free(Forecast *forecast, uint32_t rank, int64_t bytes);
// The tasks before `rank` never raise the live bytes by more than `room`.
bool forecast_fits(const Forecast *forecast, uint32_t rank, int64_t room);

#endif
