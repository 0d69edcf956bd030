"""Replay of CUDA graphs, weft's own and the caller's, must not show in results."""

import pytest
import torch


def layers(x, weight, ids):
    for _ in range(3):
        x = torch.softmax(x @ weight, -1)[ids] + x
    return x @ weight


def test_inputs_move_and_results_stay(randn, device):
    compiled = torch.compile(layers, backend="weft")
    weight, ids = randn(16, 16), torch.randperm(8, device=device)
    inputs = [randn(8, 16) for _ in range(40)]
    results = [compiled(x, weight, ids) for x in inputs]
    for x, result in zip(inputs, results, strict=True):
        torch.testing.assert_close(result, layers(x, weight, ids), rtol=1e-4, atol=1e-4)


def test_the_caller_captures_a_graph(randn, device):
    if device.type != "cuda":
        pytest.skip("needs --device cuda")
    compiled = torch.compile(layers, backend="weft")
    x, weight, ids = randn(8, 16), randn(16, 16), torch.randperm(8, device=device)
    for _ in range(3):
        compiled(x, weight, ids)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = compiled(x, weight, ids)
    for _ in range(3):
        x.normal_()
        graph.replay()
        compiled(randn(8, 16), weight, ids)
        torch.testing.assert_close(result, layers(x, weight, ids), rtol=1e-4, atol=1e-4)
