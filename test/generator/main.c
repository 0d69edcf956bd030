// weft-difftest: checks that generated programs keep the reference interpreter's result after each
// pass, in random legal orders, and once compiled. See docs/differential-testing.md.
#include "faults.h"
#include "runners.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <weft/dialect/func.h>
#include <weft/dialect/nd.h>
#include <weft/registry.h>

// The compiler's pipeline, as far as it can be interpreted.
static const char *const whole_pipeline[] = {"inline",
                                             "lower-control-flow",
                                             "canonicalize",
                                             "cse",
                                             "pad-matmuls{always}",
                                             "resolve-sizes",
                                             "fuse",
                                             "schedule-overlap",
                                             "reinplace",
                                             "canonicalize-auto-functionalized",
                                             "inline",
                                             "canonicalize",
                                             "resolve-sizes",
                                             "fuse",
                                             "symbol-dce",
                                             "bufferize",
                                             "plan-memory",
                                             NULL};
// These must also work on a program as it was written.
static const char *const reinplace_alone[] = {"reinplace", "canonicalize-auto-functionalized",
                                              NULL};

typedef struct {
  uint64_t first_seed, count;
  WeftDevice *device; // NULL only interprets
  const Fault *fault;
  Wrapping wrapping;
  WeftString text; // stands in for the generated program's, unless it is empty
  bool prints, keeps_going;
} Options;

// One seed.
typedef struct {
  const Options *options;
  uint64_t seed, orders;
  WeftArena *arena;
  WeftContext *ctx;
  Program program;
  Outcome expected;
  const char *stage; // what was being done when it failed
} Trial;

static WeftOp *parse(Trial *t, const Program *program) {
  t->stage = "parsing";
  weft_context_add_source(t->ctx, "program", program->text);
  WeftOp *module = weft_parse_module(t->ctx, program->text, "program", 1);
  return module && weft_verify(module) == WEFT_OK ? module : NULL;
}

static WeftStatus compare(Trial *t, const WeftOp *module, const Outcome *found) {
  const char *difference = outcome_difference(t->arena, &t->expected, found);
  return difference ? weft_error(t->ctx, module->loc, "%s", difference) : WEFT_OK;
}

static WeftStatus check_order(Trial *t, WeftOp *module, bool is_random) {
  Outcome found;
  uint64_t order = is_random ? random_next(&t->orders) | 1 : 0;
  WEFT_TRY(run_interpreted(t->arena, &t->program, module, order, &found));
  return compare(t, module, &found);
}

static WeftStatus run_pass(Trial *t, WeftOp *module, const char *pass) {
  t->stage = weft_arena_printf(t->arena, "--%s", pass);
  WeftPipeline *pipeline = weft_pipeline_create(t->ctx);
  WEFT_TRY(weft_pipeline_parse(pipeline, weft_string(pass)));
  WEFT_TRY(weft_pipeline_run(pipeline, module, &(WeftRunOptions){.stay_open = true}));
  const Fault *fault = t->options->fault;
  if (fault && strcmp(fault->pass, pass) == 0)
    WEFT_FOR_NESTED_OPS_SAFE (op, module) fault->plant(op);
  return WEFT_OK;
}

static WeftStatus check_passes(Trial *t, WeftOp *module, const char *const *passes) {
  if (!module) return WEFT_FAILED;
  for (; *passes; passes++) {
    WEFT_TRY(run_pass(t, module, *passes));
    // Releases fix the order: nothing keeps a view or a yield of a memref before one.
    WEFT_TRY(check_order(t, module, strcmp(*passes, "plan-memory") != 0));
  }
  return WEFT_OK;
}

static WeftStatus count_clones(Trial *t, Wrapping wrapping, size_t *count) {
  t->program = generate_program(t->arena, t->seed, wrapping);
  WeftOp *module = parse(t, &t->program);
  WEFT_TRY(check_passes(t, module, reinplace_alone));
  WEFT_FOR_NESTED_OPS (op, module) *count += weft_op_is(op, &weft_nd_clone_op);
  return WEFT_OK;
}

static WeftStatus check_wrapping(Trial *t) {
  size_t bare = 0, wrapped = 0;
  WEFT_TRY(count_clones(t, WRAP_NONE, &bare));
  WEFT_TRY(count_clones(t, WRAP_ALL, &wrapped));
  if (bare == wrapped) return WEFT_OK;
  return weft_error(t->ctx, (WeftLoc){0}, "wrapping each op changes the clones from %zu to %zu",
                    bare, wrapped);
}

static WeftStatus check_compiled(Trial *t) {
  WeftOp *module = parse(t, &t->program);
  t->stage = "the compiled program";
  Outcome found;
  WEFT_TRY(run_compiled(t->arena, &t->program, module, t->options->device, &found));
  return compare(t, module, &found);
}

static WeftStatus check_signature(Trial *t, const WeftOp *module) {
  const WeftOp *entry = weft_func_find_entry(module);
  if (!entry) return WEFT_FAILED;
  if (!t->options->text.size) return WEFT_OK;
  Program generated = generate_program(t->arena, t->seed, WRAP_NONE);
  const WeftOp *original = weft_func_find_entry(parse(t, &generated));
  if (weft_types_equal(weft_func_type(entry)->function.inputs,
                       weft_func_type(original)->function.inputs))
    return WEFT_OK;
  return weft_op_error(entry, "must take the arguments of the seed's program");
}

