// CUDA graphs. They are captured on a private stream, since the default one cannot be.
#include "cuda/driver.h"

struct DeviceGraph {
  CUgraph source; // patching a node needs it
  CUgraphExec executable;
  CUstream stream;
  bool has_matmul;
  CUgraphNode nodes[]; // of the commands that are launches
};

static WeftStatus enqueue_all(WeftDevice *device, DeviceGraph *graph, const Command *commands,
                              size_t count, CUstream capture, WeftRunError *error) {
  for (size_t i = 0; i < count; i++) {
    WEFT_TRY(cuda_enqueue(device, &commands[i], capture, graph->stream, error));
    graph->has_matmul |= commands[i].kind == COMMAND_MATMUL;
    if (commands[i].kind != COMMAND_LAUNCH) continue;
    CUstreamCaptureStatus status;
    const CUgraphNode *frontier;
    size_t width;
    WEFT_TRY(
        CU_CALL(device, StreamGetCaptureInfo, capture, &status, NULL, NULL, &frontier, &width));
    if (width != 1) return weft_run_fail(error, "a launch was captured as %zu nodes", width);
    graph->nodes[i] = frontier[0];
  }
  return WEFT_OK;
}

static WeftStatus capture_commands(WeftDevice *device, DeviceGraph *graph, const Command *commands,
                                   size_t count, CUstream capture, WeftRunError *error) {
  WEFT_TRY(CU_CALL(device, StreamBeginCapture, capture, CU_STREAM_CAPTURE_MODE_RELAXED));
  WeftStatus status = enqueue_all(device, graph, commands, count, capture, error);
  CUresult ended = driver_of(device)->StreamEndCapture(capture, &graph->source);
  WEFT_TRY(status);
  return check_driver_call(driver_of(device), ended, "cuStreamEndCapture", error);
}

// It gives up rather than wait for the lock, whose holder may be waiting for this thread's work.
static WeftStatus capture_graph(WeftDevice *device, DeviceGraph *graph, const Command *commands,
                                size_t count, CUstream capture, WeftRunError *error) {
  pthread_rwlock_t *lock = &((CudaDevice *)device)->capture_lock;
  if (pthread_rwlock_tryrdlock(lock)) return weft_run_fail(error, "the GPU is being drained");
  WeftStatus status = capture_commands(device, graph, commands, count, capture, error);
  pthread_rwlock_unlock(lock);
  WEFT_TRY(status);
  return CU_CALL(device, GraphInstantiateWithFlags, &graph->executable, graph->source, 0);
}

WeftStatus cuda_create_graph(WeftDevice *device, const Command *commands, size_t count,
                             void *stream, DeviceGraph **graph, WeftRunError *error) {
  void *capture;
  WEFT_TRY(device->gpu->create_stream(device, false, &capture, error));
  DeviceGraph *created = allocate_zeroed(1, sizeof *created + count * sizeof(CUgraphNode), error);
  if (created) created->stream = stream;
  WeftStatus status =
      created ? capture_graph(device, created, commands, count, capture, error) : WEFT_FAILED;
  driver_of(device)->StreamDestroy(capture);
  if (status == WEFT_OK)
    *graph = created;
  else if (created)
    cuda_destroy_graph(device, created);
  return status;
}

WeftStatus cuda_update_graph(WeftDevice *device, DeviceGraph *graph, size_t index,
                             const Launch *launch, WeftRunError *error) {
  LaunchParams params;
  WEFT_TRY(describe_launch(launch, &params, error));
  return CU_CALL(device, GraphExecKernelNodeSetParams, graph->executable, graph->nodes[index],
                 &params.node);
}

WeftStatus cuda_launch_graph(WeftDevice *device, DeviceGraph *graph, WeftRunError *error) {
  CudaDevice *cuda = (CudaDevice *)device;
  if (graph->has_matmul) pthread_mutex_lock(&cuda->matmul_lock);
  WeftStatus status = CU_CALL(device, GraphLaunch, graph->executable, graph->stream);
  if (graph->has_matmul) pthread_mutex_unlock(&cuda->matmul_lock);
  return status;
}

void cuda_destroy_graph(WeftDevice *device, DeviceGraph *graph) {
  if (graph->executable) driver_of(device)->GraphExecDestroy(graph->executable);
  if (graph->source) driver_of(device)->GraphDestroy(graph->source);
  free(graph);
}
