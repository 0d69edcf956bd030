weft_add_layer(codegen USES transforms runtime)

# LLVM's own CMake package would need a C++ compiler, and would link z3 and libxml2.
find_program(WEFT_LLVM_CONFIG NAMES llvm-config-22 llvm-config-21 llvm-config-20 llvm-config-19
                                    llvm-config DOC "llvm-config of LLVM 19 or newer")
if(NOT WEFT_LLVM_CONFIG)
  message(FATAL_ERROR "LLVM 19 or newer was not found. Install llvm-22-dev, set WEFT_LLVM_CONFIG, "
                      "or pass -DWEFT_COMPILER=OFF to build the IR toolkit alone.")
endif()

function(weft_ask_llvm variable)
  execute_process(COMMAND ${WEFT_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer
                  COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()

weft_ask_llvm(version --version)
if(version VERSION_LESS 19)
  message(FATAL_ERROR "${WEFT_LLVM_CONFIG} belongs to LLVM ${version}; weft needs 19 or newer.")
endif()
weft_ask_llvm(headers --includedir)
weft_ask_llvm(archives --link-static --libfiles nvptx native orcjit passes linker bitreader)
target_include_directories(weft-codegen SYSTEM PRIVATE ${headers})
target_link_libraries(weft-codegen PRIVATE ${archives} stdc++ z zstd)

# The build ID goes into the keys of cached kernels.
target_link_options(weft-codegen INTERFACE LINKER:--build-id)

find_file(WEFT_LIBDEVICE libdevice.10.bc DOC "The libdevice to embed; else it is found at run time"
          HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda /usr/lib/cuda
          PATH_SUFFIXES nvvm/libdevice nvidia/cu13/nvvm/libdevice)
if(WEFT_LIBDEVICE)
  set_source_files_properties(llvm/libdevice.c PROPERTIES OBJECT_DEPENDS ${WEFT_LIBDEVICE}
                              COMPILE_DEFINITIONS WEFT_LIBDEVICE="${WEFT_LIBDEVICE}")
endif()
