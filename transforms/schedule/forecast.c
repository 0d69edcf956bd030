#include "forecast.h"

static Swing then(Swing first, Swing second) {
  return (Swing){WEFT_MAX(first.rise, first.net + second.rise), first.net + second.net};
}

Forecast forecast_create(WeftArena *arena, const Swing *by_rank, size_t count) {
  size_t leaves = 1;
  while (leaves <= count) leaves *= 2;
  Swing *nodes = WEFT_NEW_ARRAY(arena, Swing, 2 * leaves);
  memcpy(nodes + leaves, by_rank, count * sizeof(Swing));
  for (size_t node = leaves; --node;) nodes[node] = then(nodes[2 * node], nodes[2 * node + 1]);
  return (Forecast){nodes, leaves};
}

Forecast forecast_copy(WeftArena *arena, const Forecast *forecast) {
  size_t bytes = 2 * forecast->leaves * sizeof(Swing);
  return (Forecast){weft_arena_copy(arena, forecast->nodes, bytes), forecast->leaves};
}

static void set_leaf(Forecast *forecast, uint32_t rank, Swing swing) {
  Swing *nodes = forecast->nodes;
  size_t node = forecast->leaves + rank;
  if (nodes[node].rise == swing.rise && nodes[node].net == swing.net) return;
  nodes[node] = swing;
  while (node /= 2) nodes[node] = then(nodes[2 * node], nodes[2 * node + 1]);
}

void forecast_remove(Forecast *forecast, uint32_t rank) { set_leaf(forecast, rank, (Swing){0}); }

void forecast_add_free(Forecast *forecast, uint32_t rank, int64_t bytes) {
  Swing swing = forecast->nodes[forecast->leaves + rank];
  set_leaf(forecast, rank, (Swing){swing.rise, swing.net - bytes});
}

bool forecast_fits(const Forecast *forecast, uint32_t rank, int64_t room) {
  if (forecast->nodes[1].rise <= room) return true;
  Swing before = {0};
  for (size_t node = forecast->leaves + rank; node > 1; node /= 2)
    if (node % 2) before = then(forecast->nodes[node - 1], before);
  return before.rise <= room;
}
