# Plugins that lit tests load from %build/lib.
add_library(seq MODULE ${PROJECT_SOURCE_DIR}/examples/dialect/seq.c)
add_library(testing MODULE dialect.c passes.c)
foreach(plugin seq testing)
  target_link_libraries(${plugin} PRIVATE weft)
endforeach()
