// Turns a plan into a program: finds its custom ops and groups, and loads its kernels and data.
#include "program/program.h"

// A plan may call thousands of ops, so they are matched through its table of names.
static WeftStatus resolve_callees(WeftProgram *program, const WeftLoadOptions *options,
                                  WeftRunError *error) {
  const WeftPlan *plan = program->plan;
  for (size_t i = 0; i < options->custom_op_count; i++) {
    const WeftNamedCustomOp *named = &options->custom_ops[i];
    void *number = weft_string_map_get(&plan->callee_numbers, weft_string(named->name));
    if (number) program->callees[(uintptr_t)number - 1] = named->op;
  }
  for (size_t i = 0; i < plan->callees.count; i++)
    if (!program->callees[i].call)
      return weft_run_fail(error, "custom op '%s' has no body and is not registered",
                           plan->callees.items[i]);
  return WEFT_OK;
}

static WeftStatus resolve_group(WeftProgram *program, const WeftLoadOptions *options, size_t index,
                                WeftRunError *error) {
  const PlanGroup *group = &program->plan->groups.items[index];
  LoadedGroup *loaded = &program->groups[index];
  for (size_t i = 0; i < options->group_count; i++)
    if (strcmp(options->groups[i].name, group->name) == 0)
      loaded->communicator = options->groups[i].communicator;
  if (!loaded->communicator) {
    if (group->size != 1)
      return weft_run_fail(error, "group '%s' of %d ranks has no communicator", group->name,
                           group->size);
    *loaded = (LoadedGroup){weft_solo_communicator_create(program->device, error), .owned = true};
    if (!loaded->communicator) return WEFT_FAILED;
  }
  if (loaded->communicator->size != group->size)
    return weft_run_fail(error, "group '%s' was compiled for %d ranks, but has %d", group->name,
                         group->size, loaded->communicator->size);
  program->polls |= loaded->communicator->poll != NULL;
  return WEFT_OK;
}

static WeftStatus load_kernel(WeftDevice *device, const WeftKernelCode *code, LoadedKernel *loaded,
                              WeftRunError *error) {
  Kernel *kernel = &loaded->kernel;
  if (device->gpu ? !code->image : !code->host)
    return weft_run_fail(error, "kernel %s has no code for the %s", kernel->name,
                         device->gpu ? "GPU" : "CPU");
  kernel->host_code = code->host;
  if (device->gpu) {
    device->ops->enter(device);
    WeftStatus status = device->gpu->load_kernel(device, code->image, code->entry, kernel, error);
    if (device_leave(device, status)) return prefix_error(error, "kernel %s", kernel->name);
  }
  atomic_store_explicit(&loaded->ready, true, memory_order_release);
  return WEFT_OK;
}

WeftStatus load_lazy_kernel(WeftProgram *program, uint32_t index, WeftRunError *error) {
  const PlanKernel *declared = &program->plan->kernels.items[index];
  LoadedKernel *loaded = &program->kernels[index];
  WeftStatus status = WEFT_OK;
  pthread_mutex_lock(&program->lazy_lock);
  if (!loaded->ready) {
    WeftKernelCode code = {0};
    status = declared->provider(declared->provider_state, &code, error);
    if (status == WEFT_OK) status = load_kernel(program->device, &code, loaded, error);
  }
  pthread_mutex_unlock(&program->lazy_lock);
  return status;
}

static WeftStatus load_kernels(WeftProgram *program, WeftRunError *error) {
  for (size_t i = 0; i < program->plan->kernels.count; i++) {
    const PlanKernel *declared = &program->plan->kernels.items[i];
    program->kernels[i].kernel.name = declared->name;
    if (!declared->provider)
      WEFT_TRY(load_kernel(program->device, &declared->code, &program->kernels[i], error));
  }
  return WEFT_OK;
}

static WeftStatus upload_data(WeftProgram *program, WeftRunError *error) {
  WeftDevice *device = program->device;
  for (size_t i = 0; i < program->plan->data.count; i++) {
    const PlanData *data = &program->plan->data.items[i];
    WeftTensor *memory = &program->data[i];
    WEFT_TRY(allocate_bytes(program->allocator, device->info.id, data->size, NULL, memory, error));
    WEFT_TRY(weft_device_upload(device, memory->view.data, data->bytes, data->size, NULL, error));
  }
  return WEFT_OK;
}

