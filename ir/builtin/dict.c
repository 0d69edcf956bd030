// Dictionary attributes: entries sorted by name.
#include <stdlib.h>

#include "builtin/fields.h"

typedef struct {
  WeftNamedAttr entry;
  size_t position;
} Numbered;

static int compare_names(const WeftNamedAttr *a, const WeftNamedAttr *b) {
  return weft_string_compare(a->name->string, b->name->string);
}

static int compare_numbered(const void *a, const void *b) {
  const Numbered *x = a, *y = b;
  int order = compare_names(&x->entry, &y->entry);
  return order ? order : x->position < y->position ? -1 : 1;
}

static bool is_sorted(WeftNamedAttrs entries) {
  for (size_t i = 1; i < entries.count; i++)
    if (compare_names(&entries.items[i - 1], &entries.items[i]) >= 0) return false;
  return true;
}

static const WeftAttr *intern_sorted(WeftContext *ctx, WeftNamedAttrs entries) {
  return intern_attr(&(WeftAttr){ctx, WEFT_ATTR_DICT, .dict = entries});
}

// Sorts `first` and then `rest` together. Of those with one name the last counts, and a NULL value
// removes the name.
static const WeftAttr *merge(WeftContext *ctx, WeftNamedAttrs first, WeftNamedAttrs rest) {
  size_t count = first.count + rest.count, kept = 0;
  WeftArena *scratch = weft_scratch_begin(ctx);
  Numbered *numbered = WEFT_NEW_ARRAY(scratch, Numbered, count);
  WeftNamedAttr *sorted = WEFT_NEW_ARRAY(scratch, WeftNamedAttr, count);
  for (size_t i = 0; i < count; i++)
    numbered[i] = (Numbered){i < first.count ? first.items[i] : rest.items[i - first.count], i};
  qsort(numbered, count, sizeof *numbered, compare_numbered);
  for (size_t i = 0; i < count; i++) {
    bool overridden = i + 1 < count && numbered[i + 1].entry.name == numbered[i].entry.name;
    if (!overridden && numbered[i].entry.value) sorted[kept++] = numbered[i].entry;
  }
  const WeftAttr *dict = intern_sorted(ctx, (WeftNamedAttrs){sorted, kept});
  weft_scratch_end(ctx, scratch);
  return dict;
}

const WeftAttr *weft_attr_dict(WeftContext *ctx, WeftNamedAttrs entries) {
  return is_sorted(entries) ? intern_sorted(ctx, entries)
                            : merge(ctx, entries, (WeftNamedAttrs){0});
}

const WeftAttr *weft_attr_dict_with(const WeftAttr *dict, const WeftAttr *name,
                                    const WeftAttr *value) {
  WeftNamedAttr entry = {name, value};
  return merge(name->context, dict ? dict->dict : (WeftNamedAttrs){0}, (WeftNamedAttrs){&entry, 1});
}

const WeftAttr *weft_attr_dict_find(const WeftAttr *dict, WeftString name) {
  for (size_t low = 0, high = dict ? dict->dict.count : 0; low < high;) {
    size_t middle = low + (high - low) / 2;
    int order = weft_string_compare(name, dict->dict.items[middle].name->string);
    if (order == 0) return dict->dict.items[middle].value;
    if (order < 0)
      high = middle;
    else
      low = middle + 1;
  }
  return NULL;
}
