// RUN: unit-runtime-collectives
// Every transfer, on as many ranks as mpirun started: through MPI on the CPU, and NCCL on a GPU.
#include "fixture.h"

static WeftCommunicator *mpi, *group;
static int rank, ranks;

enum { N = 12 }; // elements of each rank's input, which all tested numbers of ranks divide

static int32_t element(int of_rank, int index) { return 100 * (of_rank + 1) + index; }

static WeftRunValue upload_own(void) {
  static int64_t size = N;
  int32_t values[N];
  for (int i = 0; i < N; i++) values[i] = element(rank, i);
  WeftRunValue value = upload(I32, values, &size);
  value.donated = true;
  return value;
}

static WeftProgram *load_in(WeftPlan *plan, WeftCommunicator *communicator) {
  WeftNamedGroup named = {"world", communicator};
  return load_with(plan, (WeftLoadOptions){.groups = &named, .group_count = 1});
}

// Starts the transfers from one argument into one fresh vector, or in place, and returns the
// future.
static WeftProgram *load_start(WeftPlan *plan, WeftCommunicator *communicator,
                               WeftPlanTransfer *transfers, size_t count, int out_count,
                               bool in_place) {
  WeftPlanValue x = vector_argument(plan, I32), y = x;
  WeftReg size = weft_plan_constant(plan, out_count);
  y.tensor.sizes = &size;
  if (!in_place) y = fresh_like(plan, y);
  if (in_place && out_count < N)
    y.tensor.place.offset = weft_plan_constant(plan, 4 * rank * out_count);
  for (size_t i = 0; i < count; i++) {
    transfers[i].dtype = I32;
    transfers[i].input = x.tensor.place;
    transfers[i].output = y.tensor.place;
    transfers[i].input_count = x.tensor.sizes[0];
    transfers[i].output_count = size;
  }
  weft_plan_set_location(plan, "train.py:9:1");
  y.kind = WEFT_RUN_FUTURE;
  y.future =
      weft_plan_start(plan, weft_plan_group(plan, "world", communicator->size), transfers, count);
  if (!in_place) weft_plan_release(plan, x.tensor.place.slot);
  weft_plan_return(plan, &y, 1);
  return load_in(plan, communicator);
}

// Waits for a future, as the graph after a break would, and adds 1.
static WeftProgram *load_wait(void) {
  WeftPlan *plan = weft_plan_create();
  WeftPlanValue x =
      weft_plan_argument(plan, &(WeftPlanPattern){WEFT_RUN_FUTURE, I32, 1, REGS(WEFT_ANY_REG)});
  weft_plan_wait(plan, x.future);
  weft_plan_wait(plan, x.future);
  x.kind = WEFT_RUN_TENSOR;
  WeftPlanValue y = fresh_like(plan, x);
  launch_add(plan, declare_add(plan), y.tensor.place, x.tensor.place, x.tensor.sizes[0], 1);
  weft_plan_return(plan, &y, 1);
  return load(plan);
}

static void expect(WeftProgram *start, int32_t *expected, int count) {
  WeftProgram *wait = load_wait();
  for (int i = 0; i < count; i++) expected[i]++;
  for (int round = 0; round < 2; round++) {
    Results pending, results;
    MUST(RUN(start, &pending, upload_own()));
    pending.values[0].donated = true;
    MUST(run_on(NULL, wait, pending.values, &results));
    MUST(weft_program_synchronize(start, NULL, &error));
    CHECK(holds_on(NULL, results.values, expected, count));
    weft_program_release_results(wait, results.values, NULL);
  }
  CHECK(counting.references == 0);
  weft_program_destroy(start);
  weft_program_destroy(wait);
}

static int32_t reduced(WeftCombiner combiner, int index) {
  int32_t sum = 0;
  for (int i = 0; i < ranks; i++) sum += element(i, index);
  return combiner == WEFT_COMBINE_SUM   ? sum
         : combiner == WEFT_COMBINE_AVG ? sum / ranks
                                        : element(ranks - 1, index);
}

static void test_reductions(WeftCombiner combiner, bool in_place) {
  int32_t expected[N], part = N / ranks;
  for (int i = 0; i < N; i++) expected[i] = reduced(combiner, i);
  WeftPlanTransfer transfer = {WEFT_ALL_REDUCE, combiner};
  expect(load_start(weft_plan_create(), group, &transfer, 1, N, in_place), expected, N);
  for (int i = 0; i < part; i++) expected[i] = reduced(combiner, rank * part + i);
  transfer.kind = WEFT_REDUCE_SCATTER;
  expect(load_start(weft_plan_create(), group, &transfer, 1, part, in_place), expected, part);
}

static void test_gather_and_broadcast(void) {
  int32_t expected[256];
  for (int i = 0; i < N * ranks; i++) expected[i] = element(i / N, i % N);
  expect(load_start(weft_plan_create(), group, &(WeftPlanTransfer){WEFT_ALL_GATHER}, 1, N * ranks,
                    false),
         expected, N * ranks);
  for (int i = 0; i < N; i++) expected[i] = element(ranks - 1, i);
  WeftPlan *plan = weft_plan_create();
  WeftPlanTransfer broadcast = {WEFT_BROADCAST, .peer = weft_plan_constant(plan, ranks - 1)};
  expect(load_start(plan, group, &broadcast, 1, N, false), expected, N);
}

