weft_add_layer(dialects USES ir)
weft_list_sources(weft-dialects dialects DIALECT include/weft/dialect/*.h)
