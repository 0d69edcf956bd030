// The names of resources, and the `{-# ... #-}` at the end of a file.
#include "text/print.h"

// Resources from different files may share a name.
static const WeftString *name_resource(WeftPrinter *p, const WeftResource *resource) {
  WeftString *name = weft_map_get(&p->resource_names, resource);
  if (name) return name;
  name = weft_arena_copy(&p->arena, &resource->name, sizeof *name);
  for (size_t suffix = p->resources.count; weft_string_map_get(&p->taken_resource_names, *name);)
    *name = weft_string(
        weft_arena_printf(&p->arena, "%.*s_%zu", WEFT_STRING_ARG(resource->name), suffix++));
  *weft_string_map_slot(&p->taken_resource_names, *name) = name;
  weft_map_put(&p->resource_names, resource, name);
  if (resource->data) WEFT_PUSH(&p->resources, resource);
  return name;
}

void print_resource_name(WeftPrinter *p, const WeftResource *resource) {
  print_keyword_or_string(p, *name_resource(p, resource));
}

// Closes the section and group of the entry before, if they differ, and opens those of `entry`.
static void start_entry(WeftPrinter *p, const KeptEntry *previous, const KeptEntry *entry) {
  bool new_section = !previous || previous->external != entry->external;
  bool new_group = new_section || !weft_string_equal(previous->group, entry->group);
  if (previous && new_group) put(p, new_section ? "\n    }\n  }" : "\n    }");
  put(p, previous ? ",\n" : "\n{-#\n");
  if (new_section)
    put(p, entry->external ? "  external_resources: {\n" : "  dialect_resources: {\n");
  if (new_group) weft_buffer_printf(&p->out, "    %.*s: {\n", WEFT_STRING_ARG(entry->group));
  put(p, "      ");
}

static void print_blob(WeftPrinter *p, const WeftResource *resource) {
  print_resource_name(p, resource);
  put(p, ": \"0x");
  print_hex(p, &resource->alignment, sizeof resource->alignment);
  print_hex(p, resource->data, resource->size);
  put_char(p, '"');
}

void print_file_metadata(WeftPrinter *p, const Preamble *preamble) {
  WEFT_FOR_EACH (resource, preamble->resources) name_resource(p, *resource);
  const KeptEntry builtin = {.group = weft_string("builtin")}, *previous = NULL;
  WEFT_FOR_EACH (resource, p->resources) {
    start_entry(p, previous, &builtin);
    print_blob(p, *resource);
    printer_flush(p);
    previous = &builtin;
  }
  WEFT_FOR_EACH (entry, preamble->entries) {
    start_entry(p, previous, entry);
    put_string(p, entry->key);
    put(p, ": ");
    put_string(p, entry->value);
    previous = entry;
  }
  if (previous) put(p, "\n    }\n  }\n#-}\n");
}
