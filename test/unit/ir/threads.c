// RUN: unit-ir-threads
// Tasks that intern the same things get the same pointers, and report in the order of their
// indices.
#include "check.h"

#include <weft/ir.h>

enum { TASKS = 8, TYPES = 2000, FAILING_TASK = TASKS - 1 };

typedef struct {
  WeftContext *ctx;
  const WeftType *types[TASKS][TYPES];
  const WeftOpInfo *infos[TASKS];
} Results;

static WeftStatus task(void *data, size_t index) {
  Results *results = data;
  for (int64_t i = 0; i < TYPES; i++)
    results->types[index][i] = weft_type_tensor(WEFT_INTS(i), weft_type_f32(results->ctx));
  results->infos[index] = weft_context_unregistered_op(results->ctx, weft_string("x.op"));
  if (index == FAILING_TASK) weft_out_of_memory();
  if (index % 3 == 0) weft_report(results->ctx, WEFT_REMARK, weft_loc_unknown(), "%zu", index);
  return WEFT_OK;
}

int main(void) {
  static Results results;
  results.ctx = weft_context_create();
  weft_context_options(results.ctx)->max_threads = 4;
  CHECK(weft_context_parallel_for(results.ctx, TASKS, task, &results) == WEFT_FAILED);
  CHECK(!strcmp(weft_context_take_diagnostics(results.ctx),
                "remark: 0\nremark: 3\nremark: 6\nerror: out of memory\n"));
  for (size_t i = 1; i < TASKS; i++)
    CHECK(!memcmp(results.types[i], results.types[0], sizeof results.types[0]) &&
          results.infos[i] == results.infos[0]);
  weft_context_destroy(results.ctx);
}
