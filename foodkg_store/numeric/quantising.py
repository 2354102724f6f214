"""Rewrites a transformer so that it multiplies by its weights in 8-bit integers, which is over twice as fast.

The usual dynamic quantisation takes one scale from a whole batch. Here each token has its own, so a text's vector does
not depend on the texts beside it.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from foodkg_store.numeric.exact import Matrix

# Processors without VNNI add two products in 16 bits: 2 x 255 x 64 still fits, so every processor gets the same sums.
MAX_WEIGHT = 64
MAX_ACTIVATION = 127
TINY = np.float32(1e-12)
# From this version of ONNX's operators on, a reduction's axes are an input.
AXES_AS_INPUT = 18
RUNTIME_DOMAIN = "com.microsoft"


def quantised(network: bytes, run: Callable[[bytes, Sequence[str]], Sequence[Matrix]]) -> bytes:
    """`run` gives some named values of a network on a sample of texts."""
    model = onnx.load_from_string(network)
    graph = model.graph
    weights = {one.name: one for one in graph.initializer if len(one.dims) == 2 and one.data_type == one.FLOAT}
    products = [node for node in graph.node if node.op_type == "MatMul" and node.input[1] in weights]
    if not products:
        return network
    spreads = _spreads(model, list(dict.fromkeys(node.input[0] for node in products)), run)
    versions = {one.domain: one.version for one in model.opset_import}
    rewriter, replaced = _Rewriter(graph, versions[""]), {node.output[0] for node in products}
    nodes: list[onnx.NodeProto] = []
    for node in graph.node:
        if node.output[0] in replaced:
            nodes += rewriter.product(node, numpy_helper.to_array(weights[node.input[1]]), spreads[node.input[0]])
        else:
            nodes.append(node)
    spent = {node.input[1] for node in products} - {name for node in nodes for name in node.input}
    kept = [one for one in graph.initializer if one.name not in spent]
    inputs = [one for one in graph.input if one.name not in spent]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, inputs, graph.output, kept))
    if RUNTIME_DOMAIN not in versions:
        model.opset_import.append(helper.make_opsetid(RUNTIME_DOMAIN, 1))
    return bytes(model.SerializeToString())


def _spreads(
    model: onnx.ModelProto, names: list[str], run: Callable[[bytes, Sequence[str]], Sequence[Matrix]]
) -> dict[str, Matrix]:
    """A few channels hold values far above the rest. Half of that, as a ratio, is moved into the weights."""
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    peaks = [
        np.abs(values).reshape(-1, values.shape[-1]).max(axis=0) for values in run(model.SerializeToString(), names)
    ]
    del model.graph.output[-len(names) :]
    return {name: np.sqrt(np.maximum(peak, np.median(peak) + TINY)) for name, peak in zip(names, peaks, strict=True)}


class _Rewriter:
    def __init__(self, graph: onnx.GraphProto, operators: int) -> None:
        self._graph, self._operators = graph, operators
        self._rounded: set[str] = set()
        self._one, self._zero = self._constant("one", np.float32(1)), self._constant("zero", np.uint8(128))
        self._limit, self._tiny = self._constant("limit", np.float32(MAX_ACTIVATION)), self._constant("tiny", TINY)

    def product(self, node: onnx.NodeProto, weights: Matrix, spread: Matrix) -> Iterator[onnx.NodeProto]:
        values, result = node.input[0], node.output[0]
        if values not in self._rounded:
            self._rounded.add(values)
            yield from self._rounding(values, spread)
        weights = weights * spread[:, None]
        steps = np.maximum(np.abs(weights).max(axis=0), TINY) / np.float32(MAX_WEIGHT)
        whole = self._constant(f"{result}/weights", np.rint(weights / steps).astype(np.int8))
        factors = [f"{values}/whole", whole, self._one, self._constant(f"{result}/steps", steps), self._zero]
        yield helper.make_node("MatMulIntegerToFloat", factors, [f"{result}/unscaled"], domain=RUNTIME_DOMAIN)
        yield helper.make_node("Mul", [f"{result}/unscaled", f"{values}/step"], [result])

    def _rounding(self, values: str, spread: Matrix) -> Iterator[onnx.NodeProto]:
        def step(operator: str, inputs: list[str], output: str, **attributes: Any) -> onnx.NodeProto:
            return helper.make_node(operator, inputs, [f"{values}/{output}"], **attributes)

        yield step("Mul", [values, self._constant(f"{values}/evening", 1 / spread)], "even")
        yield step("Abs", [f"{values}/even"], "size")
        if self._operators >= AXES_AS_INPUT:
            yield step("ReduceMax", [f"{values}/size", self._constant(f"{values}/axes", np.array([-1]))], "largest")
        else:
            yield step("ReduceMax", [f"{values}/size"], "largest", axes=[-1])
        yield step("Max", [f"{values}/largest", self._tiny], "peak")
        yield step("Div", [f"{values}/peak", self._limit], "step")
        yield step("Div", [self._limit, f"{values}/peak"], "gain")
        yield step("Mul", [f"{values}/even", f"{values}/gain"], "scaled")
        yield step("QuantizeLinear", [f"{values}/scaled", self._one, self._zero], "whole")

    def _constant(self, name: str, value: NDArray[Any] | np.generic) -> str:
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(value), f"8-bit/{name}"))
        return f"8-bit/{name}"
