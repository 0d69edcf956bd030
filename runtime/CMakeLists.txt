weft_add_layer(runtime USES support)

find_path(WEFT_DLPACK_INCLUDE dlpack/dlpack.h REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
target_include_directories(weft-runtime SYSTEM PUBLIC ${WEFT_DLPACK_INCLUDE})
target_link_libraries(weft-runtime PRIVATE OpenMP::OpenMP_C)

# The build needs only the headers of these libraries, which are loaded on first use. Without
# HEADER, SOURCES are left out and absent.c says what is missing.
function(weft_optional_library name header)
  cmake_parse_arguments(ARG "" "" "SOURCES;NEEDS" ${ARGN})
  find_path(WEFT_${name}_INCLUDE ${header} HINTS ENV CUDA_HOME /usr/local/cuda
            /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openmpi PATH_SUFFIXES include)
  if(WEFT_${name}_INCLUDE AND (NOT ARG_NEEDS OR WEFT_${ARG_NEEDS}_INCLUDE))
    target_include_directories(weft-runtime SYSTEM PRIVATE ${WEFT_${name}_INCLUDE})
    target_compile_definitions(weft-runtime PRIVATE WEFT_HAS_${name})
  else()
    message(STATUS "Building without ${name}: ${header} was not found")
    set_source_files_properties(${ARG_SOURCES} PROPERTIES HEADER_FILE_ONLY ON)
  endif()
endfunction()

weft_optional_library(CUDA cudaTypedefs.h SOURCES cuda/device.c cuda/driver.c cuda/graph.c
                      cuda/kernel.c)
weft_optional_library(CUBLAS cublasLt.h NEEDS CUDA SOURCES cuda/matmul.c)
weft_optional_library(NCCL nccl.h NEEDS CUDA SOURCES comm/nccl.c)
weft_optional_library(NVTX nvtx3/nvToolsExt.h SOURCES program/nvtx.c)
weft_optional_library(MPI mpi.h SOURCES comm/mpi.c comm/mpi_transfer.c)
