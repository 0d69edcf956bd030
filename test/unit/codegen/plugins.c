// RUN: unit-codegen-plugins %build/lib/libseq.so
//
// A plugin's dialect compiles once its own pass has lowered it, and the plugin is then unloaded.
#include "embedder.h"

static const char SUM[] = "func.func @main() -> i64 {\n"
                          "  %range = seq.range : !seq.list<4>\n"
                          "  %sum = seq.sum %range : !seq.list<4>\n"
                          "  return %sum : i64\n"
                          "}\n";

int main(int argc, char **argv) {
  CHECK(argc == 2);
  const char *plugin = argv[1];
  WeftCompileOptions options = {
      .load.device = open_device("cpu"), .plugins = &plugin, .plugin_count = 1};
  char *errors;
  CHECK(!weft_compile_text(weft_string(SUM), "sum.mlir", &options, &errors));
  CHECK(strstr(errors, "sum.mlir:2:12: error: 'seq.range' op cannot be compiled"));
  free(errors);

  options.pipeline.first_passes = "lower-seq";
  WeftExecutable *executable = compile(SUM, options);
  Results results;
  run(executable, NULL, 0, &results);
  CHECK(results.values[0].integer == 6);
  weft_executable_destroy(executable);
  weft_device_destroy(options.load.device);
}
