weft_add_layer(ir USES support)
