weft_add_layer(runtime USES support)
