// weft-translate: prints what a program compiles to.
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <weft/ir.h>
#include <weft/registry.h>
#include <weft/translate.h>

static const char USAGE[] =
    "usage: weft-translate OUTPUT [OPTION...] [FILE]\n"
    "\n"
    "Compiles a program, from any stage, or a module of kernels. FILE defaults to stdin.\n"
    "\n"
    "outputs:\n"
    "  --to-llvm-ir           the kernels as LLVM IR\n"
    "  --to-ptx               the kernels as PTX\n"
    "  --to-host-asm          the kernels as assembly for this processor\n"
    "  --to-plan              the steps that the runtime takes\n"
    "\n"
    "options:\n"
    "  -o FILE                write there, and not to stdout\n"
    "  --gpu-arch=sm_NN       the GPU to compile for (default: sm_90)\n"
    "  --device=cuda|cpu      what --to-llvm-ir and --to-plan compile for (default: cuda)\n"
    "  --entry=NAME           the function (default: @main, or the only public one)\n"
    "  --spmd                 all ranks run this program at the same sizes\n"
    "  --pass-options=TEXT    for the pipeline's passes: 'inline{max-ops=8} ...'\n"
    "  --first-passes=TEXT    a pipeline to run first\n"
    "  --load-plugin=FILE     load dialects and passes\n"
    "  --dump-dir=FOLDER      write the IR after each stage there\n"
    "  -h, --help\n";

enum {
  TO_LLVM_IR = 256,
  TO_PTX,
  TO_HOST_ASM,
  TO_PLAN,
  GPU_ARCH,
  DEVICE,
  ENTRY,
  SPMD,
  PASS_OPTIONS,
  FIRST_PASSES,
  LOAD_PLUGIN,
  DUMP_DIR,
};

static const struct option OPTIONS[] = {
    {"to-llvm-ir", no_argument, NULL, TO_LLVM_IR},
    {"to-ptx", no_argument, NULL, TO_PTX},
    {"to-host-asm", no_argument, NULL, TO_HOST_ASM},
    {"to-plan", no_argument, NULL, TO_PLAN},
    {"gpu-arch", required_argument, NULL, GPU_ARCH},
    {"device", required_argument, NULL, DEVICE},
    {"entry", required_argument, NULL, ENTRY},
    {"spmd", no_argument, NULL, SPMD},
    {"pass-options", required_argument, NULL, PASS_OPTIONS},
    {"first-passes", required_argument, NULL, FIRST_PASSES},
    {"load-plugin", required_argument, NULL, LOAD_PLUGIN},
    {"load-dialect-plugin", required_argument, NULL, LOAD_PLUGIN},
    {"load-pass-plugin", required_argument, NULL, LOAD_PLUGIN},
    {"dump-dir", required_argument, NULL, DUMP_DIR},
    {"help", no_argument, NULL, 'h'},
    {0},
};

typedef struct {
  WeftContext *ctx;
  int argc;
  char **argv;
  const char *input, *output, *gpu_arch, *device;
  int wanted; // the option that chose the output, or 'h'
  WeftTranslateOptions translate;
} Tool;

#define REFUSE(tool, ...) weft_error((tool)->ctx, weft_loc_unknown(), __VA_ARGS__)

static WeftStatus apply_option(Tool *tool, int option) {
  WeftPipelineOptions *pipeline = &tool->translate.pipeline;
  switch (option) {
  case 'o': tool->output = optarg; break;
  case GPU_ARCH: tool->gpu_arch = optarg; break;
  case DEVICE: tool->device = optarg; break;
  case ENTRY: pipeline->entry = optarg; break;
  case SPMD: pipeline->spmd = true; break;
  case PASS_OPTIONS: pipeline->pass_options = optarg; break;
  case FIRST_PASSES: pipeline->first_passes = optarg; break;
  case DUMP_DIR: pipeline->dump_dir = optarg; break;
  case LOAD_PLUGIN: return weft_context_load_plugin(tool->ctx, optarg);
  case '?': return REFUSE(tool, "see weft-translate --help"); // getopt has said what is wrong
  default:
    if (tool->wanted && option != 'h') return REFUSE(tool, "choose only one output");
    tool->wanted = option;
  }
  return WEFT_OK;
}

static WeftStatus choose_target(Tool *tool) {
  const char *implied = tool->wanted == TO_HOST_ASM ? "cpu" : "cuda";
  const char *device = tool->device ? tool->device : implied;
  bool is_gpu = strcmp(device, "cuda") == 0;
  if (!is_gpu && strcmp(device, "cpu") != 0)
    return REFUSE(tool, "--device must be cuda or cpu, not '%s'", device);
  bool assembly = tool->wanted == TO_PTX || tool->wanted == TO_HOST_ASM;
  if (assembly && strcmp(device, implied) != 0)
    return REFUSE(tool, "that output is for --device=%s", implied);
  if (strncmp(tool->gpu_arch, "sm_", 3) != 0)
    return REFUSE(tool, "--gpu-arch must be like sm_90, not '%s'", tool->gpu_arch);
  tool->translate.target = is_gpu ? tool->gpu_arch : "cpu";
  tool->translate.output = assembly                  ? WEFT_TO_ASSEMBLY
                           : tool->wanted == TO_PLAN ? WEFT_TO_PLAN
                                                     : WEFT_TO_LLVM_IR;
  return WEFT_OK;
}

static WeftStatus parse_command_line(Tool *tool) {
  for (int option; (option = getopt_long(tool->argc, tool->argv, "ho:", OPTIONS, NULL)) != -1;) {
    WEFT_TRY(apply_option(tool, option));
    if (tool->wanted == 'h') return WEFT_OK;
  }
  if (!tool->wanted) return REFUSE(tool, "choose an output, such as --to-ptx; see --help");
  if (tool->argc - optind > 1) return REFUSE(tool, "expected one input file");
  if (optind < tool->argc) tool->input = tool->argv[optind];
  return choose_target(tool);
}

static WeftStatus write_output(const Tool *tool, const char *path, WeftString text) {
  if (weft_file_write(path, text) == WEFT_OK) return WEFT_OK;
  return REFUSE(tool, "cannot write '%s': %s", path, strerror(errno));
}

static WeftStatus run(void *data) {
  Tool *tool = data;
  WEFT_TRY(weft_register_all(tool->ctx));
  WEFT_TRY(parse_command_line(tool));
  if (tool->wanted == 'h') return write_output(tool, "-", weft_string(USAGE));

  WeftString source, translated;
  if (weft_file_read(weft_context_arena(tool->ctx), tool->input, &source) != WEFT_OK)
    return REFUSE(tool, "cannot read '%s': %s", tool->input, strerror(errno));
  const char *name = strcmp(tool->input, "-") == 0 ? "<stdin>" : tool->input;
  weft_context_add_source(tool->ctx, name, source);
  WeftOp *module = weft_parse_module(tool->ctx, source, name, 1);
  if (!module) return WEFT_FAILED;
  WEFT_TRY(weft_translate(module, &tool->translate, &translated));
  return write_output(tool, tool->output, translated);
}

int main(int argc, char **argv) {
  Tool tool = {weft_context_create(), argc, argv, .input = "-", .output = "-", .gpu_arch = "sm_90"};
  if (!tool.ctx) {
    fputs("error: out of memory\n", stderr);
    return EXIT_FAILURE;
  }
  WeftStatus status = weft_context_guard(tool.ctx, run, &tool);
  fputs(weft_context_take_diagnostics(tool.ctx), stderr);
  weft_context_destroy(tool.ctx);
  return status == WEFT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
