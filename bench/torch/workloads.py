"""What run.py times. A workload builds a function and its arguments on a device."""

import dataclasses
import functools
import itertools
import sys
from collections.abc import Callable

import torch
import torch.distributed as dist
import torch.distributed._functional_collectives  # Registers the fake kernels.
import torch.nn.functional as F
from torch import nn

# transformers would import torchvision, which loads only beside the torch that it was built for.
sys.modules["torchvision"] = None


@dataclasses.dataclass
class Case:
    fn: Callable
    args: tuple
    fewest_bytes: int = 0  # That any implementation must move, if memory is the limit.
    trained: tuple = ()  # A step also takes the gradients of these.
    traced_args: tuple = ()  # If given, sizes are dynamic, and the first call has these.
    reference: Callable | None = None  # To check against, where `fn` is inaccurate in eager.


WORKLOADS: dict[str, Callable[[torch.device], Case]] = {}


def randn(device, dtype, *shape, grad=False):
    return torch.randn(shape, device=device, dtype=dtype, requires_grad=grad)


# Memory-bound. Each is given x, of N bytes.


def rms_norm(x, weight):
    h = x.float()
    return (h * torch.rsqrt(h.pow(2).mean(-1, keepdim=True) + 1e-6)).to(x.dtype) * weight


def swiglu(x):
    return Case(lambda a, b: F.silu(a) * b, (x, torch.randn_like(x)), 3 * x.nbytes)


def residual_rms_norm(x):
    def fn(x, residual, weight):
        total = x + residual
        return total, rms_norm(total, weight)

    return Case(fn, (x, torch.randn_like(x), torch.randn_like(x[0])), 4 * x.nbytes)


def rope(x):
    def fn(x, cos, sin):
        first, second = x.chunk(2, -1)
        return x * cos + torch.cat([-second, first], -1) * sin

    heads = x.view(x.shape[0], -1, 128)
    angles = torch.randn_like(heads[:, :1])
    return Case(fn, (heads, angles.cos(), angles.sin()), 2 * (x.nbytes + angles.nbytes))


def transposed_add(x):
    return Case(lambda a, b: a + b.t(), (x, x.t().contiguous()), 3 * x.nbytes)


def column_sum(x):
    return Case(lambda x: x.sum(0), (x,), x.nbytes)


def softmax(x):
    return Case(lambda x: x.softmax(-1), (x,), 2 * x.nbytes)


def rms_norm_training(x):
    args = (x.requires_grad_(), torch.randn_like(x[0], requires_grad=True))
    return Case(rms_norm, args, 5 * x.nbytes, args)


def layer_norm_training(x):
    args = (x.requires_grad_(), *(torch.randn_like(x[0], requires_grad=True) for _ in "wb"))

    def norm(x, weight, bias):
        return F.layer_norm(x, weight.shape, weight, bias)

    def in_f32(*args):  # On the CPU, eager sums the gradients of bf16 weights in bf16.
        return norm(*(arg.float() for arg in args)).to(x.dtype)

    return Case(norm, args, 5 * x.nbytes, args, reference=in_f32)


def cross_entropy_training(x):
    labels = torch.randint(x.shape[1], x.shape[:1], device=x.device)
    return Case(
        lambda x, y: F.cross_entropy(x, y), (x.requires_grad_(), labels), 3 * x.nbytes, (x,)
    )


def adamw(x):
    """A _foreach_ step on 32 tensors: it reads four copies of the model and writes three."""

    def step(parameters, gradients, means, squares):
        torch._foreach_mul_(parameters, 1 - 1e-5)
        torch._foreach_lerp_(means, gradients, 0.1)
        torch._foreach_mul_(squares, 0.999)
        torch._foreach_addcmul_(squares, gradients, gradients, 0.001)
        roots = torch._foreach_add(torch._foreach_sqrt(squares), 1e-8)
        torch._foreach_addcdiv_(parameters, means, roots, -1e-3)
        return parameters[0][0] * 1

    args = tuple([torch.rand_like(part) for part in x.chunk(32)] for _ in range(4))
    return Case(step, args, 7 * x.nbytes)


@dataclasses.dataclass(frozen=True)
class Shape:
    columns: int
    dtype: torch.dtype
    shrink: int = 1  # The input is this much smaller than one that far exceeds the device's caches.
    traced: int = (
        0  # If sizes are dynamic: the length of the rows in the first call, which has fewer.
    )

    def __str__(self):
        notes = f"/1:{self.shrink}" * (self.shrink > 1) + f"/from{self.traced}" * (self.traced > 0)
        return f"{self.columns}/{'bf16' if self.dtype == BF16 else 'f32'}{notes}"


