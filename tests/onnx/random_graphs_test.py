"""Chains of random operators. Tensors keep whatever axis order suits their producer, so each pair is a new case."""

import random

import numpy as np
from models import OnnxTest, normal, reference, run
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.capi import onnxruntime_pybind11_state as peer

FLOAT = TensorProto.FLOAT
REFUSED = (peer.Fail, peer.InvalidArgument, peer.InvalidGraph, peer.NotImplemented, peer.RuntimeException)


def convolution(pick, shape):
    each = lambda low, high, times=1: [pick.randint(low, high) for _ in shape[2:] * times]  # noqa: E731
    groups = pick.choice([1, 1, shape[1]])
    window = {"strides": each(1, 2), "dilations": each(1, 2), "pads": each(0, 1, 2), "group": groups}
    if len(shape) < 5 and pick.random() < 0.3:
        return "ConvTranspose", [normal(shape[1], 2, *each(1, 4)), normal(2 * groups)], window
    return "Conv", [normal(groups * pick.randint(1, 3), shape[1] // groups, *each(1, 3))], window


def pool(pick, shape):
    each = lambda low, high, times=1: [pick.randint(low, high) for _ in shape[2:] * times]  # noqa: E731
    window = {"kernel_shape": [min(size, pick.randint(2, 3)) for size in shape[2:]], "strides": each(1, 2)}
    window |= {"pads": each(0, 1, 2), "ceil_mode": pick.randint(0, 1)}
    return pick.choice(
        [("MaxPool", [], window), ("AveragePool", [], window | {"count_include_pad": pick.randint(0, 1)})]
    )


def resize(pick, shape):
    scales = np.float32([1, 1, *(pick.choice([2, 3, 0.5, 1.5]) for _ in shape[2:])])
    modes = {
        "mode": pick.choice(["nearest", "linear", "cubic"]),
        "coordinate_transformation_mode": pick.choice(["half_pixel", "asymmetric", "pytorch_half_pixel"]),
        "nearest_mode": pick.choice(["floor", "round_prefer_floor"]),
    }
    return "Resize", [None, scales], modes


def over_channels(pick, shape):
    ends = [normal(shape[1]), normal(shape[1])]
    return pick.choice(
        [
            ("BatchNormalization", [*ends, normal(shape[1]), np.ones(shape[1], np.float32)], {}),
            ("InstanceNormalization", ends, {"epsilon": 0.1}),
            ("DepthToSpace", [], {"blocksize": 2, "mode": pick.choice(["DCR", "CRD"])}),
        ]
    )


def recurrent(pick, shape):
    kind, gates = pick.choice([("LSTM", 4), ("GRU", 3), ("RNN", 1)])
    lengths = np.int32([pick.randint(1, shape[0]) for _ in range(shape[1])])
    weights = [normal(2, gates * 3, shape[2]), normal(2, gates * 3, 3), normal(2, gates * 6), lengths]
    reset = {"linear_before_reset": pick.randint(0, 1)} if kind == "GRU" else {}
    return kind, weights, {"hidden_size": 3, "direction": "bidirectional", **reset}


def of_any_rank(pick, shape):
    rank = len(shape)
    axis = pick.randrange(rank)
    factor = pick.choice([each for each in range(1, shape[axis] + 1) if shape[axis] % each == 0])
    broadcast = [pick.choice([1, size]) for size in shape][pick.randint(0, rank) :]
    bounds = [[pick.randint(-4, 3)], [pick.choice([99, -99, -1])], [axis], [pick.choice([1, 2, -1, -2])]]
    axes = pick.sample(range(rank), pick.randint(1, max(1, rank - 1)))
    indices = np.resize([pick.randrange(-shape[axis], shape[axis]) for _ in range(4)], pick.choice([(), 3, (2, 2)]))
    return pick.choice(
        [
            ("Transpose", [], {"perm": pick.sample(range(rank), rank)}),
            ("Reshape", [[*shape[:axis], factor, -1, *shape[axis + 1 :]]], {}),
            ("Reshape", [[*shape[:axis], -1, *shape[axis + 2 :]]], {}),
            ("Slice", bounds, {}),
            ("Concat", [normal(*shape)], {"axis": axis}),
            (pick.choice(["Add", "Mul", "Sub", "Max"]), [normal(*broadcast)], {}),
            (pick.choice(["ReduceMean", "ReduceMax", "ReduceSum"]), [axes], {"keepdims": pick.randint(0, 1)}),
            ("Softmax", [], {"axis": axis}),
            ("Pad", [[pick.randint(0, 1) for _ in shape * 2]], {"mode": pick.choice(["constant", "edge", "reflect"])}),
            ("Gather", [indices], {"axis": axis}),
            ("MatMul", [normal(*pick.choice([(shape[-1], 3), (shape[-1],), (1, shape[-1], 2)]))], {}),
            ("LayerNormalization", [normal(*shape[axis:]), normal(*shape[axis:])], {"axis": axis, "epsilon": 0.1}),
            (pick.choice(["Relu", "Erf", "HardSigmoid", "Tanh", "Softplus"]), [], {}),
        ]
    )


def chain(input_shape, steps):
    nodes, constants = [], []
    for i, (kind, operands, attributes) in enumerate(steps):
        names = ["" if operand is None else f"c{i}_{k}" for k, operand in enumerate(operands)]
        constants += [numpy_helper.from_array(np.asarray(v), n) for n, v in zip(names, operands, strict=True) if n]
        nodes.append(helper.make_node(kind, [f"t{i}", *names], [f"t{i + 1}"], **attributes))
    ends = (
        [helper.make_tensor_value_info("t0", FLOAT, input_shape)],
        [helper.make_tensor_value_info(f"t{len(steps)}", FLOAT, None)],
    )
    graph = helper.make_graph(nodes, "chain", *ends, constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)


def random_model(pick):
    """A step that ONNX Runtime refuses, or whose result is of no use, is left out."""
    x = normal(
        pick.choice([1, 1, 2]),
        pick.choice([1, 3, 4, 8]),
        *(pick.randint(3, 8) for _ in range(pick.choice([1, 2, 2, 3]))),
    )
    steps, y = [], x
    for _ in range(9):
        makers = [of_any_rank] * 6 + [convolution, pool, over_channels] * (y.ndim > 2)
        makers += {3: [recurrent], 4: [resize]}.get(y.ndim, [])
        step = pick.choice(makers)(pick, list(y.shape))
        try:
            result = reference(chain(x.shape, [*steps, step]), {"t0": x})[0]
        except REFUSED:
            continue
        if 0 < result.ndim < 6 and 0 < result.size < 20000 and np.abs(result).max() < 1e6:
            steps, y = [*steps, step], result
    return chain(x.shape, steps), x, y


class RandomGraphs(OnnxTest):
    def test_they_compute_what_onnx_runtime_does_as_they_are_and_converted(self):
        for seed in range(150):
            model, x, expected = random_model(random.Random(seed))
            with self.subTest(seed=seed, operators=[node.op_type for node in model.graph.node]):
                path = self.save(model)
                self.assert_close(run(path, {"t0": x}), [expected], 1e-3)
                self.assert_close(run(self.converted(path), {"t0": x}, "none"), [expected], 1e-3)
