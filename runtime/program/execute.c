// The run loop.
#include "plan/arithmetic.h"
#include "program/program.h"
#include "program/replay.h"

#include <inttypes.h>
#include <stdio.h>

static WeftStatus fail_check(Frame *frame, const Check *check) {
  char *out = frame->error->message;
  char *end = out + sizeof frame->error->message - sizeof "-9223372036854775808";
  size_t used = 0;
  for (const char *in = check->message; *in && out < end; in++) {
    if (in[0] == '{' && in[1] == '}' && used < check->count) {
      out += sprintf(out, "%" PRId64, reg_value(frame, check->values[used++]));
      in++;
    } else {
      *out++ = *in;
    }
  }
  *out = '\0';
  return WEFT_FAILED;
}

static WeftStatus fail_arithmetic(Frame *frame, const Step *step) {
  bool overflow = step->op == WEFT_REG_CHECKED_ADD || step->op == WEFT_REG_CHECKED_MUL;
  return weft_run_fail(frame->error, overflow ? "a size overflows" : "division by zero");
}

static WeftStatus run_evaluation(Frame *frame, const Step *step) {
  const Evaluation *evaluation = step->detail;
  int64_t *operands = (int64_t *)frame->scratch;
  for (size_t i = 0; i < evaluation->count; i++)
    operands[i] = reg_value(frame, evaluation->operands[i]);
  return evaluation->function(evaluation->state, operands, &frame->regs[step->to], frame->error);
}

static WeftStatus run_release(Frame *frame, const Step *step) {
  const Resource *resource = frame->slots[step->to].resource;
  return resource && !resource->permanent ? set_slot(frame, step->to, NULL, 0) : WEFT_OK;
}

static WeftStatus run_wait(Frame *frame, const Step *step) {
  Resource *future = frame->slots[step->a].resource;
  if (!future) return WEFT_OK;
  // What was meant to overlap with the transfer must reach the stream before the wait does.
  if (future->future.wait) WEFT_TRY(flush_commands(frame));
  return wait_for_future(frame, future);
}

WeftStatus execute_steps(Frame *frame) {
  const Step *steps = frame->program->plan->steps.items, *next = steps;
  int64_t *regs = frame->regs;
  const Slot *slots = frame->slots;
  for (;;) {
    const Step *step = next++;
    WeftStatus status = WEFT_OK;
    switch ((StepKind)step->kind) {
    case STEP_COMPUTE:
      if (!compute_register(step->op, regs[step->a], regs[step->b], &regs[step->to]))
        status = fail_arithmetic(frame, step);
      break;
    case STEP_SELECT: regs[step->to] = regs[regs[step->c] ? step->a : step->b]; break;
    case STEP_MOVE: regs[step->to] = regs[step->a]; break;
    case STEP_EVALUATE: status = run_evaluation(frame, step); break;
    case STEP_CHECK: status = regs[step->a] ? WEFT_OK : fail_check(frame, step->detail); break;
    case STEP_JUMP: next = steps + step->to; break;
    case STEP_JUMP_IF: next = regs[step->a] ? steps + step->to : next; break;
    case STEP_JUMP_UNLESS: next = regs[step->a] ? next : steps + step->to; break;
    case STEP_SHARE:
      status = set_slot(frame, step->to, slots[step->a].resource, slots[step->a].base);
      break;
    case STEP_RELEASE: status = run_release(frame, step); break;
    case STEP_ALLOCATE: status = allocate_temporary(frame, step); break;
    case STEP_ALLOCATE_TENSOR: status = allocate_tensor(frame, step); break;
    case STEP_ADDRESS:
      regs[step->to] = place_value(frame, (WeftPlace){{step->a}, {step->b}});
      break;
    case STEP_READ: status = run_read(frame, step); break;
    case STEP_COPY: status = run_copy(frame, step); break;
    case STEP_LAUNCH: status = run_launch(frame, step); break;
    case STEP_MATMUL: status = run_matmul(frame, step); break;
    case STEP_START: status = run_start(frame, step); break;
    case STEP_WAIT: status = run_wait(frame, step); break;
    case STEP_CALL: status = run_call(frame, step); break;
    case STEP_RETURN: return run_return(frame, step);
    }
    if (WEFT_UNLIKELY(status)) return locate_error(frame, step->location);
  }
}
