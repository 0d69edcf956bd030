#include "cpu/cpu.h"

#include <sys/mman.h>

// From <omp.h>, which clang's tools cannot read in a build for gcc.
int omp_get_max_threads(void);
int omp_get_num_threads(void);
int omp_get_thread_num(void);

enum {
  WORK_PER_THREAD = 1 << 14, // elements; less does not repay waking a thread
  HUGE_PAGE_BYTES = 2 << 20,
};

struct DeviceEvent {
  double seconds;
};

static void destroy(WeftDevice *device) {
  pthread_mutex_destroy(&((CpuDevice *)device)->lock);
  free(device);
}

static void do_nothing(WEFT_UNUSED WeftDevice *device) {}

static void *allocate(WEFT_UNUSED WeftDevice *device, size_t bytes) {
  bool huge = bytes >= 2 * HUGE_PAGE_BYTES;
  void *memory;
  if (posix_memalign(&memory, huge ? HUGE_PAGE_BYTES : WEFT_ALLOCATION_ALIGNMENT, bytes))
    return NULL;
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

static void free_memory(WEFT_UNUSED WeftDevice *device, void *memory) { free(memory); }

int cpu_thread_count(int64_t parts, int64_t work) {
  int64_t useful = WEFT_MIN(parts, work / WORK_PER_THREAD);
  if (useful < 2) return 1;
  // A smaller team would make the OpenMP runtime stop threads, only to start them again.
  return omp_get_max_threads();
}

static void run_in_parallel(WeftHostKernel *code, const int64_t *args, int64_t blocks,
                            int64_t work) {
  int threads = cpu_thread_count(blocks, work);
  if (threads == 1) {
    code(args, 0, blocks);
    return;
  }
#pragma omp parallel num_threads(threads)
  {
    int64_t parts = WEFT_MIN(omp_get_num_threads(), work / WORK_PER_THREAD);
    int64_t part = omp_get_thread_num(), each = blocks / parts, extra = blocks % parts;
    int64_t begin = part * each + WEFT_MIN(part, extra), end = begin + each + (part < extra);
    if (part < parts && begin < end) code(args, begin, end);
  }
}

static void copy_bytes(const int64_t *args, int64_t begin, int64_t end) {
  memcpy((char *)args[0] + begin, (const char *)args[1] + begin, end - begin);
}

static WeftStatus submit(WeftDevice *device, const Command *command, WEFT_UNUSED void *stream,
                         WeftRunError *error) {
  if (command->kind == COMMAND_MATMUL)
    return cpu_matmul((CpuDevice *)device, &command->matmul, error);
  if (command->kind == COMMAND_COPY) {
    const Copy *copy = &command->copy;
    int64_t args[] = {(intptr_t)copy->to, (intptr_t)copy->from};
    run_in_parallel(copy_bytes, args, copy->bytes, copy->bytes / 8);
  } else {
    const Launch *launch = &command->launch;
    run_in_parallel(launch->kernel->host_code, launch->args, launch->grid[0], launch->work);
  }
  return WEFT_OK;
}

static WeftStatus create_event(WEFT_UNUSED WeftDevice *device, WEFT_UNUSED bool timed,
                               DeviceEvent **event, WeftRunError *error) {
  *event = allocate_zeroed(1, sizeof **event, error);
  return *event ? WEFT_OK : WEFT_FAILED;
}

static void destroy_event(WEFT_UNUSED WeftDevice *device, DeviceEvent *event) { free(event); }

static WeftStatus record_event(WEFT_UNUSED WeftDevice *device, DeviceEvent *event,
                               WEFT_UNUSED void *stream, WEFT_UNUSED WeftRunError *error) {
  event->seconds = weft_monotonic_seconds();
  return WEFT_OK;
}

static WeftStatus time_events(WEFT_UNUSED WeftDevice *device, DeviceEvent *from, DeviceEvent *to,
                              double *seconds, WEFT_UNUSED WeftRunError *error) {
  *seconds = to->seconds - from->seconds;
  return WEFT_OK;
}

static const DeviceOps cpu_ops = {
    .destroy = destroy,
    .enter = do_nothing,
    .leave = do_nothing,
    .allocate = allocate,
    .free = free_memory,
    .allocate_shared = allocate,
    .free_shared = free_memory,
    .submit = submit,
    .create_event = create_event,
    .destroy_event = destroy_event,
    .record_event = record_event,
    .time_events = time_events,
};

WeftDevice *cpu_device_create(WeftRunError *error) {
  CpuDevice *cpu = allocate_zeroed(1, sizeof *cpu, error);
  if (!cpu) return NULL;
  *cpu =
      (CpuDevice){{&cpu_ops, .info = {{kDLCPU}, omp_get_max_threads()}}, PTHREAD_MUTEX_INITIALIZER};
  return &cpu->base;
}