// Points jumps at steps, and makes sure that no run can fall off the end.
static WeftStatus link_steps(WeftPlan *plan, WeftRunError *error) {
  const Step *last = plan->steps.count ? &WEFT_LAST(&plan->steps) : NULL;
  bool closed = last && (last->kind == STEP_RETURN || last->kind == STEP_JUMP);
  WEFT_FOR_EACH (step, plan->steps) {
    if (!is_jump(step)) continue;
    step->to = plan->labels.items[step->to];
    closed &= step->to < plan->steps.count;
  }
  return closed ? WEFT_OK : weft_run_fail(error, "a path through the plan does not return");
}

static WeftStatus load(WeftProgram *program, const WeftLoadOptions *options, WeftRunError *error) {
  WeftPlan *plan = program->plan;
  program->kernels = allocate_zeroed(plan->kernels.count, sizeof *program->kernels, error);
  program->data = allocate_zeroed(plan->data.count, sizeof *program->data, error);
  program->callees = allocate_zeroed(plan->callees.count, sizeof *program->callees, error);
  program->groups = allocate_zeroed(plan->groups.count, sizeof *program->groups, error);
  if (!program->kernels || !program->data || !program->callees || !program->groups)
    return WEFT_FAILED;
  WEFT_TRY(link_steps(plan, error));
  WEFT_TRY(resolve_callees(program, options, error));
  for (size_t i = 0; i < plan->groups.count; i++)
    WEFT_TRY(resolve_group(program, options, i, error));
  WEFT_TRY(load_kernels(program, error));
  WEFT_TRY(upload_data(program, error));
  weft_arena_destroy(&plan->payload);
  return WEFT_OK;
}

WeftProgram *weft_program_load(WeftPlan *plan, const WeftLoadOptions *options,
                               WeftRunError *error) {
  WeftProgram *program = allocate_zeroed(1, sizeof *program, error);
  if (!program) {
    weft_plan_destroy(plan);
    return NULL;
  }
  program->plan = plan;
  program->device = options->device;
  program->allocator = options->allocator ?: options->device->allocator;
  program->uses_graphs = options->device->gpu && !options->no_graphs;
  pthread_mutex_init(&program->lazy_lock, NULL);
  if (load(program, options, error) == WEFT_OK) return program;
  weft_program_destroy(program);
  return NULL;
}

static void unload(WeftProgram *program) {
  const WeftPlan *plan = program->plan;
  WeftDevice *device = program->device;
  for (Frame *frame = program->frames, *next; frame; frame = next) {
    next = frame->next;
    destroy_frame(frame);
  }
  for (size_t i = 0; program->kernels && i < plan->kernels.count; i++)
    if (program->kernels[i].kernel.module)
      device->gpu->unload_kernel(device, &program->kernels[i].kernel);
  for (size_t i = 0; program->data && i < plan->data.count; i++)
    if (program->data[i].storage)
      program->allocator->release(program->allocator, program->data[i].storage);
  for (size_t i = 0; program->groups && i < plan->groups.count; i++)
    if (program->groups[i].owned) weft_communicator_destroy(program->groups[i].communicator);
}

void weft_program_destroy(WeftProgram *program) {
  if (!program) return;
  WeftDevice *device = program->device;
  device->ops->enter(device);
  // Enqueued work still needs the kernels, the data and the mailboxes.
  if (device->gpu && program->frames) device->gpu->drain(device);
  unload(program);
  device->ops->leave(device);
  free(program->kernels);
  free(program->data);
  free(program->callees);
  free(program->groups);
  pthread_mutex_destroy(&program->lazy_lock);
  weft_plan_destroy(program->plan);
  free(program);
}

WeftSignature weft_program_signature(const WeftProgram *program) {
  const WeftPlan *plan = program->plan;
  return (WeftSignature){plan->arguments.count, plan->result_count, plan->result_dim_count};
}

bool weft_program_writes_argument(const WeftProgram *program, size_t index) {
  return program->plan->arguments.items[index].pattern.written;
}

WeftGraphCounts weft_program_graph_counts(const WeftProgram *program) {
  return (WeftGraphCounts){program->graphs_captured, program->graphs_launched};
}
