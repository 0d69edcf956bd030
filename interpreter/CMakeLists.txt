weft_add_layer(interpreter USES dialects)