def memory_bound(build, shape, device):
    def build_for(columns, size):
        rows = max(size // (columns * shape.dtype.itemsize), 2)
        return build(randn(device, shape.dtype, rows, columns))

    size = (512 << 20 if device.type == "cuda" else 64 << 20) // shape.shrink
    case = build_for(shape.columns, size)
    if shape.traced:
        case.traced_args = build_for(shape.traced, size // 4).args
    return case


BF16, F32 = torch.bfloat16, torch.float32
SHAPES = {
    swiglu: [(14336, BF16), (1009, F32), (4096, BF16, 1, 3072), (4096, BF16, 128)],
    residual_rms_norm: [
        *((columns, BF16) for columns in (16, 127, 4096, 262144)),
        *[(1031, F32), (4096, BF16, 1, 4096), (768, BF16, 128)],
    ],
    rope: [(4096, BF16), (4096, F32, 1, 4096)],
    transposed_add: [(16, BF16), (8192, BF16), (4099, F32), (2048, BF16, 16)],
    column_sum: [(17, BF16), (4099, BF16), (8192, BF16), (16, F32), (1031, F32), (4096, BF16, 16)],
    softmax: [
        *((columns, BF16) for columns in (16, 17, 197, 50257, 262144)),
        *[
            (4096, F32),
            (1000, F32, 1, 1000),
            (197, BF16, 1, 77),
            (197, BF16, 16),
            (50257, BF16, 64),
        ],
    ],
    rms_norm_training: [
        *((columns, BF16) for columns in (16, 127, 4096, 32768, 262144)),
        *[(1031, F32), (5120, BF16, 1, 5120)],
    ],
    layer_norm_training: [
        *((columns, BF16) for columns in (197, 4096, 5120, 65536)),
        *[(768, F32), (1024, BF16, 1, 1024), (768, BF16, 128)],
    ],
    cross_entropy_training: [
        *((columns, BF16) for columns in (17, 1000, 50257, 262144)),
        *[(32000, F32), (50257, BF16, 1, 50257), (50257, BF16, 16)],
    ],
    adamw: [(1024, F32), (1009, BF16), (1024, F32, 128)],
}
WORKLOADS.update(
    (f"memory/{build.__name__}/{shape}", functools.partial(memory_bound, build, shape))
    for build, shapes in SHAPES.items()
    for shape in itertools.starmap(Shape, shapes)
)


def workload(name):
    return lambda build: WORKLOADS.setdefault(name, build)


# Bound by the cost of a call


@workload("call/tiny")
def tiny(device):
    return Case(lambda a, b: (a + b).relu(), (randn(device, F32, 8), randn(device, F32, 8)))


@torch.library.custom_op("bench::bump", mutates_args=["x"])
def bump(x: torch.Tensor) -> torch.Tensor:
    return x.add_(1).clone()


bump.register_fake(torch.empty_like)


@workload("call/overlap")
def overlap(device):
    """The program of pytorch#182947."""
    if not dist.is_initialized():
        library = "nccl" if device.type == "cuda" else "gloo"
        dist.init_process_group(library, store=dist.HashStore(), rank=0, world_size=1)

    c10d, group = torch.ops._c10d_functional, dist.group.WORLD.group_name

    def fn(x, y):
        gathered = c10d.wait_tensor(c10d.all_gather_into_tensor(y, 1, group))
        return bump(x) + gathered

    return Case(fn, (torch.zeros(8, device=device), torch.ones(8, device=device)))


class DecoderLayer(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.gains = nn.Parameter(torch.ones(2, width))
        self.qkv, self.out = (nn.Linear(width, n * width, bias=False) for n in (3, 1))
        self.up, self.down = nn.Linear(width, 6 * width, False), nn.Linear(3 * width, width, False)

    def forward(self, x):
        q, k, v = (
            self.qkv(rms_norm(x, self.gains[0])).unflatten(-1, (3, -1, 64)).permute(2, 0, 3, 1, 4)
        )
        x = x + self.out(
            F.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2).flatten(2)
        )
        gate, value = self.up(rms_norm(x, self.gains[1])).chunk(2, -1)
        return x + self.down(F.silu(gate) * value)


def model_dtype(device):
    return BF16 if device.type == "cuda" else F32


def decoder(device, width, layers):
    return nn.Sequential(*(DecoderLayer(width) for _ in range(layers))).to(
        device, model_dtype(device)
    )


@workload("call/decoder")
def small_decoder(device):
    model = decoder(device, 512, 8).requires_grad_(False)
    return Case(model, (randn(device, model_dtype(device), 1, 8, 512),))


# Whole models: a training step


@workload("model/decoder")
def decoder_training(device):
    width, batch, length = (2048, 8, 1024) if device.type == "cuda" else (256, 2, 256)
    model = decoder(device, width, 4)
    x = randn(device, model_dtype(device), batch, length, width)
    return Case(model, (x,), trained=tuple(model.parameters()))


def language_model(model, device):
    model = model.to(device, model_dtype(device)).eval()  # No dropout, so that results compare.
    model.loss_type = "ForCausalLM"
    shape = (8, 512) if device.type == "cuda" else (2, 128)
    tokens = torch.randint(model.config.vocab_size, shape, device=device)

    def loss(tokens):
        return model(input_ids=tokens, labels=tokens, use_cache=False).loss

    return Case(loss, (tokens,), trained=tuple(model.parameters()))


@workload("model/gpt2")
def gpt2(device):
    import transformers

    sizes = {} if device.type == "cuda" else {"n_layer": 4, "n_embd": 256, "n_head": 4}
    return language_model(transformers.GPT2LMHeadModel(transformers.GPT2Config(**sizes)), device)


@workload("model/llama")
def llama(device):
    import transformers

    width, layers = (1024, 8) if device.type == "cuda" else (256, 4)
    config = transformers.LlamaConfig(
        hidden_size=width,
        intermediate_size=3 * width,
        num_hidden_layers=layers,
        num_attention_heads=width // 64,
        num_key_value_heads=width // 128,
    )
    return language_model(transformers.LlamaForCausalLM(config), device)
