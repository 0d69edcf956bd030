#include <weft/support/string.h>

#include <ctype.h>

enum { MAX_SUGGESTED_NAME = 127 };

int weft_string_compare(WeftString a, WeftString b) {
  size_t common = WEFT_MIN(a.size, b.size);
  int order = common ? memcmp(a.data, b.data, common) : 0;
  return order ? order : (a.size > b.size) - (a.size < b.size);
}

size_t weft_string_find(WeftString string, const char *needle) {
  const char *found = string.size ? memmem(string.data, string.size, needle, strlen(needle)) : NULL;
  return found ? (size_t)(found - string.data) : string.size;
}

WeftString weft_string_trim(WeftString string) {
  while (string.size && isspace((unsigned char)string.data[string.size - 1])) string.size--;
  while (string.size && isspace((unsigned char)string.data[0]))
    string = weft_string_slice(string, 1, string.size);
  return string;
}

WeftString weft_string_copy(WeftArena *arena, WeftString string) {
  char *copy = weft_arena_alloc(arena, string.size + 1);
  if (string.size) memcpy(copy, string.data, string.size);
  copy[string.size] = '\0';
  return (WeftString){copy, string.size};
}

// Levenshtein distance in which swapping two neighbours is one edit.
static size_t edit_distance(WeftString a, WeftString b) {
  size_t rows[3][MAX_SUGGESTED_NAME + 1];
  for (size_t j = 0; j <= b.size; j++) rows[0][j] = j;
  for (size_t i = 1; i <= a.size; i++) {
    size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
    row[0] = i;
    for (size_t j = 1; j <= b.size; j++) {
      size_t substituted = above[j - 1] + (a.data[i - 1] != b.data[j - 1]);
      row[j] = WEFT_MIN(substituted, WEFT_MIN(above[j], row[j - 1]) + 1);
      if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
        row[j] = WEFT_MIN(row[j], two_above[j - 2] + 1);
    }
  }
  return rows[a.size % 3][b.size];
}

void weft_suggestion_offer(WeftSuggestion *suggestion, const char *name) {
  WeftString typed = suggestion->typed, offered = weft_string(name);
  if (typed.size > MAX_SUGGESTED_NAME || offered.size > MAX_SUGGESTED_NAME) return;
  size_t distance = edit_distance(typed, offered);
  if (distance > (typed.size + 2) / 3) return;
  if (suggestion->best && distance >= suggestion->distance) return;
  suggestion->best = name;
  suggestion->distance = distance;
}

const char *weft_suggestion_text(const WeftSuggestion *suggestion, WeftArena *arena) {
  if (!suggestion->best) return "";
  return weft_arena_printf(arena, "; did you mean '%s'?", suggestion->best);
}
