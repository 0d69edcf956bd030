// --view-op-graph: the IR as a Graphviz graph.
#include "opt/opt.h"

enum { MAX_LABEL_LINE = 60 };

typedef struct {
  WeftBuffer text;
  WeftMap ids; // of ops, blocks and arguments
} Graph;

static long long id_of(Graph *graph, const void *node) {
  if (!weft_map_has(&graph->ids, node))
    weft_map_put_int(&graph->ids, node, (int64_t)graph->ids.count);
  return weft_map_get_int(&graph->ids, node, 0);
}

// Whatever the input holds stays text: quotes, escapes and entities are all defused, and bytes that
// may not be UTF-8 are spelled in hex.
static void put_label_line(Graph *graph, const char *line) {
  size_t size = strlen(line);
  for (size_t i = 0; i < WEFT_MIN(size, MAX_LABEL_LINE); i++) {
    unsigned char c = line[i];
    if (c < ' ' || c > '~')
      weft_buffer_printf(&graph->text, "\\\\%02X", c);
    else if (c == '&')
      weft_buffer_puts(&graph->text, "&amp;");
    else
      weft_buffer_printf(&graph->text, "%s%c", c == '"' || c == '\\' ? "\\" : "", c);
  }
  weft_buffer_puts(&graph->text, size > MAX_LABEL_LINE ? "...\\n" : "\\n");
}

static void put_attr(Graph *graph, const WeftAttr *name, const WeftAttr *value) {
  bool is_bulky = value->kind == WEFT_ATTR_DENSE && value->dense.count > MAX_LABEL_LINE;
  put_label_line(graph, weft_arena_printf(graph->text.arena, "%s = %s", name->string.data,
                                          is_bulky ? "dense<...>" : weft_attr_text(value)));
}

static void put_node(Graph *graph, const WeftOp *op) {
  weft_buffer_printf(&graph->text, "n%lld [label=\"", id_of(graph, op));
  put_label_line(graph, weft_op_name(op));
  for (unsigned i = 0; i < op->info->attr_count; i++) {
    const WeftAttr *attr = weft_op_attr(op, i);
    if (attr == op->info->attr_defaults[i]) continue;
    put_attr(graph, weft_attr_cstring(attr->context, weft_op_def(op)->attrs[i].name), attr);
  }
  if (op->extra_attrs)
    WEFT_FOR_EACH (entry, op->extra_attrs->dict) put_attr(graph, entry->name, entry->value);
  WEFT_FOR_EACH (result, weft_op_results(op)) put_label_line(graph, weft_type_text(result->type));
  weft_buffer_puts(&graph->text, "\"];\n");
}

static void put_op(Graph *graph, const WeftOp *op);

static void put_block(Graph *graph, const WeftBlock *block) {
  weft_buffer_printf(&graph->text, "subgraph cluster_%lld {\nstyle=dotted;\n", id_of(graph, block));
  WEFT_FOR_EACH (argument, weft_block_arguments(block)) {
    weft_buffer_printf(&graph->text, "n%lld [shape=ellipse, label=\"", id_of(graph, *argument));
    put_label_line(graph, weft_type_text((*argument)->type));
    weft_buffer_puts(&graph->text, "\"];\n");
  }
  WEFT_FOR_OPS (op, block) put_op(graph, op);
  weft_buffer_puts(&graph->text, "}\n");
}

static void put_op(Graph *graph, const WeftOp *op) {
  if (op->num_regions)
    weft_buffer_printf(&graph->text, "subgraph cluster_%lld {\nstyle=solid;\n", id_of(graph, op));
  put_node(graph, op);
  for (size_t i = 0; i < op->num_regions; i++)
    WEFT_FOR_BLOCKS (block, weft_op_region(op, i)) put_block(graph, block);
  if (op->num_regions) weft_buffer_puts(&graph->text, "}\n");
}

static void put_arrow(Graph *graph, const void *from, const void *to, const char *style) {
  long long source = id_of(graph, from);
  weft_buffer_printf(&graph->text, "n%lld -> n%lld [style=%s];\n", source, id_of(graph, to), style);
}

static void put_arrows(Graph *graph, const WeftOp *op) {
  WEFT_FOR_EACH (use, weft_op_operands(op)) {
    const WeftOp *producer = weft_value_op(use->value);
    put_arrow(graph, producer ? (const void *)producer : use->value, op, "solid");
  }
  WEFT_FOR_PREDECESSORS (predecessor, op) put_arrow(graph, predecessor, op, "dashed");
  for (size_t i = 0; i < op->num_successors; i++)
    put_arrow(graph, op, weft_op_successor(op, i)->first, "bold");
}

static WeftStatus view_op_graph(WeftPass *pass, WEFT_UNUSED const void *options) {
  Graph graph = {{pass->scratch}, {pass->scratch}};
  weft_buffer_puts(&graph.text, "digraph G {\nnode [shape=box];\n");
  put_op(&graph, pass->op);
  WEFT_FOR_NESTED_OPS (op, pass->op) put_arrows(&graph, op);
  weft_buffer_puts(&graph.text, "}\n");
  fwrite(graph.text.data, 1, graph.text.size, stderr);
  return WEFT_OK;
}

const WeftPassDef view_op_graph_pass = {
    .name = "view-op-graph",
    .doc =
        "Prints the IR to stderr as a Graphviz graph, with order edges dashed and branches bold.",
    .run = view_op_graph,
    .ignored_options = "max-label-len=20 print-attrs=true print-control-flow-edges=false "
                       "print-data-flow-edges=true print-result-types=true",
};
