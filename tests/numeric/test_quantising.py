import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper

from foodkg_store.numeric.quantising import quantised

RANDOM = np.random.default_rng(0)
# One channel is far above the rest, as in real transformers.
TOKENS = (RANDOM.standard_normal((6, 5, 64)) * np.r_[50, np.ones(63)]).astype(np.float32)


def run(network, names=None, tokens=TOKENS):
    return onnxruntime.InferenceSession(network).run(names, {"x": tokens})


def two_layers(operators):
    """They share their weights, as ALBERT's do."""
    nodes = [helper.make_node(*step) for step in [("MatMul", "xw", "h"), ("Relu", "h", "r"), ("MatMul", "rw", "y")]]
    weights = numpy_helper.from_array(RANDOM.standard_normal((64, 64)).astype(np.float32), "w")
    ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None, 64])] for name in "xy"]
    graph = helper.make_graph(nodes, "two layers", *ends, [weights])
    return helper.make_model(
        graph, ir_version=8, opset_imports=[helper.make_opsetid("", operators)]
    ).SerializeToString()


@pytest.mark.parametrize("operators", [11, 18])
def test_8_bits_give_nearly_the_same_whatever_the_batch(operators):
    whole = two_layers(operators)
    rounded = quantised(whole, run)
    (expected,), (found,) = run(whole), run(rounded)
    assert len(rounded) < len(whole)
    assert 0 < np.linalg.norm(found - expected) < 0.03 * np.linalg.norm(expected)
    assert np.array_equal(run(rounded, tokens=TOKENS[2:3])[0], found[2:3])
    assert not run(rounded, tokens=0 * TOKENS)[0].any()
    assert quantised(rounded, run) == rounded
