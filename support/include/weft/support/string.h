// Strings that know their length. They may hold NUL bytes, and need not end in one.
#ifndef WEFT_SUPPORT_STRING_H
#define WEFT_SUPPORT_STRING_H

#include <string.h>
#include <weft/support/arena.h>

WEFT_BEGIN_DECLS

typedef struct WeftString {
  const char *data;
  size_t size;
} WeftString;

// The arguments for a "%.*s".
#define WEFT_STRING_ARG(string) (int)(string).size, (string).data

static inline WeftString weft_string(const char *text) {
  WeftString string = {text, strlen(text)};
  return string;
}

static inline WeftString weft_string_slice(WeftString string, size_t start, size_t end) {
  WeftString slice = {string.data + start, end - start};
  return slice;
}

static inline bool weft_string_equal(WeftString a, WeftString b) {
  return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool weft_string_is(WeftString string, const char *text) {
  return weft_string_equal(string, weft_string(text));
}

static inline bool weft_string_starts_with(WeftString string, const char *prefix) {
  size_t size = strlen(prefix);
  return string.size >= size && memcmp(string.data, prefix, size) == 0;
}

// Orders by bytes, as strcmp does.
int weft_string_compare(WeftString a, WeftString b);
// The offset of the first `needle`, or string.size.
size_t weft_string_find(WeftString string, const char *needle);
WeftString weft_string_trim(WeftString string);
// The copy ends in a NUL that its size does not count.
WeftString weft_string_copy(WeftArena *arena, WeftString string);

// Finds the name that a mistyped one most likely meant. Start with {typed} and offer each name;
// `best` stays NULL if none is close.
typedef struct WeftSuggestion {
  WeftString typed;
  const char *best;
  size_t distance;
} WeftSuggestion;

void weft_suggestion_offer(WeftSuggestion *suggestion, const char *name);
// "; did you mean 'name'?", or "".
const char *weft_suggestion_text(const WeftSuggestion *suggestion, WeftArena *arena);

WEFT_END_DECLS

#endif
