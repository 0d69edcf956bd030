weft_add_layer(support)
