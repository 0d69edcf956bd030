// Communicators within one process: a group of one rank, and a simulated link to imaginary peers.
#include "comm/lane.h"
#include "comm/transfer.h"

#include <errno.h>
#include <time.h>

// delay(stamp, 0) notes the time; delay(stamp, n) returns n nanoseconds after that.
static const char delay_ptx[] = ".version 7.0\n"
                                ".target sm_70\n"
                                ".address_size 64\n"
                                ".visible .entry delay(.param .u64 stamp, .param .u64 length) {\n"
                                "  .reg .u64 %stamp, %length, %now, %end;\n"
                                "  .reg .pred %noting, %early;\n"
                                "  ld.param.u64 %stamp, [stamp];\n"
                                "  ld.param.u64 %length, [length];\n"
                                "  mov.u64 %now, %globaltimer;\n"
                                "  setp.eq.u64 %noting, %length, 0;\n"
                                "  @%noting st.u64 [%stamp], %now;\n"
                                "  @%noting ret;\n"
                                "  ld.u64 %end, [%stamp];\n"
                                "  add.u64 %end, %end, %length;\n"
                                "spin:\n"
                                "  mov.u64 %now, %globaltimer;\n"
                                "  setp.lt.u64 %early, %now, %end;\n"
                                "  @%early bra spin;\n"
                                "  ret;\n"
                                "}\n";

typedef struct {
  WeftCommunicator base;
  WeftDevice *device;
  WeftSimulatedLink link;
  double busy_until; // on the CPU
  Lane *lane;        // on a GPU, as are the next two
  Kernel delay;
  void *stamp;
} Local;

// The n-th receive with a tag gets the n-th send with it.
static const WeftTransfer *find_send(const WeftTransfer *transfers, size_t count, size_t receive) {
  int tag = transfers[receive].tag, earlier = 0;
  for (size_t i = 0; i < receive; i++)
    earlier += transfers[i].kind == WEFT_RECV && transfers[i].tag == tag;
  for (size_t i = 0; i < count; i++)
    if (transfers[i].kind == WEFT_SEND && transfers[i].tag == tag && earlier-- == 0)
      return &transfers[i];
  return NULL;
}

// Fills the output with the input, over and over.
static WeftStatus repeat_input(WeftDevice *device, Buffers buffers, void *stream,
                               WeftRunError *error) {
  int64_t total = buffers.out_count * buffers.element_bytes;
  int64_t done = WEFT_MIN(total, buffers.in_count * buffers.element_bytes);
  WEFT_TRY(device_copy(device, buffers.out, buffers.in, done, stream, error));
  for (; done && done < total; done *= 2)
    WEFT_TRY(device_copy(device, buffers.out + done, buffers.out, WEFT_MIN(done, total - done),
                         stream, error));
  return WEFT_OK;
}

static WeftStatus deliver(Local *local, const WeftTransfer *transfers, size_t count,
                          const char *label, void *stream, WeftRunError *error) {
  for (size_t i = 0; i < count; i++) {
    Buffers buffers = transfer_buffers(&transfers[i]);
    const WeftTransfer *send =
        transfers[i].kind == WEFT_RECV ? find_send(transfers, count, i) : NULL;
    if (send) {
      Buffers sent = transfer_buffers(send);
      buffers.in = sent.in;
      buffers.in_count = sent.in_count * sent.element_bytes / buffers.element_bytes;
    }
    if (local->base.size == 1 && transfers[i].kind != WEFT_SEND &&
        buffers.in_count != buffers.out_count)
      return weft_run_fail(error, "%s: the only rank does not send what it receives", label);
    WEFT_TRY(repeat_input(local->device, buffers, stream, error));
  }
  return WEFT_OK;
}

static WeftStatus start_solo(WeftCommunicator *self, const WeftTransfer *transfers, size_t count,
                             const char *label, void *stream, WEFT_UNUSED WeftFuture *future,
                             WeftRunError *error) {
  Local *local = (Local *)self;
  local->device->ops->enter(local->device);
  return device_leave(local->device, deliver(local, transfers, count, label, stream, error));
}

// The bytes that each rank sends in a ring.
static double wire_bytes(const WeftTransfer *transfer, int ranks) {
  Buffers buffers = transfer_buffers(transfer);
  double bytes = (double)WEFT_MAX(buffers.in_count, buffers.out_count) * buffers.element_bytes;
  switch (transfer->kind) {
  case WEFT_ALL_REDUCE: return 2 * bytes * (ranks - 1) / ranks;
  case WEFT_BROADCAST:
  case WEFT_SEND: return bytes;
  case WEFT_RECV: return 0;
  default: return bytes * (ranks - 1) / ranks;
  }
}

