weft_add_layer(transforms USES dialects)
weft_list_sources(weft-transforms passes PASS passes/*.c)
