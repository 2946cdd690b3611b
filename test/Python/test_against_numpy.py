"""Random calls, whose values, shapes and dtypes must be NumPy's."""

import numpy as np
import tensorc
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

DTYPES = st.sampled_from(
    ["f4", "f8", "f2", "c8", "c16", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?"]
)
SHAPES = arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=4)


@st.composite
def operands(draw, shape):
    """Strided views of small integers, on which every order of summation agrees."""
    dtype = np.dtype(draw(DTYPES))
    steps = [draw(st.sampled_from([1, 1, 2, -1])) for _ in shape]
    room = [extent * abs(step) for extent, step in zip(shape, steps, strict=True)]
    random = np.random.default_rng(draw(st.integers(0, 255)))
    values = random.integers(0 if dtype.kind == "u" else -1, 2, room)
    if dtype.kind == "c":
        values = values + 1j * random.integers(-1, 2, room)
    array = np.array(values, dtype, order=draw(st.sampled_from("CF")))
    return array[(*(slice(None, None, step) for step in steps), ...)]


@st.composite
def einsums(draw):
    """Operands, their lists of labels, and perhaps the output's list."""
    extents = [draw(st.sampled_from([2, 3, 4, 1, 2, 3, 5, 0])) for _ in range(4)]
    batch = draw(arrays.array_shapes(min_dims=0, max_dims=2, max_side=2))
    inputs, terms = [], []
    for _ in range(draw(st.integers(1, 4))):
        term = draw(st.lists(st.integers(0, 3), max_size=3))
        broadcast = draw(st.sets(st.integers(0, 3), max_size=1))
        shape = [1 if label in broadcast else extents[label] for label in term]
        if batch and draw(st.booleans()):
            at = draw(st.integers(0, len(term)))
            shape[at:at] = batch[draw(st.integers(0, len(batch))) :]
            term.insert(at, ...)
        inputs.append(draw(operands(shape)))
        terms.append(term)
    if draw(st.booleans()):
        return inputs, terms, None
    labels = dict.fromkeys(label for term in terms for label in term)
    kept = [label for label in labels if label is ... or draw(st.booleans())]
    return inputs, terms, draw(st.permutations(kept))


def spell(term):
    return "".join("..." if label is ... else "AZaz"[label] for label in term)


def assert_same(actual, expected):
    assert type(actual) is type(expected)
    np.testing.assert_array_equal(actual, expected, strict=True)


@settings(max_examples=600)
@given(
    einsums(),
    st.booleans(),
    st.sampled_from(["auto", "greedy", "optimal", "search", False, True]),
    st.sampled_from([None, None, "sim"]),
)
def test_einsum(einsum, interleaved, optimize, target):
    inputs, terms, output = einsum
    if interleaved:
        arguments = [x for pair in zip(inputs, terms, strict=True) for x in pair]
        arguments += [] if output is None else [output]
    else:
        arrow = "" if output is None else "->" + spell(output)
        arguments = [",".join(map(spell, terms)) + arrow, *inputs]
    actual = tensorc.einsum(*arguments, optimize=optimize, target=target)
    assert_same(actual, np.einsum(*arguments)[()])
    assert not any(np.shares_memory(actual, operand) for operand in inputs)


@settings(max_examples=40)
@given(st.data(), SHAPES, SHAPES)
def test_tensordot(data, shape_a, shape_b):
    count = data.draw(st.integers(0, min(len(shape_a), len(shape_b))))
    of_a = data.draw(st.permutations(range(len(shape_a))))[:count]
    of_b = data.draw(st.permutations(range(-len(shape_b), 0)))[:count]
    shape_b = list(shape_b)
    for left, right in zip(of_a, of_b, strict=True):
        shape_b[right] = shape_a[left]
    a, b = data.draw(operands(shape_a)), data.draw(operands(shape_b))
    axes = of_a, of_b
    assert_same(tensorc.tensordot(a, b, axes), np.tensordot(a, b, axes)[()])


@settings(max_examples=30)
@given(st.data(), SHAPES)
def test_transpose(data, shape):
    a = data.draw(operands(shape))
    axes = data.draw(st.none() | st.permutations(range(a.ndim)))
    assert_same(tensorc.transpose(a, axes), np.transpose(a, axes)[()])
