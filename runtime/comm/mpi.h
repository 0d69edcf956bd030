// Collectives on the CPU, through Open MPI.
#ifndef WEFT_RUNTIME_COMM_MPI_H
#define WEFT_RUNTIME_COMM_MPI_H

#include "comm/transfer.h"

#include <mpi.h>

// clang-format off
#define MPI_FUNCTIONS(X)                                                                           \
  X(Initialized) X(Init_thread) X(Finalize) X(Error_string) X(Comm_dup) X(Comm_split) X(Comm_free) \
  X(Comm_rank) X(Comm_size) X(Comm_set_errhandler) X(Test) X(Iallreduce) X(Iallgather)             \
  X(Ireduce_scatter_block) X(Ialltoallv) X(Ibcast) X(Isend) X(Irecv) X(Get_count)

// Open MPI's predefined handles are the addresses of its symbols ompi_mpi_*.
#define MPI_HANDLES(X)                                                                             \
  X(MPI_Comm, comm_world) X(MPI_Errhandler, errors_return) X(MPI_Datatype, uint8_t)                \
  X(MPI_Datatype, uint16_t) X(MPI_Datatype, uint32_t) X(MPI_Datatype, uint64_t)                    \
  X(MPI_Datatype, int64_t) X(MPI_Datatype, float) X(MPI_Datatype, double) X(MPI_Op, op_sum)        \
  X(MPI_Op, op_prod) X(MPI_Op, op_min) X(MPI_Op, op_max) X(MPI_Op, op_band) X(MPI_Op, op_bor)      \
  X(MPI_Op, op_bxor)
// clang-format on

// What the world's communicator shares with those split from it.
typedef struct {
#define DECLARE_FUNCTION(name) __typeof__(MPI_##name) *(name);
#define DECLARE_HANDLE(Type, name) Type mpi_##name;
  MPI_FUNCTIONS(DECLARE_FUNCTION)
  MPI_HANDLES(DECLARE_HANDLE)
  int references;
  bool must_finalize;
  double timeout;
  // MPI touches buffers only during its calls. After a failure none is made, so they can be freed.
  bool broken;
  WeftRunError breakage;
} MpiSession;

typedef struct {
  WeftCommunicator base;
  MpiSession *session;
  MPI_Comm comm;
} Mpi;

// Turns an MPI error code into a status, and a failure into the session's breakage.
WeftStatus mpi_check(MpiSession *session, int code, const char *label, WeftRunError *error);
WeftStatus mpi_break(MpiSession *session, const WeftRunError *error);

WeftStatus mpi_start(WeftCommunicator *self, const WeftTransfer *transfers, size_t count,
                     const char *label, void *stream, WeftFuture *future, WeftRunError *error);

#endif