// Each rank sends j elements to rank j, and the rest to the last.
static void test_uneven_all_to_all(void) {
  WeftPlan *plan = weft_plan_create();
  WeftReg sent[N], received[N];
  int first = rank * (rank - 1) / 2, share = rank < ranks - 1 ? rank : N - first;
  int32_t expected[256];
  for (int j = 0; j < ranks; j++) {
    sent[j] = weft_plan_constant(plan, j < ranks - 1 ? j : N - j * (j - 1) / 2);
    received[j] = weft_plan_constant(plan, share);
    for (int i = 0; i < share; i++) expected[j * share + i] = element(j, first + i);
  }
  WeftPlanTransfer transfer = {WEFT_ALL_TO_ALL, .send_counts = sent, .recv_counts = received};
  expect(load_start(plan, group, &transfer, 1, share * ranks, false), expected, share * ranks);
}

static void test_ring(void) {
  int previous = (rank + ranks - 1) % ranks;
  int32_t expected[N];
  for (int i = 0; i < N; i++) expected[i] = element(previous, i);
  WeftPlan *plan = weft_plan_create();
  WeftPlanTransfer transfers[] = {
      {WEFT_RECV, .peer = weft_plan_constant(plan, previous)},
      {WEFT_SEND, .peer = weft_plan_constant(plan, (rank + 1) % ranks)}};
  expect(load_start(plan, group, transfers, 2, N, false), expected, N);
}

static void test_bad_counts(void) {
  WeftProgram *program =
      load_start(weft_plan_create(), group, &(WeftPlanTransfer){WEFT_ALL_GATHER}, 1, 5, false);
  MUST_FAIL(RUN(program, &(Results){0}, upload_own()), "ranks cannot turn 12 elements into 5");
  weft_program_destroy(program);
}

static void test_traced_simulated_link(void) {
  WeftCommunicator *link =
      weft_simulated_communicator_create(device, &(WeftSimulatedLink){4, 2e-3, 1e9}, &error);
  MUST_EXIST(link);
  WeftProgram *program =
      load_start(weft_plan_create(), link, &(WeftPlanTransfer){WEFT_ALL_GATHER}, 1, 4 * N, false);
  WeftRunValue x = upload_own();
  Results results;
  WeftRun run = {&x, 1, results.values, results.dims, .trace = weft_trace_create(device, &error)};
  MUST(weft_program_run(program, &run, &error));
  WeftRunValue *gathered = results.values;
  MUST(gathered->future.wait(gathered->future.state, NULL, &error));
  int32_t expected[4 * N];
  for (int i = 0; i < 4 * N; i++) expected[i] = element(rank, i % N);
  CHECK(holds_on(NULL, gathered, expected, 4 * N));
  release(gathered->tensor.storage);
  WeftTraceSummary summary;
  MUST(weft_trace_finish(run.trace, &summary, &error));
  CHECK(summary.exposed_seconds > 1.9e-3 && summary.compute_seconds == 0 &&
        summary.peak_bytes == 16 * N);
  weft_trace_destroy(run.trace);
  weft_program_destroy(program);
  weft_communicator_destroy(link);
}

static void broadcast_on_host(void *data, int64_t size) {
  WeftTensor bytes = {{data, {kDLCPU}, 1, {kDLUInt, 8, 1}, &size}};
  WeftTransfer transfer = {WEFT_BROADCAST, .input = bytes, .output = bytes};
  WeftFuture future = {0};
  MUST(mpi->start(mpi, &transfer, 1, "broadcast", NULL, &future, &error));
  MUST(future.wait(future.state, NULL, &error));
}

// Only rank 0 starts this one. It leaves the group unusable.
static void test_time_out(void) {
  WeftProgram *program =
      load_start(weft_plan_create(), group, &(WeftPlanTransfer){WEFT_ALL_REDUCE}, 1, N, true);
  if (rank == 0) {
    Results results;
    MUST(RUN(program, &results, upload_own()));
    weft_program_release_results(program, results.values, NULL);
    const char *message = "all_reduce on group 'world' at train.py:9:1 did not end within 10 s";
    MUST_FAIL(weft_program_synchronize(program, NULL, &error), message);
    MUST_FAIL(RUN(program, &results, upload_own()), message);
  }
  broadcast_on_host(&(char){0}, 1);
  weft_program_destroy(program);
}

static void test_missing_nccl(void) {
  WeftNcclOptions options = {.library = "libnccl-that-is-missing.so"};
  MUST_FAIL(weft_nccl_create_id(&options, &(WeftNcclId){0}, &error), "NCCL");
  CHECK(strstr(error.message, "; install"));
}

static void join(bool launched) {
  WeftNcclOptions options = {.timeout_seconds = launched ? 10 : 0};
  WeftNcclId id;
  if (launched) MUST_EXIST(mpi = weft_mpi_communicator_create(30, &error));
  rank = mpi ? mpi->rank : 0;
  ranks = mpi ? mpi->size : 1;
  if (on_gpu && rank == 0) MUST(weft_nccl_create_id(&options, &id, &error));
  if (on_gpu && mpi) broadcast_on_host(&id, sizeof id);
  if (on_gpu)
    group = weft_nccl_communicator_create(device, &options, &id, rank, ranks, &error);
  else
    group = mpi ? weft_mpi_communicator_split(mpi, 0, rank, &error)
                : weft_solo_communicator_create(device, &error);
  MUST_EXIST(group);
}

int main(int argc, char **argv) {
  open_device(argc, argv);
  join(getenv("OMPI_COMM_WORLD_SIZE"));
  test_reductions(WEFT_COMBINE_SUM, false);
  test_reductions(WEFT_COMBINE_AVG, true);
  test_reductions(WEFT_COMBINE_MAX, true);
  test_gather_and_broadcast();
  test_uneven_all_to_all();
  test_ring();
  test_bad_counts();
  test_missing_nccl();
  test_traced_simulated_link();
  if (on_gpu && ranks > 1) test_time_out();
  weft_communicator_destroy(group);
  weft_communicator_destroy(mpi);
  return close_device();
}
