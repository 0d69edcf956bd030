"""Small instances of real models, with random weights."""

import torch

try:
    import torchvision  # noqa: F401
except RuntimeError:
    # Its compiled ops load only beside the build of torch that it was made for. timm needs none of
    # them, but the import insists that these two are declared.
    for name in ("nms", "qnms"):
        torch.library.define(
            f"torchvision::{name}", "(Tensor boxes, Tensor scores, float t) -> Tensor"
        )

import timm
import transformers

VOCABULARY = 211


def gpt2():
    config = transformers.GPT2Config(
        vocab_size=VOCABULARY,
        n_embd=32,
        n_layer=2,
        n_head=2,
        n_positions=32,
        bos_token_id=1,
        eos_token_id=2,
    )
    model = transformers.GPT2LMHeadModel(config)
    model.loss_type = "ForCausalLM"  # Otherwise it logs, which breaks the graph.
    return model


def _sizes():
    layers = {"num_hidden_layers": 2, "num_attention_heads": 4, "max_position_embeddings": 32}
    return {"vocab_size": VOCABULARY, "hidden_size": 32, "intermediate_size": 48, **layers}


def bert():
    return transformers.BertForMaskedLM(transformers.BertConfig(**_sizes()))


def llama():
    return transformers.LlamaForCausalLM(
        transformers.LlamaConfig(**_sizes(), num_key_value_heads=2)
    )


def resnet18():
    return timm.create_model("resnet18", num_classes=10, channels=(8, 8, 16, 16))


def vit():
    sizes = {"img_size": 32, "patch_size": 8, "embed_dim": 32, "depth": 2, "num_heads": 2}
    return timm.create_model("vit_tiny_patch16_224", num_classes=10, **sizes)
