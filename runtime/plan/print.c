// Lists a plan. Registers are r1, r2 and so on, or the constants that they hold; slots are s1, s2.
#include "plan/plan.h"

typedef struct {
  const WeftPlan *plan;
  WeftBuffer *out;
} Printer;

static const char *const operation_names[] = {
    [WEFT_REG_ADD] = "add",
    [WEFT_REG_SUB] = "sub",
    [WEFT_REG_MUL] = "mul",
    [WEFT_REG_CHECKED_ADD] = "checked_add",
    [WEFT_REG_CHECKED_MUL] = "checked_mul",
    [WEFT_REG_DIV] = "div",
    [WEFT_REG_REM] = "rem",
    [WEFT_REG_FLOOR_DIV] = "floor_div",
    [WEFT_REG_CEIL_DIV] = "ceil_div",
    [WEFT_REG_UDIV] = "udiv",
    [WEFT_REG_UREM] = "urem",
    [WEFT_REG_MIN] = "min",
    [WEFT_REG_MAX] = "max",
    [WEFT_REG_AND] = "and",
    [WEFT_REG_OR] = "or",
    [WEFT_REG_XOR] = "xor",
    [WEFT_REG_SHL] = "shl",
    [WEFT_REG_SHR] = "shr",
    [WEFT_REG_USHR] = "ushr",
    [WEFT_REG_EQ] = "eq",
    [WEFT_REG_NE] = "ne",
    [WEFT_REG_LT] = "lt",
    [WEFT_REG_LE] = "le",
    [WEFT_REG_ULT] = "ult",
    [WEFT_REG_ULE] = "ule",
};

// Each of these prints `before` first.

static void print_reg(Printer *printer, const char *before, WeftReg reg) {
  int64_t value;
  weft_buffer_puts(printer->out, before);
  if (weft_plan_is_constant(printer->plan, reg, &value))
    weft_buffer_put_int(printer->out, value);
  else
    weft_buffer_printf(printer->out, "r%u", reg.id);
}

static void print_regs(Printer *printer, const char *before, const WeftReg *regs, size_t count) {
  weft_buffer_printf(printer->out, "%s[", before);
  for (size_t i = 0; i < count; i++) print_reg(printer, i ? ", " : "", regs[i]);
  weft_buffer_putc(printer->out, ']');
}

static void print_place(Printer *printer, const char *before, WeftPlace place) {
  weft_buffer_puts(printer->out, before);
  if (place.slot.id) weft_buffer_printf(printer->out, "s%u", place.slot.id);
  if (place.offset.id || !place.slot.id) print_reg(printer, place.slot.id ? "+" : "", place.offset);
}

static void print_layout(Printer *printer, const WeftPlanTensor *tensor) {
  weft_buffer_printf(printer->out, " %s", weft_dtype_name(tensor->dtype).text);
  print_regs(printer, "", tensor->sizes, tensor->rank);
  if (tensor->strides) print_regs(printer, " strides ", tensor->strides, tensor->rank);
}

static void print_values(Printer *printer, const char *before, const WeftPlanValue *values,
                         size_t count);

static void print_value(Printer *printer, const char *before, const WeftPlanValue *value) {
  if (value->kind == WEFT_RUN_LIST) {
    print_values(printer, before, value->items, value->item_count);
  } else if (value->kind == WEFT_RUN_NONE) {
    weft_buffer_printf(printer->out, "%snone", before);
  } else if (has_tensor(value->kind)) {
    print_place(printer, before, value->tensor.place);
    print_layout(printer, &value->tensor);
    if (value->future.id) weft_buffer_printf(printer->out, " after s%u", value->future.id);
  } else {
    print_reg(printer, before, value->scalar);
  }
}

static void print_values(Printer *printer, const char *before, const WeftPlanValue *values,
                         size_t count) {
  weft_buffer_printf(printer->out, "%s(", before);
  for (size_t i = 0; i < count; i++) print_value(printer, i ? ", " : "", &values[i]);
  weft_buffer_putc(printer->out, ')');
}

static void print_launch(Printer *printer, const WeftPlanLaunch *launch) {
  weft_buffer_printf(printer->out, "launch %s(",
                     printer->plan->kernels.items[launch->kernel.id].name);
  for (size_t i = 0; i < launch->arg_count; i++)
    print_place(printer, i ? ", " : "", launch->args[i]);
  print_regs(printer, ") blocks ", (WeftReg[]){launch->blocks, launch->blocks_y, launch->blocks_z},
             3);
  print_regs(printer, " threads ", launch->threads, 3);
  print_reg(printer, " cluster ", launch->cluster);
  if (launch->shared_bytes.id) print_reg(printer, " shared ", launch->shared_bytes);
  if (launch->dependent) weft_buffer_puts(printer->out, " dependent");
}

static void print_matrix(Printer *printer, const char *before, const WeftPlanMatrix *matrix) {
  print_place(printer, before, matrix->place);
  print_regs(printer, " strides ",
             (WeftReg[]){matrix->batch_stride, matrix->row_stride, matrix->column_stride}, 3);
}

