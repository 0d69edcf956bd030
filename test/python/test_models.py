import copy

import models
import pytest
import torch
import torch.nn.functional as F
from harness import Compiled

ATTENTION_OR_RANDOM = ("attention", "dropout", "rand", "bernoulli")


def left_to_pytorch(compiled, but):
    return {name for name in compiled.names("call") if not any(word in name for word in but)}


def train_once(model, forward, loss_of):
    torch.manual_seed(1)
    loss, output = loss_of(forward)
    loss.backward()
    gradients = {name: parameter.grad for name, parameter in model.named_parameters()}
    return {"loss": loss, "output": output, **gradients, **dict(model.named_buffers())}


def check_training(model, loss_of):
    twin = copy.deepcopy(model)
    compiled = Compiled(twin)
    got, want = train_once(twin, compiled, loss_of), train_once(model, model, loss_of)
    torch.testing.assert_close(got, want, rtol=1e-3, atol=1e-4)
    return compiled


@pytest.mark.parametrize("build", [models.gpt2, models.bert, models.llama])
def test_transformer_trains_as_in_eager(device, build):
    tokens = torch.randint(models.VOCABULARY, (2, 12), device=device)
    mask = (torch.arange(12, device=device) < torch.tensor([[12], [9]], device=device)).long()

    def loss_of(forward):
        output = forward(input_ids=tokens, attention_mask=mask, labels=tokens)
        return output.loss, output.logits

    compiled = check_training(build().to(device).train(), loss_of)
    assert left_to_pytorch(compiled, but=ATTENTION_OR_RANDOM) == set()


@pytest.mark.parametrize("build", [models.resnet18, models.vit])
def test_vision_model_trains_as_in_eager(randn, device, build):
    images, labels = randn(8, 3, 32, 32), torch.randint(10, (8,), device=device)

    def loss_of(forward):
        logits = forward(images)
        return F.cross_entropy(logits, labels), logits

    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        compiled = check_training(build().to(device).train(), loss_of)
    assert left_to_pytorch(compiled, but=("attention", "convolution", "max_pool")) == set()


@torch.no_grad()
def test_resnet_infers_as_in_eager(randn, device):
    model, images = models.resnet18().to(device).eval(), randn(2, 3, 32, 32)
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        torch.testing.assert_close(Compiled(model)(images), model(images), rtol=1e-3, atol=1e-4)


def test_greedy_generation_with_a_static_cache(device):
    model = models.llama().to(device).eval()
    prompt = torch.randint(3, models.VOCABULARY, (2, 5), device=device)

    def generate():
        options = {"cache_implementation": "static", "disable_compile": True, "pad_token_id": 0}
        return model.generate(prompt, max_new_tokens=12, min_new_tokens=12, **options)

    want = generate()
    compiled = Compiled(model.forward)
    model.forward = compiled.call
    assert torch.equal(generate(), want)
    assert compiled.reports and left_to_pytorch(compiled, but=ATTENTION_OR_RANDOM) == set()


@pytest.mark.parametrize("foreach", [False, True])
def test_compiled_adamw_tracks_eager_for_fifty_steps(randn, device, foreach):
    layers = [
        torch.nn.Linear(8, 32),
        torch.nn.LayerNorm(32),
        torch.nn.SiLU(),
        torch.nn.Linear(32, 5),
    ]
    initial, x = torch.nn.Sequential(*layers).to(device), randn(64, 8)

    def losses(wrap):
        model = copy.deepcopy(initial)
        optimizer = torch.optim.AdamW(model.parameters(), lr=0.01, foreach=foreach)
        forward, step = (
            wrap(lambda: F.cross_entropy(model(x), x[:, :5].argmax(1))),
            wrap(optimizer.step),
        )
        history = []
        for _ in range(50):
            history.append(forward())
            history[-1].backward()
            step()
            optimizer.zero_grad()
        return torch.stack(history), step

    (got, step), (want, _) = losses(lambda f: Compiled(f, fullgraph=False)), losses(lambda f: f)
    torch.testing.assert_close(got, want, rtol=1e-3, atol=1e-5)
    assert want[-1] < want[0] / 10
    assert len(step.reports) == 1 and step.names("call") == step.names("copy") == []