static WeftStatus sleep_until(void *nanoseconds, WEFT_UNUSED void *stream,
                              WEFT_UNUSED WeftRunError *error) {
  struct timespec end = {(intptr_t)nanoseconds / 1000000000, (intptr_t)nanoseconds % 1000000000};
  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == EINTR) {
  }
  return WEFT_OK;
}

static WeftStatus launch_delay(Local *local, int64_t nanoseconds, void *stream,
                               WeftRunError *error) {
  int64_t args[] = {(intptr_t)local->stamp, nanoseconds};
  Launch launch = {&local->delay, {1, 1, 1}, {1, 1, 1}, .cluster = 1, .arg_count = 2, .args = args};
  return local->device->ops->submit(local->device, &(Command){COMMAND_LAUNCH, .launch = launch},
                                    stream, error);
}

static WeftStatus simulate(Local *local, const WeftTransfer *transfers, size_t count,
                           const char *label, void *stream, WeftFuture *future,
                           WeftRunError *error) {
  double seconds = local->link.latency_seconds;
  for (size_t i = 0; i < count; i++)
    seconds += wire_bytes(&transfers[i], local->link.size) / local->link.bytes_per_second;
  if (!local->lane) {
    double now = weft_monotonic_seconds();
    local->busy_until = WEFT_MAX(local->busy_until, now) + seconds;
    *future = (WeftFuture){sleep_until, (void *)(intptr_t)(local->busy_until * 1e9)};
    return deliver(local, transfers, count, label, stream, error);
  }
  WEFT_TRY(lane_fork(local->lane, &stream, error));
  WEFT_TRY(launch_delay(local, 0, stream, error));
  WEFT_TRY(deliver(local, transfers, count, label, stream, error));
  WEFT_TRY(launch_delay(local, seconds * 1e9, stream, error));
  return lane_finish(local->lane, label, future, error);
}

static WeftStatus start_simulated(WeftCommunicator *self, const WeftTransfer *transfers,
                                  size_t count, const char *label, void *stream, WeftFuture *future,
                                  WeftRunError *error) {
  Local *local = (Local *)self;
  local->device->ops->enter(local->device);
  return device_leave(local->device,
                      simulate(local, transfers, count, label, stream, future, error));
}

static void destroy(WeftCommunicator *self) {
  Local *local = (Local *)self;
  WeftDevice *device = local->device;
  device->ops->enter(device);
  lane_destroy(local->lane);
  if (local->stamp) device->ops->free(device, local->stamp);
  if (local->delay.module) device->gpu->unload_kernel(device, &local->delay);
  device->ops->leave(device);
  free(local);
}

WeftCommunicator *weft_solo_communicator_create(WeftDevice *device, WeftRunError *error) {
  Local *local = allocate_zeroed(1, sizeof *local, error);
  if (!local) return NULL;
  *local = (Local){{.size = 1, .start = start_solo, .destroy = destroy}, device};
  return &local->base;
}

static WeftStatus prepare_gpu(Local *local, WeftRunError *error) {
  WeftDevice *device = local->device;
  if (!(local->lane = lane_create(device, error))) return WEFT_FAILED;
  if (!(local->stamp = device->ops->allocate(device, sizeof(int64_t))))
    return weft_run_fail(error, "out of GPU memory");
  local->delay.name = "delay";
  return device->gpu->load_kernel(device, delay_ptx, "delay", &local->delay, error);
}

WeftCommunicator *weft_simulated_communicator_create(WeftDevice *device,
                                                     const WeftSimulatedLink *link,
                                                     WeftRunError *error) {
  if (link->size < 1 || !(link->latency_seconds >= 0) || !(link->bytes_per_second > 0)) {
    weft_run_fail(error, "a simulated link needs ranks, a latency of 0 or more and some bandwidth");
    return NULL;
  }
  Local *local = allocate_zeroed(1, sizeof *local, error);
  if (!local) return NULL;
  *local =
      (Local){{.size = link->size, .start = start_simulated, .destroy = destroy}, device, *link};
  if (!device->gpu) return &local->base;
  device->ops->enter(device);
  if (device_leave(device, prepare_gpu(local, error)) == WEFT_OK) return &local->base;
  destroy(&local->base);
  return NULL;
}