static void print_matmul(Printer *printer, const WeftPlanMatmul *matmul) {
  weft_buffer_printf(printer->out, "matmul %s", weft_dtype_name(matmul->dtype).text);
  print_regs(printer, "", (WeftReg[]){matmul->batch, matmul->m, matmul->n, matmul->k}, 4);
  print_matrix(printer, " ", &matmul->lhs);
  print_matrix(printer, ", ", &matmul->rhs);
  if (matmul->bias.slot.id) print_place(printer, " bias ", matmul->bias);
  print_matrix(printer, " into ", &matmul->out);
}

static void print_start(Printer *printer, const Start *start) {
  weft_buffer_printf(printer->out, "start '%s'", printer->plan->groups.items[start->group.id].name);
  for (size_t i = 0; i < start->count; i++) {
    const WeftPlanTransfer *transfer = &start->transfers[i];
    weft_buffer_printf(printer->out, "%s %s %s", i ? "," : "",
                       weft_transfer_kind_name(transfer->kind),
                       weft_dtype_name(transfer->dtype).text);
    print_place(printer, " ", transfer->input);
    print_regs(printer, "", &transfer->input_count, 1);
    print_place(printer, " into ", transfer->output);
    print_regs(printer, "", &transfer->output_count, 1);
  }
}

static void print_call(Printer *printer, const Call *call) {
  weft_buffer_printf(printer->out, "call '%s'", printer->plan->callees.items[call->callee]);
  print_values(printer, "", call->operands, call->operand_count);
  for (size_t i = 0; i < call->result_count; i++)
    print_value(printer, i ? ", " : " -> ", &call->results[i].value);
}

static void print_step(Printer *printer, const Step *step) {
  WeftBuffer *out = printer->out;
  WeftReg a = {step->a}, b = {step->b};
  switch ((StepKind)step->kind) {
  case STEP_COMPUTE:
    weft_buffer_printf(out, "r%u = %s", step->to, operation_names[step->op]);
    print_regs(printer, " ", (WeftReg[]){a, b}, 2);
    break;
  case STEP_SELECT:
    weft_buffer_printf(out, "r%u = select", step->to);
    print_regs(printer, " ", (WeftReg[]){{step->c}, a, b}, 3);
    break;
  case STEP_MOVE:
    weft_buffer_printf(out, "r%u", step->to);
    print_reg(printer, " = ", a);
    break;
  case STEP_EVALUATE: {
    const Evaluation *evaluation = step->detail;
    weft_buffer_printf(out, "r%u = evaluate", step->to);
    print_regs(printer, " ", evaluation->operands, evaluation->count);
    break;
  }
  case STEP_CHECK:
    print_reg(printer, "check ", a);
    weft_buffer_printf(out, " '%s'", ((const Check *)step->detail)->message);
    break;
  case STEP_JUMP:
  case STEP_JUMP_IF:
  case STEP_JUMP_UNLESS:
    weft_buffer_printf(out, "jump %u", printer->plan->labels.items[step->to]);
    if (step->kind != STEP_JUMP)
      print_reg(printer, step->kind == STEP_JUMP_IF ? " if " : " unless ", a);
    break;
  case STEP_SHARE: weft_buffer_printf(out, "s%u = s%u", step->to, step->a); break;
  case STEP_RELEASE: weft_buffer_printf(out, "release s%u", step->to); break;
  case STEP_ALLOCATE:
  case STEP_ALLOCATE_TENSOR:
    weft_buffer_printf(out, "s%u = allocate%s", step->to,
                       step->kind == STEP_ALLOCATE ? " temporary" : "");
    print_layout(printer, step->detail);
    break;
  case STEP_ADDRESS:
  case STEP_READ:
    weft_buffer_printf(out, "r%u", step->to);
    print_place(printer, step->kind == STEP_READ ? " = read " : " = address ",
                (WeftPlace){{step->a}, b});
    break;
  case STEP_COPY: {
    const PlanCopy *copy = step->detail;
    print_reg(printer, "copy ", copy->bytes);
    print_place(printer, " bytes from ", copy->from);
    print_place(printer, " to ", copy->to);
    break;
  }
  case STEP_LAUNCH: print_launch(printer, step->detail); break;
  case STEP_MATMUL: print_matmul(printer, step->detail); break;
  case STEP_START:
    weft_buffer_printf(out, "s%u = ", step->to);
    print_start(printer, step->detail);
    break;
  case STEP_WAIT: weft_buffer_printf(out, "wait s%u", step->a); break;
  case STEP_CALL: print_call(printer, step->detail); break;
  case STEP_RETURN: print_values(printer, "return ", step->detail, step->a); break;
  }
}

void weft_plan_print(const WeftPlan *plan, WeftBuffer *out) {
  Printer printer = {plan, out};
  WEFT_FOR_EACH (argument, plan->arguments) {
    print_value(&printer, "argument ", &argument->value);
    weft_buffer_puts(out, argument->pattern.written ? " written\n" : "\n");
  }
  WEFT_FOR_EACH (data, plan->data)
    weft_buffer_printf(out, "data s%u of %lld bytes\n", data->slot.id, (long long)data->size);
  for (size_t i = 0; i < plan->steps.count; i++) {
    weft_buffer_printf(out, "%4zu  ", i);
    print_step(&printer, &plan->steps.items[i]);
    weft_buffer_putc(out, '\n');
  }
}
