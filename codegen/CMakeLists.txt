weft_add_layer(codegen USES transforms runtime)
