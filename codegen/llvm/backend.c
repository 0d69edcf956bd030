#include "llvm/backend.h"

#include "llvm/libdevice.h"
#include "llvm/lower.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>
#include <pthread.h>

// Kernels arrive vectorised, unrolled and simplified, so little is left for LLVM's middle end.
static const char PASSES[] = "function(early-cse,loop-mssa(licm))";
static const char *const LIBDEVICE_PASSES =
    LLVM_VERSION_MAJOR >= 21 ? "always-inline,nvvm-reflect,function(simplifycfg)"
                             : "always-inline,function(nvvm-reflect,simplifycfg)";

// What LLVM hands out is kept here, so that it is freed even if memory runs out.
typedef struct {
  const WeftOp *owner;
  EntryPoints kernels;
  CodeForm form;
  Build build;
  LLVMTargetMachineRef machine;
  LLVMMemoryBufferRef output;
  char *message;    // LLVM's latest text
  char *diagnostic; // the first error that LLVM reported to its context
  WeftArena *code_arena;
  WeftString code;
  WeftStatus status;
} Job;

static void register_targets(void) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
}

void initialize_llvm(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, register_targets);
}

// Without a handler, LLVM prints diagnostics, and exits on an error.
static void keep_first_error(LLVMDiagnosticInfoRef info, void *data) {
  Job *job = data;
  if (LLVMGetDiagInfoSeverity(info) == LLVMDSError && !job->diagnostic)
    job->diagnostic = LLVMGetDiagInfoDescription(info);
}

static WeftStatus fail(const Job *job, const char *reason) {
  return weft_op_error(job->owner, "cannot be compiled for %s: %s", job->build.target->name,
                       reason);
}

static WeftStatus open_module(Job *job) {
  Build *b = &job->build;
  const Target *target = b->target;
  LLVMTargetRef backend;
  if (LLVMGetTargetFromTriple(target->triple, &backend, &job->message))
    return fail(job, job->message);
  job->machine = LLVMCreateTargetMachine(backend, target->triple, target->cpu, target->features,
                                         LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelSmall);
  b->context = LLVMContextCreate();
  LLVMContextSetDiagnosticHandler(b->context, keep_first_error, job);
  LLVMContextSetDiscardValueNames(b->context, job->form == CODE_LOADABLE);
  b->ir = LLVMCreateBuilderInContext(b->context);
  b->module = LLVMModuleCreateWithNameInContext("weft", b->context);
  LLVMSetTarget(b->module, target->triple);
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(job->machine);
  LLVMSetModuleDataLayout(b->module, layout);
  LLVMDisposeTargetData(layout);
  return WEFT_OK;
}

// LLVM ends the process on IR that is not valid.
static WeftStatus verify_module(Job *job) {
  if (LLVMVerifyModule(job->build.module, LLVMReturnStatusAction, &job->message))
    return fail(job, job->message);
  LLVMDisposeMessage(job->message);
  job->message = NULL;
  return WEFT_OK;
}

static WeftStatus run_passes(Job *job, const char *passes) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef error = LLVMRunPasses(job->build.module, passes, job->machine, options);
  LLVMDisposePassBuilderOptions(options);
  if (!error) return WEFT_OK;
  char *text = LLVMGetErrorMessage(error);
  job->message = LLVMCreateMessage(text);
  LLVMDisposeErrorMessage(text);
  return fail(job, job->message);
}

static WeftStatus optimize(Job *job) {
  if (libdevice_is_needed(job->build.module)) {
    const char *problem = libdevice_link(job->build.target->libdevice, job->build.module);
    if (problem) return fail(job, problem);
    WEFT_TRY(run_passes(job, LIBDEVICE_PASSES));
  }
  return run_passes(job, PASSES);
}

static WeftStatus generate(Job *job) {
  const Build *b = &job->build;
  WEFT_TRY(open_module(job));
  WEFT_FOR_EACH (kernel, job->kernels) WEFT_TRY(lower_kernel(b, kernel->func, kernel->entry));
  WEFT_TRY(verify_module(job));
  if (job->form == CODE_LLVM_IR) {
    job->message = LLVMPrintModuleToString(b->module);
    job->output = LLVMCreateMemoryBufferWithMemoryRange(job->message, strlen(job->message), "", 0);
    return WEFT_OK;
  }
  WEFT_TRY(optimize(job));
  bool object = job->form == CODE_LOADABLE && !target_is_gpu(b->target);
  if (LLVMTargetMachineEmitToMemoryBuffer(job->machine, b->module,
                                          object ? LLVMObjectFile : LLVMAssemblyFile, &job->message,
                                          &job->output))
    return fail(job, job->message);
  return job->diagnostic ? fail(job, job->diagnostic) : WEFT_OK;
}

static void run_job(void *data) {
  Job *job = data;
  job->status = generate(job);
  if (job->status != WEFT_OK) return;
  WeftString output = {LLVMGetBufferStart(job->output), LLVMGetBufferSize(job->output)};
  job->code = weft_string_copy(job->code_arena, output);
}

WeftStatus generate_code(const Target *target, const WeftOp *owner, EntryPoints kernels,
                         CodeForm form, WeftArena *arena, WeftString *code) {
  initialize_llvm();
  WeftArena scratch = {0};
  Job job = {owner, kernels, form, {target, &scratch}, .code_arena = arena};
  bool had_memory = weft_guard(run_job, &job);
  if (job.output) LLVMDisposeMemoryBuffer(job.output);
  if (job.build.ir) LLVMDisposeBuilder(job.build.ir);
  if (job.build.context) LLVMContextDispose(job.build.context); // and with it the module
  if (job.machine) LLVMDisposeTargetMachine(job.machine);
  LLVMDisposeMessage(job.message);
  LLVMDisposeMessage(job.diagnostic);
  weft_arena_destroy(&scratch);
  if (!had_memory) weft_out_of_memory();
  *code = job.code;
  return job.status;
}
