#include "recipe.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

static const char *const keywords[] = {"sizes", "strides", "range", "offset"};

static bool accept(const char **text, const char *token) {
  while (isspace((unsigned char)**text)) ++*text;
  if (strncmp(*text, token, strlen(token)) != 0) return false;
  *text += strlen(token);
  return true;
}

static bool read_count(const char **text, int64_t *value) {
  char *end;
  *value = strtoll(*text, &end, 10);
  bool valid = end != *text && *value >= 0 && *value < INT64_MAX;
  *text = end;
  return valid;
}

static bool read_bound(const char **text, double *value) {
  char *end;
  *value = strtod(*text, &end);
  bool valid = end != *text && fabs(*value) <= 0x1p63;
  *text = end;
  return valid;
}

static bool read_list(WeftArena *arena, const char **text, WeftInts *list) {
  WEFT_ARRAY(int64_t) items = {arena};
  WEFT_RESERVE(&items, 1);
  if (!accept(text, "[")) return false;
  while (!accept(text, "]")) {
    int64_t item;
    if ((items.count && !accept(text, ",")) || !read_count(text, &item)) return false;
    WEFT_PUSH(&items, item);
  }
  *list = weft_ints(items.items, items.count);
  return true;
}

static bool read_modifier(WeftArena *arena, const char **text, Recipe *recipe) {
  if (accept(text, "sizes")) return read_list(arena, text, &recipe->sizes);
  if (accept(text, "strides")) return read_list(arena, text, &recipe->strides);
  if (accept(text, "offset")) return read_count(text, &recipe->offset);
  recipe->has_range = true;
  return accept(text, "range") && accept(text, "[") && read_bound(text, &recipe->low) &&
         accept(text, ",") && read_bound(text, &recipe->high) && accept(text, "]") &&
         recipe->low < recipe->high;
}

// A path may hold any words, so modifiers begin only after its ".npy".
static size_t find_modifiers(const char *text) {
  const char *suffix = strcasestr(text, ".npy"), *at = suffix ?: text;
  for (; *at; at++)
    for (size_t i = 0; isspace((unsigned char)*at) && i < WEFT_COUNT(keywords); i++)
      if (accept(&(const char *){at}, keywords[i])) return at - text;
  return at - text;
}

const char *parse_recipe(WeftArena *arena, const char *text, Recipe *recipe) {
  size_t length = find_modifiers(text);
  *recipe =
      (Recipe){weft_string_trim((WeftString){text, length}), .is_file = strcasestr(text, ".npy")};
  for (const char *rest = text + length; accept(&rest, "") && *rest;) {
    const char *start = rest;
    if (!read_modifier(arena, &rest, recipe))
      return weft_arena_printf(arena,
                               "cannot read '%s'; modifiers look like: sizes [2, 3] range [0, 9] "
                               "strides [6, 2] offset 1",
                               start);
  }
  return NULL;
}
