// The steps that become commands for the device.
#include "program/program.h"
#include "program/replay.h"
#include "program/trace.h"

static WeftStatus submit(Frame *frame, const Step *step, Command *command, const char *name) {
  WeftDevice *device = frame->device;
  if (frame->deferring) {
    command->step = step - frame->program->plan->steps.items;
    return defer_command(frame, command);
  }
  WeftTrace *trace = frame->run->trace;
  if (WEFT_LIKELY(!trace)) return device->ops->submit(device, command, frame->stream, frame->error);
  WEFT_TRY(trace_begin(trace, name, step->location, frame->stream, frame->error));
  return trace_end(trace, device->ops->submit(device, command, frame->stream, frame->error),
                   frame->stream, frame->error);
}

static WeftStatus report_kernel_errors(Frame *frame) {
  return check_error_words(frame, frame->error) ? locate_error(frame, NULL) : WEFT_OK;
}

WeftStatus run_launch(Frame *frame, const Step *step) {
  const WeftPlanLaunch *plan = step->detail;
  LoadedKernel *loaded = &frame->program->kernels[plan->kernel.id];
  Command command;
  command.kind = COMMAND_LAUNCH;
  command.launch = (Launch){
      .kernel = &loaded->kernel,
      .grid = {reg_value(frame, plan->blocks), reg_value(frame, plan->blocks_y),
               reg_value(frame, plan->blocks_z)},
      .block = {reg_value(frame, plan->threads[0]), reg_value(frame, plan->threads[1]),
                reg_value(frame, plan->threads[2])},
      .cluster = reg_value(frame, plan->cluster),
      .shared_bytes = reg_value(frame, plan->shared_bytes),
      .dependent = plan->dependent,
      .work = reg_value(frame, plan->work),
      .arg_count = plan->arg_count,
      .args = (int64_t *)frame->scratch,
  };
  const Launch *launch = &command.launch;
  if (launch->grid[0] <= 0 || launch->grid[1] <= 0 || launch->grid[2] <= 0) return WEFT_OK;
  if (WEFT_UNLIKELY(!atomic_load_explicit(&loaded->ready, memory_order_acquire)))
    WEFT_TRY(load_lazy_kernel(frame->program, plan->kernel.id, frame->error));
  for (size_t i = 0; i < plan->arg_count; i++) launch->args[i] = place_value(frame, plan->args[i]);
  WEFT_TRY(submit(frame, step, &command, loaded->kernel.name));
  return step->a && !frame->device->gpu ? report_kernel_errors(frame) : WEFT_OK;
}

WeftStatus run_copy(Frame *frame, const Step *step) {
  const PlanCopy *plan = step->detail;
  Copy copy = {(void *)place_value(frame, plan->to), (const void *)place_value(frame, plan->from),
               reg_value(frame, plan->bytes)};
  if (copy.bytes <= 0 || copy.to == copy.from) return WEFT_OK;
  return submit(frame, step, &(Command){COMMAND_COPY, .copy = copy}, "copy");
}

static MatrixStrides matrix_strides(const Frame *frame, const WeftPlanMatrix *matrix) {
  return (MatrixStrides){reg_value(frame, matrix->batch_stride),
                         reg_value(frame, matrix->row_stride),
                         reg_value(frame, matrix->column_stride)};
}

WeftStatus run_matmul(Frame *frame, const Step *step) {
  const WeftPlanMatmul *plan = step->detail;
  MatmulShape shape = {
      .dtype = plan->dtype,
      .out_dtype = plan->out_dtype,
      .batch = reg_value(frame, plan->batch),
      .m = reg_value(frame, plan->m),
      .n = reg_value(frame, plan->n),
      .k = reg_value(frame, plan->k),
      .lhs = matrix_strides(frame, &plan->lhs),
      .rhs = matrix_strides(frame, &plan->rhs),
      .out = matrix_strides(frame, &plan->out),
      .allow_tf32 = plan->allow_tf32,
  };
  if (shape.batch < 0 || shape.m < 0 || shape.n < 0 || shape.k < 0)
    return weft_run_fail(frame->error, "a matrix has a negative size");
  if (!shape.batch || !shape.m || !shape.n) return WEFT_OK;
  Matmul matmul = {
      .shape = shape,
      .lhs = (const char *)place_value(frame, plan->lhs.place),
      .rhs = (const char *)place_value(frame, plan->rhs.place),
      .bias = plan->bias.slot.id ? (const char *)place_value(frame, plan->bias) : NULL,
      .out = (char *)place_value(frame, plan->out.place),
  };
  return submit(frame, step, &(Command){COMMAND_MATMUL, .matmul = matmul}, "matmul");
}

WeftStatus run_read(Frame *frame, const Step *step) {
  if (frame->captured)
    return weft_run_fail(frame->error,
                         "cannot read from the GPU while its stream is being captured");
  const void *from = (const void *)place_value(frame, (WeftPlace){{step->a}, {step->b}});
  int64_t *scalar = &frame->mailbox->scalar;
  *scalar = 0;
  WEFT_TRY(submit(frame, step, &(Command){COMMAND_COPY, .copy = {scalar, from, step->c}}, "read"));
  WEFT_TRY(flush_commands(frame));
  WEFT_TRY(await_stream(frame));
  frame->regs[step->to] = *scalar;
  return report_kernel_errors(frame);
}
