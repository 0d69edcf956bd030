#include "comm/lane.h"

#include <pthread.h>

typedef struct Flight {
  Lane *lane;
  DeviceEvent *end;
  LaneJob job;
  bool waited, ended;
  struct Flight *next;
} Flight;

struct Lane {
  WeftDevice *device;
  void *stream;
  DeviceEvent *fork;
  pthread_mutex_t lock; // futures may be waited for on other threads
  Flight *oldest, *newest, *spare;
};

Lane *lane_create(WeftDevice *device, WeftRunError *error) {
  Lane *lane = allocate_zeroed(1, sizeof *lane, error);
  if (!lane) return NULL;
  *lane = (Lane){device, .lock = PTHREAD_MUTEX_INITIALIZER};
  // Urgent, so that a transfer's few blocks do not queue behind the kernels that it should overlap.
  if (device->gpu->create_stream(device, true, &lane->stream, error) == WEFT_OK &&
      device->ops->create_event(device, false, &lane->fork, error) == WEFT_OK)
    return lane;
  lane_destroy(lane);
  return NULL;
}

static void destroy_flights(WeftDevice *device, Flight *flight) {
  for (Flight *next; flight; flight = next) {
    next = flight->next;
    device->ops->destroy_event(device, flight->end);
    free(flight);
  }
}

void lane_destroy(Lane *lane) {
  if (!lane) return;
  WeftDevice *device = lane->device;
  destroy_flights(device, lane->oldest);
  destroy_flights(device, lane->spare);
  if (lane->fork) device->ops->destroy_event(device, lane->fork);
  if (lane->stream) device->gpu->destroy_stream(device, lane->stream);
  pthread_mutex_destroy(&lane->lock);
  free(lane);
}

// Finds the first flight that has not ended, and recycles those at the front that nobody needs.
static WeftStatus advance(Lane *lane, Flight **running, WeftRunError *error) {
  WeftDevice *device = lane->device;
  for (*running = lane->oldest; *running; *running = (*running)->next) {
    Flight *flight = *running;
    if (!flight->ended)
      WEFT_TRY(device->gpu->query_event(device, flight->end, &flight->ended, error));
    if (!flight->ended) break;
  }
  while (lane->oldest && lane->oldest->ended && lane->oldest->waited) {
    Flight *flight = lane->oldest;
    lane->oldest = flight->next;
    flight->next = lane->spare;
    lane->spare = flight;
  }
  return WEFT_OK;
}

static WeftStatus add_spare_flight(Lane *lane, WeftRunError *error) {
  Flight *flight = allocate_zeroed(1, sizeof *flight, error);
  if (!flight || lane->device->ops->create_event(lane->device, false, &flight->end, error)) {
    free(flight);
    return WEFT_FAILED;
  }
  lane->spare = flight;
  return WEFT_OK;
}

static WeftStatus reserve_flight(Lane *lane, WeftRunError *error) {
  // No event may be queried during a capture.
  Flight *running;
  if (!lane->spare && !lane->device->gpu->is_capturing(lane->device, lane->stream))
    WEFT_TRY(advance(lane, &running, error));
  return lane->spare ? WEFT_OK : add_spare_flight(lane, error);
}

// A job that is under way must get its future, or its memory would be released too soon. So all
// that the future needs is taken here.
WeftStatus lane_fork(Lane *lane, void **stream, WeftRunError *error) {
  WeftDevice *device = lane->device;
  WEFT_TRY(device->ops->record_event(device, lane->fork, *stream, error));
  *stream = lane->stream;
  WEFT_TRY(device->gpu->wait_event(device, lane->fork, lane->stream, error));
  pthread_mutex_lock(&lane->lock);
  WeftStatus status = reserve_flight(lane, error);
  pthread_mutex_unlock(&lane->lock);
  return status;
}

static WeftStatus wait_for_flight(void *state, void *stream, WeftRunError *error) {
  Flight *flight = state;
  Lane *lane = flight->lane;
  WeftDevice *device = lane->device;
  device->ops->enter(device);
  WeftStatus status = device->gpu->wait_event(device, flight->end, stream, error);
  pthread_mutex_lock(&lane->lock);
  flight->waited = true;
  pthread_mutex_unlock(&lane->lock);
  return device_leave(device, status);
}

static WeftStatus add_flight(Lane *lane, const char *label, WeftFuture *future,
                             WeftRunError *error) {
  WeftDevice *device = lane->device;
  // An event that is recorded during a capture may never be queried.
  bool captured = device->gpu->is_capturing(device, lane->stream);
  Flight *flight = lane->spare;
  WEFT_TRY(device->ops->record_event(device, flight->end, lane->stream, error));
  lane->spare = flight->next;
  *flight = (Flight){lane, flight->end, .ended = captured};
  memcpy(flight->job.label, label, strnlen(label, sizeof flight->job.label - 1));
  *(lane->oldest ? &lane->newest->next : &lane->oldest) = flight;
  lane->newest = flight;
  *future = (WeftFuture){wait_for_flight, flight};
  return WEFT_OK;
}

WeftStatus lane_finish(Lane *lane, const char *label, WeftFuture *future, WeftRunError *error) {
  pthread_mutex_lock(&lane->lock);
  WeftStatus status = add_flight(lane, label, future, error);
  pthread_mutex_unlock(&lane->lock);
  return status;
}

WeftStatus lane_find_oldest_job(Lane *lane, LaneJob *job, WeftRunError *error) {
  Flight *running;
  pthread_mutex_lock(&lane->lock);
  WeftStatus status = advance(lane, &running, error);
  if (running && !running->job.since) running->job.since = weft_monotonic_seconds();
  *job = running ? running->job : (LaneJob){0};
  pthread_mutex_unlock(&lane->lock);
  return status;
}
