// Which thread this is, and how threads work together. An op here that states no effects may do
// anything, which keeps it in its place.
#include "constraints.h"

const WeftOpDef weft_kernel_block_id_op = {
    .name = "kernel.block_id",
    .doc = "The number of this block within the launch.",
    .results = {{"id", &weft_only_i32}},
    .traits = WEFT_PURE,
    .format = "attr-dict",
    .verify = verify_in_kernel,
};

const WeftOpDef weft_kernel_thread_id_op = {
    .name = "kernel.thread_id",
    .doc = "The number of this thread within its block.",
    .results = {{"id", &weft_only_i32}},
    .traits = WEFT_PURE,
    .format = "attr-dict",
    .verify = verify_in_kernel,
};

const WeftOpDef weft_kernel_report_op = {
    .name = "kernel.report",
    .doc = "Fails the run with `message` if the condition holds. The thread goes on.",
    .operands = {{"failed", &weft_only_i1}},
    .attrs = {[WEFT_REPORT_MESSAGE] = {"message", &weft_string_attr}},
    .format = "$message `if` $failed attr-dict",
    .verify = verify_in_kernel,
};

const WeftOpDef weft_kernel_barrier_op = {
    .name = "kernel.barrier",
    .doc = "Waits for all threads of the block, and then sees what they stored.",
    .format = "attr-dict",
    .verify = verify_in_kernel,
};

const WeftOpDef weft_kernel_shuffle_op = {
    .name = "kernel.shuffle",
    .doc =
        "The value in another lane of the warp: `lane`, or with `butterfly` this one xor `lane`.",
    .operands = {{"value", &kernel_data}, {"lane", &weft_only_i32}},
    .attrs = {[WEFT_SHUFFLE_BUTTERFLY] = {"butterfly", &weft_unit_attr, WEFT_OPTIONAL}},
    .results = {{"result", &kernel_data, .same_as = "value"}},
    .format = "$value `from` $lane attr-dict `:` type($value)",
    .verify = verify_in_kernel,
};

const WeftOpDef weft_kernel_cluster_arrive_op = {
    .name = "kernel.cluster_arrive",
    .doc = "Arrives at the cluster's barrier, which publishes the mailboxes opened so far.",
    .format = "attr-dict",
    .verify = verify_in_kernel,
};

const WeftOpDef weft_kernel_cluster_wait_op = {
    .name = "kernel.cluster_wait",
    .doc = "Waits until all threads of the cluster have arrived.",
    .format = "attr-dict",
    .verify = verify_in_kernel,
};

static bool is_word(const WeftType *type) {
  return weft_type_satisfies(type, &kernel_number) && (type->width == 32 || type->width == 64);
}

static const WeftTypeConstraint word = {"a number of 32 or 64 bits", is_word};

const WeftOpDef weft_kernel_mailbox_open_op = {
    .name = "kernel.mailbox_open",
    .doc = "Starts the first round of a mailbox, which counts the bytes that are sent to a block.",
    .operands = {{"mailbox", &kernel_shared_ptr}},
    .format = "$mailbox attr-dict",
    .verify = verify_in_kernel,
};

const WeftOpDef weft_kernel_mailbox_expect_op = {
    .name = "kernel.mailbox_expect",
    .doc = "Says after how many bytes the mailbox's round ends.",
    .operands = {{"mailbox", &kernel_shared_ptr}, {"bytes", &weft_only_i32}},
    .format = "$mailbox `bytes` $bytes attr-dict",
    .verify = verify_in_kernel,
};

const WeftOpDef weft_kernel_mailbox_wait_op = {
    .name = "kernel.mailbox_wait",
    .doc = "Waits for the end of an even or an odd round, and then sees what was sent in it.",
    .operands = {{"mailbox", &kernel_shared_ptr}, {"parity", &weft_only_i32}},
    .format = "$mailbox `parity` $parity attr-dict",
    .verify = verify_in_kernel,
};

const WeftOpDef weft_kernel_send_op = {
    .name = "kernel.send",
    .doc = "Stores into the memory of a block of the cluster, and tells a mailbox there.",
    .operands = {{"pointer", &kernel_shared_ptr},
                 {"mailbox", &kernel_shared_ptr},
                 {"block", &weft_only_i32},
                 {"value", &word}},
    .format = "$value `to` $pointer `of` $block `tell` $mailbox attr-dict `:` type($value)",
    .verify = verify_in_kernel,
};
