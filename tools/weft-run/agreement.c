#include "agreement.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <weft/support.h>

// What a signal handler prints. Its last byte stays 0.
static char last_words[512];
static size_t last_words_prefix;

static void print_last_words(WEFT_UNUSED int signal) {
  WEFT_UNUSED ssize_t written = write(STDERR_FILENO, last_words, strlen(last_words));
  _exit(EXIT_FAILURE);
}

static void note_activity(const char *format, const char *label) {
  snprintf(last_words + last_words_prefix, sizeof last_words - last_words_prefix, "%s%s\n", format,
           label);
}

void explain_termination(int rank) {
  last_words_prefix = sprintf(
      last_words, "[rank %d] error: stopped from outside, as when another rank dies; ", rank);
  note_activity("it had started no collective", "");
  signal(SIGTERM, print_last_words);
}

WeftTensor host_bytes(const void *data, const int64_t *size) {
  return (WeftTensor){{(void *)data, {kDLCPU}, 1, {kDLUInt, 8, 1}, (int64_t *)size}};
}

WeftStatus transfer_now(WeftCommunicator *mpi, const WeftTransfer *transfers, size_t count,
                        const char *label, WeftRunError *error) {
  WeftFuture future = {0};
  WEFT_TRY(mpi->start(mpi, transfers, count, label, NULL, &future, error));
  return future.wait(future.state, NULL, error);
}

WeftStatus gather_bytes(WeftCommunicator *mpi, const void *own, int64_t size, void *all,
                        const char *label, WeftRunError *error) {
  int64_t total = size * mpi->size;
  WeftTransfer transfer = {WEFT_ALL_GATHER, .input = host_bytes(own, &size),
                           .output = host_bytes(all, &total)};
  return transfer_now(mpi, &transfer, 1, label, error);
}

typedef struct {
  uint64_t digest;
  // Each all_to_all adds what it sends and subtracts what it receives, so the ranks' sum is 0.
  uint64_t balance;
  char text[368];
} Intent;

static uint64_t balance_splits(const WeftTransfer *transfer, uint64_t salt, int rank, int ranks) {
  uint64_t balance = 0;
  for (uint64_t peer = 0; peer < (uint64_t)ranks; peer++) {
    balance += weft_hash_mix(weft_hash_mix(salt, (uint64_t)rank << 32 | peer),
                             transfer->send_counts[peer]);
    balance -= weft_hash_mix(weft_hash_mix(salt, peer << 32 | rank), transfer->recv_counts[peer]);
  }
  return balance;
}

static void describe_transfer(const WeftTransfer *transfer, char *text, size_t size) {
  bool reduces = transfer->kind == WEFT_ALL_REDUCE || transfer->kind == WEFT_REDUCE_SCATTER;
  char count[32] = "", root[32] = "";
  if (transfer->kind != WEFT_ALL_TO_ALL)
    sprintf(count, "%" PRId64 " x ", weft_tensor_element_count(&transfer->input));
  if (transfer->kind == WEFT_BROADCAST) sprintf(root, " from rank %d", transfer->peer);
  snprintf(text, size, "%s of %s%s%s",
           reduces ? weft_combiner_name(transfer->combiner)
                   : weft_transfer_kind_name(transfer->kind),
           count, weft_dtype_name(transfer->input.view.dtype).text, root);
}

static Intent describe_intent(const WeftCommunicator *group, const WeftTransfer *transfers,
                              size_t count, const char *label) {
  Intent intent = {count};
  size_t used = snprintf(intent.text, sizeof intent.text, "start %s", label);
  for (size_t i = 0; i < count; i++) {
    char text[128];
    describe_transfer(&transfers[i], text, sizeof text);
    intent.digest = weft_hash_bytes(text, strlen(text), intent.digest + transfers[i].kind);
    if (transfers[i].kind == WEFT_ALL_TO_ALL)
      intent.balance += balance_splits(&transfers[i], i, group->rank, group->size);
    if (used < sizeof intent.text)
      used += snprintf(intent.text + used, sizeof intent.text - used, " (%s)", text);
  }
  return intent;
}

static WeftStatus find_difference(const Intent *all, int rank, int ranks, const char *label,
                                  WeftRunError *error) {
  uint64_t balance = 0;
  for (int peer = 0; peer < ranks; peer++) {
    if (all[peer].digest != all[rank].digest)
      return weft_run_fail(
          error, "collectives differ: this rank would %s, but the group's rank %d would %s",
          all[rank].text, peer, all[peer].text);
    balance += all[peer].balance;
  }
  return balance ? weft_run_fail(error, "%s: the ranks' splits do not match", label) : WEFT_OK;
}

static WeftStatus compare_intents(WeftCommunicator *mpi, const Intent *own, const char *label,
                                  WeftRunError *error) {
  Intent *all = calloc(mpi->size, sizeof *all);
  if (!all) return weft_run_fail(error, "out of host memory");
  WeftStatus status = gather_bytes(mpi, own, sizeof *own, all, label, error);
  if (status == WEFT_OK) status = find_difference(all, mpi->rank, mpi->size, label, error);
  free(all);
  return status;
}

static WeftStatus start(WeftCommunicator *self, const WeftTransfer *transfers, size_t count,
                        const char *label, void *stream, WeftFuture *future, WeftRunError *error) {
  Agreement *agreement = (Agreement *)self;
  note_activity("its last collective was ", label);
  // Only two ranks know of a send and its receive.
  if (agreement->comparing && count && transfers->kind != WEFT_SEND &&
      transfers->kind != WEFT_RECV) {
    Intent intent = describe_intent(self, transfers, count, label);
    WEFT_TRY(compare_intents(agreement->mpi, &intent, label, error));
  }
  return agreement->inner->start(agreement->inner, transfers, count, label, stream, future, error);
}

static WeftStatus poll(WeftCommunicator *self, WeftRunError *error) {
  WeftCommunicator *inner = ((Agreement *)self)->inner;
  return inner->poll(inner, error);
}

Agreement wrap_in_agreement(WeftCommunicator *inner, WeftCommunicator *mpi) {
  return (Agreement){
      {inner->rank, inner->size, start, inner->poll ? poll : NULL}, inner, mpi, true};
}

WeftStatus agree_on_end(Agreement *agreement, WeftRunError *error) {
  return compare_intents(agreement->mpi, &(Intent){.text = "return"},
                         "waiting for the other ranks' calls to return", error);
}
