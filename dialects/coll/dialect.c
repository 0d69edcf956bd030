#include <weft/dialect/coll.h>
#include <weft/dialect/nd.h>

const WeftDialectDef weft_coll_dialect = {
    .name = "coll",
    .doc = "Process groups and PyTorch's functional collectives.",
    .ops = WEFT_OP_LIST(&weft_coll_group_op, &weft_coll_size_op, &weft_coll_rank_op,
                        &weft_coll_all_reduce_op, &weft_coll_all_gather_into_tensor_op,
                        &weft_coll_reduce_scatter_tensor_op, &weft_coll_all_to_all_single_op,
                        &weft_coll_broadcast_op, &weft_coll_batch_p2p_ops_op,
                        &weft_coll_wait_tensor_op),
    .types = WEFT_TYPE_LIST(&weft_coll_future_type),
    .needs = WEFT_DIALECT_LIST(&weft_nd_dialect),
};
