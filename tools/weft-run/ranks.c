#include "ranks.h"
#include "agreement.h"

#include <stdlib.h>
#include <weft/dialect/coll.h>

// This rank's line of `size` ranks that are `stride` apart. Groups of one shape share it.
struct Mesh {
  int64_t size, stride;
  WeftCommunicator *mpi, *device; // either may be missing
  Agreement agreement;            // if there is `mpi`
  Mesh *next;
};

WeftStatus report(WeftContext *ctx, WeftStatus status, const WeftRunError *error) {
  return status == WEFT_OK ? WEFT_OK : REFUSE(ctx, "%s", error->message);
}

static int launcher_variable(const char *name) {
  const char *value = getenv(name);
  return value ? strtol(value, NULL, 10) : 0;
}

WeftStatus join_ranks(Ranks *ranks) {
  ranks->size = 1;
  if (launcher_variable("OMPI_COMM_WORLD_SIZE") < 2) return WEFT_OK;
  if (ranks->options->link.size)
    return REFUSE(ranks->ctx, "--simulate plays all ranks, so start only one");
  // Without this, two groups that share a GPU could start in different orders on different ranks.
  setenv("NCCL_LAUNCH_ORDER_IMPLICIT", "1", false);
  WeftRunError error;
  if (!(ranks->world = weft_mpi_communicator_create(ranks->options->timeout, &error)))
    return report(ranks->ctx, WEFT_FAILED, &error);
  ranks->rank = ranks->world->rank;
  ranks->size = ranks->world->size;
  explain_termination(ranks->rank);
  return WEFT_OK;
}

void leave_ranks(Ranks *ranks) {
  for (Mesh *mesh = ranks->meshes; mesh; mesh = mesh->next) {
    weft_communicator_destroy(mesh->device);
    weft_communicator_destroy(mesh->mpi);
  }
  weft_communicator_destroy(ranks->world);
}

int choose_gpu(void) {
  int count = weft_gpu_count();
  return count ? launcher_variable("OMPI_COMM_WORLD_LOCAL_RANK") % count : 0;
}

WeftStatus require_same(Ranks *ranks, uint64_t digest, const char *what) {
  if (!ranks->world) return WEFT_OK;
  WeftArena *arena = weft_context_arena(ranks->ctx);
  uint64_t *all = WEFT_NEW_ARRAY(arena, uint64_t, ranks->size);
  const char *label = weft_arena_printf(arena, "comparing the ranks' %s", what);
  WeftRunError error;
  WEFT_TRY(report(ranks->ctx,
                  gather_bytes(ranks->world, &digest, sizeof digest, all, label, &error), &error));
  for (int peer = 0; peer < ranks->size; peer++)
    if (all[peer] != digest)
      return REFUSE(ranks->ctx, "ranks %d and %d differ in their %s", ranks->rank, peer, what);
  return WEFT_OK;
}

static void print_lines(int rank, WeftString lines) {
  while (lines.size) {
    size_t length = weft_string_find(lines, "\n");
    printf("[rank %d] %.*s\n", rank, (int)length, lines.data);
    lines = weft_string_slice(lines, WEFT_MIN(length + 1, lines.size), lines.size);
  }
}

static WeftStatus collect_lines(Ranks *ranks, WeftArena *arena, WeftString lines,
                                WeftRunError *error) {
  const char *label = "collecting the ranks' output";
  int64_t own = lines.size, *sizes = WEFT_NEW_ARRAY(arena, int64_t, ranks->size);
  WEFT_TRY(gather_bytes(ranks->world, &own, sizeof own, sizes, label, error));
  if (ranks->rank != 0)
    return transfer_now(ranks->world,
                        &(WeftTransfer){WEFT_SEND, .input = host_bytes(lines.data, &own)}, 1, label,
                        error);
  print_lines(0, lines);
  for (int peer = 1; peer < ranks->size; peer++) {
    char *text = weft_arena_alloc(arena, sizes[peer]);
    WeftTransfer receive = {WEFT_RECV, .output = host_bytes(text, &sizes[peer]), .peer = peer};
    WEFT_TRY(transfer_now(ranks->world, &receive, 1, label, error));
    print_lines(peer, (WeftString){text, sizes[peer]});
  }
  return WEFT_OK;
}

WeftStatus print_in_order(Ranks *ranks, WeftArena *arena, WeftString lines) {
  WeftRunError error;
  if (ranks->world)
    WEFT_TRY(report(ranks->ctx, collect_lines(ranks, arena, lines, &error), &error));
  else
    fwrite(lines.data, 1, lines.size, stdout);
  return fflush(stdout) || ferror(stdout) ? REFUSE(ranks->ctx, "cannot write to stdout") : WEFT_OK;
}

WeftStatus exchange_messages(Ranks *ranks, const WeftHostMessage *messages, size_t count) {
  WeftArena *scratch = weft_scratch_begin(ranks->ctx);
  WeftTransfer *transfers = WEFT_NEW_ARRAY(scratch, WeftTransfer, count);
  int64_t *sizes = WEFT_NEW_ARRAY(scratch, int64_t, count);
  for (size_t i = 0; i < count; i++) {
    sizes[i] = messages[i].size;
    WeftTensor bytes = host_bytes(messages[i].data, &sizes[i]);
    transfers[i] =
        (WeftTransfer){messages[i].is_receive ? WEFT_RECV : WEFT_SEND, .input = bytes,
                       .output = bytes, .peer = messages[i].peer, .tag = messages[i].tag};
  }
  WeftRunError error;
  WeftStatus status =
      transfer_now(ranks->world, transfers, count, "the interpreter's exchange", &error);
  weft_scratch_end(ranks->ctx, scratch);
  return report(ranks->ctx, status, &error);
}