static WeftStatus check(Trial *t) {
  WEFT_TRY(weft_register_all(t->ctx));
  WeftOp *module = parse(t, &t->program);
  if (!module) return WEFT_FAILED;
  WEFT_TRY(check_signature(t, module));
  t->stage = "the reference run";
  WEFT_TRY(run_interpreted(t->arena, &t->program, module, 0, &t->expected));
  WEFT_TRY(compare(t, module, &t->expected)); // finds poison
  WEFT_TRY(check_order(t, module, true));
  WEFT_TRY(check_passes(t, module, whole_pipeline));
  if (t->options->device) WEFT_TRY(check_compiled(t));
  return t->options->text.size ? WEFT_OK : check_wrapping(t);
}

static bool passes_trial(const Options *options, uint64_t seed) {
  WeftArena arena = {0};
  Trial t = {options,
             seed,
             seed,
             &arena,
             weft_context_create(),
             generate_program(&arena, seed, options->wrapping)};
  if (options->text.size) t.program.text = options->text;
  weft_context_options(t.ctx)->max_threads = 1;
  bool passes = options->prints || check(&t) == WEFT_OK;
  if (!passes)
    fprintf(stderr, "seed %" PRIu64 " fails in %s:\n%s", seed, t.stage,
            weft_context_take_diagnostics(t.ctx));
  if (options->prints || (!passes && !options->keeps_going)) fputs(t.program.text.data, stdout);
  weft_context_destroy(t.ctx);
  weft_arena_destroy(&arena);
  return passes;
}

// The command line

__attribute__((noreturn)) static void exit_with_usage(int status) {
  fputs(
      "usage: weft-difftest [OPTION]... [FILE]\n"
      "FILE replaces the text of the seed's program, as weft-reduce needs.\n"
      "  --seed=N           the first program (default 0)\n"
      "  --count=N          how many programs (default 1)\n"
      "  --device=cpu|cuda  also compile each program, and run it there\n"
      "  --keep-going       list every failure, rather than print the first failing program\n"
      "  --print            only print the programs\n"
      "  --wrap=none|all    which ops to wrap in hop.control_deps (default: some)\n"
      "  --plant=FAULT      commit dropped-clone, dropped-edge or early-reuse, to test the test\n",
      status ? stderr : stdout);
  exit(status);
}

static uint64_t parse_number(const char *text) {
  char *end;
  uint64_t number = strtoull(text, &end, 10);
  if (end == text || *end) exit_with_usage(2);
  return number;
}

static Wrapping parse_wrapping(const char *name) {
  if (strcmp(name, "none") == 0) return WRAP_NONE;
  if (strcmp(name, "all") != 0) exit_with_usage(2);
  return WRAP_ALL;
}

static WeftDevice *open_device(const char *name) {
  bool is_cpu = strcmp(name, "cpu") == 0;
  if (!is_cpu && strcmp(name, "cuda") != 0) exit_with_usage(2);
  WeftRunError error;
  WeftDevice *device = weft_device_create(
      &(WeftDeviceOptions){{is_cpu ? kDLCPU : kDLCUDA}, .exact_allocations = is_cpu}, &error);
  if (device) return device;
  fprintf(stderr, "weft-difftest: %s\n", error.message);
  exit(2);
}

static Options parse_options(WeftArena *arena, int argc, char **argv) {
  static const struct option flags[] = {{"seed", required_argument, NULL, 's'},
                                        {"count", required_argument, NULL, 'c'},
                                        {"device", required_argument, NULL, 'd'},
                                        {"plant", required_argument, NULL, 'f'},
                                        {"keep-going", no_argument, NULL, 'k'},
                                        {"print", no_argument, NULL, 'p'},
                                        {"wrap", required_argument, NULL, 'w'},
                                        {"help", no_argument, NULL, 'h'},
                                        {0}};
  Options options = {.count = 1};
  for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
    if (flag == 's')
      options.first_seed = parse_number(optarg);
    else if (flag == 'c')
      options.count = parse_number(optarg);
    else if (flag == 'd' && !options.device)
      options.device = open_device(optarg);
    else if (flag == 'w')
      options.wrapping = parse_wrapping(optarg);
    else if (flag == 'k')
      options.keeps_going = true;
    else if (flag == 'p')
      options.prints = true;
    else if (flag != 'f' || !(options.fault = fault_named(optarg)))
      exit_with_usage(flag == 'h' ? 0 : 2);
  }
  if (optind + 1 < argc) exit_with_usage(2);
  if (optind < argc && weft_file_read(arena, argv[optind], &options.text) != WEFT_OK) {
    perror(argv[optind]);
    exit(2);
  }
  return options;
}

int main(int argc, char **argv) {
  WeftArena arena = {0};
  Options options = parse_options(&arena, argc, argv);
  uint64_t done = 0, failed = 0;
  for (; done < options.count && (options.keeps_going || !failed); done++)
    failed += !passes_trial(&options, options.first_seed + done);
  if (!options.prints)
    fprintf(stderr, "%" PRIu64 " of %" PRIu64 " programs failed\n", failed, done);
  if (options.device) weft_device_destroy(options.device);
  weft_arena_destroy(&arena);
  return failed != 0;
}
