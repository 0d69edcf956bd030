// The inside of a plan: what the builder writes and the executor reads.
#ifndef WEFT_RUNTIME_PLAN_PLAN_H
#define WEFT_RUNTIME_PLAN_PLAN_H

#include "common.h"

#include <weft/runtime/plan.h>
#include <weft/support/array.h>
#include <weft/support/map.h>

typedef enum {
  STEP_COMPUTE,         // to = a `op` b
  STEP_SELECT,          // to = c ? a : b
  STEP_MOVE,            // to = a
  STEP_EVALUATE,        // to = Evaluation
  STEP_CHECK,           // unless a, fail with Check
  STEP_JUMP,            // to label `to`
  STEP_JUMP_IF,         // likewise, if a
  STEP_JUMP_UNLESS,     // likewise, unless a
  STEP_SHARE,           // slot to = slot a
  STEP_RELEASE,         // slot to = nothing
  STEP_ALLOCATE,        // slot to = room for WeftPlanTensor, from allocation site b
  STEP_ALLOCATE_TENSOR, // likewise, but always from the allocator
  STEP_ADDRESS,         // to = slot a + b
  STEP_READ,            // to = c bytes at slot a + b
  STEP_COPY,            // PlanCopy
  STEP_LAUNCH,          // WeftPlanLaunch; a says whether it has an error word
  STEP_MATMUL,          // WeftPlanMatmul
  STEP_START,           // slot to = Start
  STEP_WAIT,            // for slot a
  STEP_CALL,            // Call
  STEP_RETURN,          // a values
} StepKind;

typedef struct {
  uint16_t kind, op;
  uint32_t to, a, b, c;
  const void *detail;
  const char *location;
} Step;

typedef struct {
  WeftScalarFunction *function;
  const void *state;
  const WeftReg *operands;
  size_t count;
} Evaluation;

typedef struct {
  const char *message;
  const WeftReg *values;
  size_t count;
} Check;

typedef struct {
  WeftPlace to, from;
  WeftReg bytes;
} PlanCopy;

typedef struct {
  WeftPlanGroup group;
  const WeftPlanTransfer *transfers;
  size_t count;
  const char *label;
} Start;

// A value that enters the plan: what it must be like, and where it goes.
typedef struct {
  WeftPlanPattern pattern;
  WeftPlanValue value;
} Binding;

typedef struct {
  uint32_t callee;
  const WeftPlanValue *operands;
  size_t operand_count;
  const Binding *results;
  size_t result_count;
} Call;

typedef struct {
  const char *name;
  WeftKernelCode code;
  WeftKernelProvider *provider;
  void *provider_state;
} PlanKernel;

typedef struct {
  WeftSlot slot;
  const void *bytes;
  int64_t size;
} PlanData;

typedef struct {
  WeftReg reg;
  const char **messages;
  size_t count;
  const char *location;
} ErrorWord;

typedef struct {
  const char *name;
  int size;
  WeftReg rank;
} PlanGroup;

typedef enum { REG_VARIABLE, REG_CONSTANT, REG_ERROR_WORD } RegKind;

typedef struct {
  RegKind kind;
  int64_t value;
} RegInfo;

struct WeftPlan {
  WeftArena arena;
  WeftArena payload; // data and kernel images, which only loading needs
  WEFT_ARRAY(Step) steps;
  WEFT_ARRAY(RegInfo) regs;
  WEFT_ARRAY(uint32_t) labels; // the steps that they stand for
  WEFT_ARRAY(Binding) arguments;
  WEFT_ARRAY(PlanKernel) kernels;
  WEFT_ARRAY(PlanData) data;
  WEFT_ARRAY(ErrorWord) error_words;
  WEFT_ARRAY(PlanGroup) groups;
  WEFT_ARRAY(const char *) callees;
  WeftMap constants;
  WeftStringMap callee_numbers; // plus 1
  const char *location;
  uint32_t slot_count, allocation_sites;
  size_t result_count, result_dim_count;
  size_t scratch_bytes; // the most that one step needs
  bool writes_arguments, reads_device;
};

void plan_append(WeftPlan *plan, Step step);
void plan_reserve_scratch(WeftPlan *plan, size_t bytes);
// Returns NULL for NULL.
const WeftReg *plan_copy_regs(WeftPlan *plan, const WeftReg *regs, size_t count);
WeftPlanTensor plan_copy_tensor(WeftPlan *plan, const WeftPlanTensor *tensor);
const char *plan_copy_text(WeftPlan *plan, const char *text);

#define PLAN_COPY(plan, items, count)                                                              \
  weft_arena_copy(&(plan)->arena, items, (count) * sizeof *(items))

static inline bool is_any_reg(WeftReg reg) { return reg.id == WEFT_ANY_REG.id; }

static inline bool is_jump(const Step *step) {
  return step->kind == STEP_JUMP || step->kind == STEP_JUMP_IF || step->kind == STEP_JUMP_UNLESS;
}

static inline bool has_tensor(WeftRunKind kind) {
  return kind == WEFT_RUN_TENSOR || kind == WEFT_RUN_FUTURE;
}

#endif
