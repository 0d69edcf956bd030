// Compiles a program that calls a C function, and runs it on this program's own memory.
#include <stdio.h>
#include <stdlib.h>
#include <weft/compiler.h>

// Sorts a copy of x with the custom op, and subtracts its mean. x may have any length.
static const char PROGRAM[] =
    "hop.custom_op @sort(values = mut memref<?xf32>)\n"
    "\n"
    "func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {\n"
    "  %sorted = hop.auto_functionalized_v2 @sort(values = base 0) bases(%x)\n"
    "      : (tensor<?xf32>) -> tensor<?xf32>\n"
    "  %n = nd.dim %x, 0 : tensor<?xf32>\n"
    "  %count = arith.index_cast %n : index to i64\n"
    "  %real = arith.sitofp %count : i64 to f32\n"
    "  %counts = nd.broadcast %real [] to [%n] : f32 -> tensor<?xf32>\n"
    "  %sum = nd.reduce sum %x [0] : tensor<?xf32> -> tensor<f32>\n"
    "  %sums = nd.broadcast %sum [] to [%n] : tensor<f32> -> tensor<?xf32>\n"
    "  %means = arith.divf %sums, %counts : tensor<?xf32>\n"
    "  %centred = arith.subf %sorted, %means : tensor<?xf32>\n"
    "  return %centred : tensor<?xf32>\n"
    "}\n";

static int compare_floats(const void *a, const void *b) {
  float x = *(const float *)a, y = *(const float *)b;
  return (x > y) - (x < y);
}

// The operand has the layout that the declaration states: here, contiguous.
static WeftStatus sort(WEFT_UNUSED void *state, const WeftCustomCall *call) {
  const WeftTensor *values = &call->operands[0].tensor;
  qsort(weft_tensor_address(values), values->view.shape[0], sizeof(float), compare_floats);
  return WEFT_OK;
}

static WeftExecutable *compile(WeftDevice *device) {
  WeftNamedCustomOp ops[] = {{"sort", {sort}}};
  WeftCompileOptions options = {.load = {device, .custom_ops = ops, .custom_op_count = 1}};
  char *errors;
  WeftExecutable *executable =
      weft_compile_text(weft_string(PROGRAM), "centre.mlir", &options, &errors);
  if (!executable) fputs(errors ? errors : "out of memory\n", stderr);
  free(errors);
  return executable;
}

static WeftStatus run(WeftProgram *program, float *data, int64_t length) {
  WeftRunValue argument = {WEFT_RUN_TENSOR}, result;
  argument.tensor.view = (DLTensor){data, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, &length};
  int64_t result_dims[2]; // a size and a stride; weft_program_signature says how many
  WeftRunError error;
  if (weft_program_run(program, &(WeftRun){&argument, 1, &result, result_dims}, &error) !=
      WEFT_OK) {
    fprintf(stderr, "%s\n", error.message);
    return WEFT_FAILED;
  }
  const float *centred = weft_tensor_address(&result.tensor);
  for (int64_t i = 0; i < length; i++) printf("%g%c", centred[i], i + 1 < length ? ' ' : '\n');
  weft_program_release_results(program, &result, NULL);
  return WEFT_OK;
}

int main(void) {
  WeftRunError error;
  WeftDevice *device = weft_device_create(&(WeftDeviceOptions){{kDLCPU, 0}}, &error);
  if (!device) {
    fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
  }
  WeftExecutable *executable = compile(device);
  float data[] = {7, 1, 4, 12, 6};
  bool ran = executable && run(weft_executable_program(executable), data, 3) == WEFT_OK &&
             run(weft_executable_program(executable), data, 5) == WEFT_OK;
  if (ran) fputs(weft_executable_summary(executable)->text, stdout);
  weft_executable_destroy(executable);
  weft_device_destroy(device);
  return ran ? EXIT_SUCCESS : EXIT_FAILURE;
}
