// A GPU stream that works beside the caller's, and remembers which of its jobs have not ended.
// All calls must be made inside the device.
#ifndef WEFT_RUNTIME_COMM_LANE_H
#define WEFT_RUNTIME_COMM_LANE_H

#include "device/device.h"

typedef struct Lane Lane;

Lane *lane_create(WeftDevice *device, WeftRunError *error);
void lane_destroy(Lane *lane);

// Orders the lane after the work now on `*stream`, and replaces that with the lane's own stream.
WeftStatus lane_fork(Lane *lane, void **stream, WeftRunError *error);
// Ends the job that the last fork began.
WeftStatus lane_finish(Lane *lane, const char *label, WeftFuture *future, WeftRunError *error);

typedef struct {
  char label[256]; // empty if all jobs have ended
  double since;    // when it was first seen to hold the lane up
} LaneJob;

WeftStatus lane_find_oldest_job(Lane *lane, LaneJob *job, WeftRunError *error);

#endif
