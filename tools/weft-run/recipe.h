// The text of an input: a source, followed by modifiers.
#ifndef WEFT_RUN_RECIPE_H
#define WEFT_RUN_RECIPE_H

#include <weft/support.h>

typedef struct {
  WeftString source;
  bool is_file;
  WeftInts sizes, strides; // absent if they have no items
  int64_t offset;
  bool has_range;
  double low, high;
} Recipe;

// Returns NULL, or what is wrong with the text.
const char *parse_recipe(WeftArena *arena, const char *text, Recipe *recipe);

#endif
