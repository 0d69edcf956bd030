weft_add_layer(ir USES support)
set_source_files_properties(opt/main.c PROPERTIES COMPILE_DEFINITIONS WEFT_VERSION="${PROJECT_VERSION}")