//===--- Groups ----------------------------------------------------------------------------===//

static WeftCommunicator *connect_nccl(const Ranks *ranks, WeftDevice *device, WeftCommunicator *mpi,
                                      WeftRunError *error) {
  // One rank has nobody to wait for.
  WeftNcclOptions options = {.timeout_seconds = mpi ? ranks->options->timeout : 0};
  WeftNcclId id;
  int rank = mpi ? mpi->rank : 0;
  if (rank == 0 && weft_nccl_create_id(&options, &id, error)) return NULL;
  WeftTensor bytes = host_bytes(&id, &(int64_t){sizeof id});
  WeftTransfer broadcast = {WEFT_BROADCAST, .input = bytes, .output = bytes};
  if (mpi && transfer_now(mpi, &broadcast, 1, "sending NCCL's id", error)) return NULL;
  return weft_nccl_communicator_create(device, &options, &id, rank, mpi ? mpi->size : 1, error);
}

static WeftStatus connect_mesh(Ranks *ranks, WeftDevice *device, Mesh *mesh, WeftRunError *error) {
  if (ranks->world) {
    int place = ranks->rank / mesh->stride % mesh->size;
    mesh->mpi =
        weft_mpi_communicator_split(ranks->world, ranks->rank - place * mesh->stride, place, error);
    if (!mesh->mpi) return WEFT_FAILED;
  }
  WeftSimulatedLink link = ranks->options->link;
  if (link.size) {
    link.size = mesh->size;
    mesh->device = weft_simulated_communicator_create(device, &link, error);
  } else if (weft_device_info(device)->id.device_type == kDLCUDA) {
    mesh->device = connect_nccl(ranks, device, mesh->mpi, error);
  } else if (!mesh->mpi) {
    mesh->device = weft_solo_communicator_create(device, error);
  } else {
    mesh->device = weft_mpi_communicator_split(mesh->mpi, 0, mesh->mpi->rank, error);
  }
  if (mesh->device && mesh->mpi) mesh->agreement = wrap_in_agreement(mesh->device, mesh->mpi);
  return mesh->device ? WEFT_OK : WEFT_FAILED;
}

static Mesh *find_mesh(Ranks *ranks, WeftDevice *device, WeftGroup group) {
  int world = ranks->options->link.size ?: ranks->size;
  int64_t size = group.size == WEFT_DYNAMIC ? world : group.size;
  if (size > world || group.stride > world || world % (size * group.stride)) {
    weft_op_error(
        group.op,
        "needs a multiple of %lld x %lld ranks, but there are %d; start them with mpirun -n",
        (long long)size, (long long)group.stride, world);
    return NULL;
  }
  for (Mesh *mesh = ranks->meshes; mesh; mesh = mesh->next)
    if (mesh->size == size && mesh->stride == group.stride) return mesh;
  Mesh *mesh = WEFT_NEW(weft_context_arena(ranks->ctx), Mesh);
  *mesh = (Mesh){size, group.stride, .next = ranks->meshes};
  WeftRunError error;
  if (report(ranks->ctx, connect_mesh(ranks, device, mesh, &error), &error)) return NULL;
  return ranks->meshes = mesh;
}

WeftStatus connect_groups(Ranks *ranks, WeftArena *arena, const WeftOp *module,
                          WeftLoadOptions *options) {
  WEFT_ARRAY(WeftGroup) groups = {arena};
  uint64_t digest = 0;
  WEFT_FOR_OPS (op, weft_module_body(module)) {
    if (!weft_op_is(op, &weft_coll_group_op)) continue;
    WEFT_PUSH(&groups, weft_coll_group(op));
    digest =
        weft_hash_mix(weft_hash_mix(digest, WEFT_LAST(&groups).size), WEFT_LAST(&groups).stride);
  }
  WEFT_TRY(require_same(ranks, digest, "groups"));
  WeftNamedGroup *named = WEFT_NEW_ARRAY(arena, WeftNamedGroup, groups.count);
  for (size_t i = 0; i < groups.count; i++) {
    Mesh *mesh = find_mesh(ranks, options->device, groups.items[i]);
    if (!mesh) return WEFT_FAILED;
    named[i] = (WeftNamedGroup){weft_string_copy(arena, groups.items[i].name).data,
                                mesh->mpi ? &mesh->agreement.base : mesh->device};
  }
  options->groups = named;
  options->group_count = groups.count;
  return WEFT_OK;
}

void set_comparing(Ranks *ranks, bool comparing) {
  for (Mesh *mesh = ranks->meshes; mesh; mesh = mesh->next) mesh->agreement.comparing = comparing;
}

WeftStatus compare_ends(Ranks *ranks) {
  WeftRunError error;
  for (Mesh *mesh = ranks->meshes; mesh && mesh->mpi; mesh = mesh->next)
    WEFT_TRY(report(ranks->ctx, agree_on_end(&mesh->agreement, &error), &error));
  return WEFT_OK;
}
