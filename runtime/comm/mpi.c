// Joins and leaves an MPI job.
#include "comm/mpi.h"

#define FUNCTION_SYMBOL(name) {"MPI_" #name, offsetof(MpiSession, name)},
#define HANDLE_SYMBOL(Type, name) {"ompi_mpi_" #name, offsetof(MpiSession, mpi_##name)},
static const LibrarySymbol mpi_symbols[] = {MPI_FUNCTIONS(FUNCTION_SYMBOL)
                                                MPI_HANDLES(HANDLE_SYMBOL)};
static const LibrarySpec mpi_library = {
    "Open MPI",  "libmpi.so.40",          "install it, as Debian's openmpi-bin does",
    mpi_symbols, WEFT_COUNT(mpi_symbols), .global = true};

WeftStatus mpi_break(MpiSession *session, const WeftRunError *error) {
  session->broken = true;
  session->breakage = *error;
  return WEFT_FAILED;
}

WeftStatus mpi_check(MpiSession *session, int code, const char *label, WeftRunError *error) {
  if (code == MPI_SUCCESS) return WEFT_OK;
  char text[MPI_MAX_ERROR_STRING];
  int length;
  session->Error_string(code, text, &length);
  weft_run_fail(error, "%s: %s", label, text);
  return mpi_break(session, error);
}

// Finalizing waits for all ranks, which after a failure may never come.
static void leave_session(MpiSession *session) {
  if (--session->references) return;
  if (session->must_finalize && !session->broken) session->Finalize();
  free(session);
}

static void destroy(WeftCommunicator *self) {
  Mpi *mpi = (Mpi *)self;
  if (!mpi->session->broken) mpi->session->Comm_free(&mpi->comm);
  leave_session(mpi->session);
  free(mpi);
}

static WeftCommunicator *wrap(MpiSession *session, MPI_Comm comm, WeftRunError *error) {
  Mpi *mpi = allocate_zeroed(1, sizeof *mpi, error);
  if (!mpi) return NULL;
  *mpi = (Mpi){{.start = mpi_start, .destroy = destroy}, session, comm};
  session->references++;
  session->Comm_set_errhandler(comm, session->mpi_errors_return);
  session->Comm_rank(comm, &mpi->base.rank);
  session->Comm_size(comm, &mpi->base.size);
  return &mpi->base;
}

static WeftStatus join_job(MpiSession *session, MPI_Comm *comm, WeftRunError *error) {
  const char *label = "joining the MPI job";
  WEFT_TRY(load_library(&mpi_library, NULL, session, error));
  int initialized, provided;
  session->Initialized(&initialized);
  if (!initialized)
    WEFT_TRY(mpi_check(session, session->Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided),
                       label, error));
  session->must_finalize = !initialized;
  return mpi_check(session, session->Comm_dup(session->mpi_comm_world, comm), label, error);
}

WeftCommunicator *weft_mpi_communicator_create(double timeout_seconds, WeftRunError *error) {
  MpiSession *session = allocate_zeroed(1, sizeof *session, error);
  if (!session) return NULL;
  session->references = 1;
  session->timeout = timeout_seconds;
  MPI_Comm comm;
  WeftCommunicator *world = join_job(session, &comm, error) ? NULL : wrap(session, comm, error);
  leave_session(session);
  return world;
}

WeftCommunicator *weft_mpi_communicator_split(WeftCommunicator *parent, int color, int key,
                                              WeftRunError *error) {
  assert(parent->start == mpi_start);
  Mpi *mpi = (Mpi *)parent;
  MPI_Comm comm;
  if (mpi_check(mpi->session, mpi->session->Comm_split(mpi->comm, color, key, &comm),
                "splitting a group", error))
    return NULL;
  return wrap(mpi->session, comm, error);
}
