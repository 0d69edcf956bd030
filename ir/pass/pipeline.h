// The inside of a pipeline.
#ifndef WEFT_PASS_PIPELINE_H
#define WEFT_PASS_PIPELINE_H

#include <weft/pass.h>

// A pass, or a nested pipeline.
typedef struct Step {
  const WeftPassDef *pass;
  const void *options;
  WeftPipeline *nested;
  int64_t nanoseconds, statistics[WEFT_MAX_STATISTICS]; // added to atomically
} Step;

struct WeftPipeline {
  WeftContext *ctx;
  const char *op_name; // of the ops that it runs on; NULL at the top
  bool is_implicit;    // made for passes with an anchor
  WEFT_ARRAY(Step) steps;
};

// Sets one option from its text, which is NULL if no value was given. Reports a bad value.
WeftStatus option_parse(WeftContext *ctx, const WeftOptionDef *option, const char *text,
                        void *options);
// Sets the options that text such as "max-ops=32 strict" names.
WeftStatus options_parse(WeftContext *ctx, const WeftPassDef *pass, WeftString text, void *options);
void option_print(const WeftOptionDef *option, const void *options, WeftBuffer *out);
// Appends `{...}` with those that differ from the defaults, if any do.
void options_print(const WeftPassDef *pass, const void *options, WeftBuffer *out);
void *options_copy(WeftArena *arena, const WeftPassDef *pass, const void *options);
size_t options_count(const WeftPassDef *pass);
size_t option_size(WeftOptionKind kind);
const char *option_kind_name(WeftOptionKind kind);

// The offset of the first of `stops` outside quotes and braces, or text.size.
size_t find_unquoted(WeftString text, const char *stops);

#endif
