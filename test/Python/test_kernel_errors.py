"""Each mistake in a kernel's source is reported at its line, marked here."""

import inspect

import numpy as np
import pytest
import tensorc
import tensorc.language as tl

MISTAKES = []
SIZES = [4]


def refused(message):
    def add(function):
        MISTAKES.append(pytest.param(function, message, id=function.__name__))

    return add


def plain():
    return 1


@tensorc.jit
def fused(x):
    return x


@refused("needs @tensorc.kernel, not @tensorc.jit")
def helper_with_the_wrong_decorator(x, n):
    fused(n)  # here


@refused("an f-string takes constants")
def run_time_value_in_a_string(x, n):
    print(f"n={n}")  # here


@refused(r"i32\[4\].*i32\[8\]")
def shapes_that_do_not_broadcast(x, n):
    tl.store(
        x,
        tl.arange(0, 4) + tl.arange(0, 8),  # here
    )


@refused("expected a constant, but got a run-time value of type i32")
def run_time_extent(x, n):
    tl.arange(0, n)  # here


@refused("expected a constant, but got a run-time value of type i32")
def run_time_block_shape(x, n):
    tl.make_block_ptr(x, (8,), (1,), (0,), (n,), (0,))  # here


@refused("expected a constant, but got a run-time value of type i32")
def run_time_axis(x, n):
    tl.program_id(n)  # here


@refused("does not fit in 64 bits")
def literal_that_no_type_holds(x, n):
    n + 2**64  # here


@refused(r"cannot give i32\[4\] the axes \[0, -3\]: .* from -3 to 2")
def repeated_new_axis(x, n):
    tl.expand_dims(tl.arange(0, 4), (0, -3))  # here


@refused("expected a number or a tensor, but got None")
def none_as_operand(x, n):
    n + None  # here


@refused("'total'.*i32.*f32")
def type_changed_by_a_loop(x, n):
    total = 0
    for _ in range(n):  # here
        total += tl.load(x)


@refused("'y'.*f32.*i32")
def types_of_branches(x, n):
    if n > 0:  # here
        y = 1.0
        n -= 1
    else:
        y = 1
    tl.store(x, y)


@refused("'mask' would be None or bool")
def constant_changed_by_a_loop(x, n):
    mask = None
    while n > 0:  # here
        mask = n > 2
    tl.store(x, 1, mask)


@refused("'y' has no value here")
def name_of_one_branch(x, n):
    if n > 0:
        y = 1
    tl.store(x, y)  # here


@refused("'unknown' is not defined")
def undefined_name(x, n):
    tl.store(x, unknown)  # noqa: F821 # here


@refused("run-time loop cannot have a 'return'")
def return_in_a_loop(x, n):
    for i in range(n):
        if i > 2:
            return  # here


@refused("cannot have Python's Break")
def break_statement(x, n):
    while n > 0:
        break  # here


@refused("only names can be assigned")
def assignment_to_an_element(x, n):
    x[0] = 1  # here


@refused("must be None or ':'")
def integer_index(x, n):
    tl.arange(0, 4)[0]  # here


@refused("cannot be unpacked")
def unpacked_tile(x, n):
    _, _ = tl.arange(0, 2)  # here


@refused("static assertion failed: needs int8")
def static_assertion(x, n):
    tl.static_assert(x.dtype.element_ty == tl.int8, f"needs {tl.int8}")  # here


@refused("cache_modifier is '.xx', but the valid names are '.ca'")
def unknown_option(x, n):
    tl.load(x, cache_modifier=".xx")  # here


@refused("eviction_policy is 'never', but the valid names are 'evict_first'")
def unknown_eviction(x, n):
    tl.store(x, 1, eviction_policy="never")  # here


@refused("padding_option is 'one', but the valid names are 'zero', 'nan'")
def unknown_padding(x, n):
    block = tl.make_block_ptr(x, (8,), (1,), (0,), (4,), (0,))
    tl.load(block, padding_option="one")  # here


@refused("sem is 'seq_cst', but the valid names are 'acq_rel'")
def unknown_ordering(x, n):
    tl.atomic_add(x, 1, sem="seq_cst")  # here


@refused("scope is 'warp', but the valid names are 'gpu', 'cta', 'sys'")
def unknown_scope(x, n):
    tl.atomic_cas(x, 0, 1, scope="warp")  # here


@refused("fp_downcast_rounding is 'up', but the valid names are 'rtne', 'rtz'")
def unknown_rounding(x, n):
    tl.load(x).to(tl.float16, fp_downcast_rounding="up")  # here


@refused("input_precision is 'bf16', but the valid names are 'tf32'")
def unknown_precision(x, n):
    a = tl.zeros((16, 16), tl.float32)
    tl.dot(a, a, input_precision="bf16")  # here


@refused("float8e4b15")
def float_that_no_target_has(x, n):
    tl.load(x).to(tl.float8e4b15)  # here


@refused("const")
def store_through_const(x: tl.const, n):
    tl.store(x, 1)  # here


@refused("no math function 'nothing'")
def unknown_function(x, n):
    tl.math.nothing(1.0)  # here


@refused("to call plain, make it a @tensorc.kernel")
def undecorated_helper(x, n):
    plain()  # here


@refused("'SIZES' is or holds a list")
def mutable_global(x, n):
    tl.arange(0, SIZES[0])  # here


@pytest.mark.parametrize("function, message", MISTAKES)
def test_mistake(function, message):
    lines, first = inspect.getsourcelines(function)
    index, line = next(it for it in enumerate(lines) if it[1].endswith("# here\n"))
    with pytest.raises(tensorc.CompilationError, match=message) as caught:
        tensorc.kernel(function)[(1,)](np.zeros(8, "f4"), 3)
    assert (caught.value.filename, caught.value.lineno) == (__file__, first + index)
    heading, excerpt, _ = str(caught.value).splitlines()
    assert heading.startswith(f"{__file__}:{first + index}:")
    assert heading.count(__file__) == 1 and excerpt.strip() == line.strip()


def test_a_mistake_in_a_helper_names_the_call():
    @tensorc.kernel
    def inner(x):
        return 1 + (x + x)

    @tensorc.kernel
    def outer(x):
        inner(x)

    with pytest.raises(tensorc.CompilationError) as caught:
        outer[(1,)](np.zeros(1))
    _, *lines = str(caught.value).splitlines()
    assert lines == [
        "    return 1 + (x + x)",
        "                ^^^^^",
        f"{__file__}:{caught.value.lineno + 4}:9: called from here",
        "    inner(x)",
        "    ^^^^^^^^",
    ]


def test_launch_with_the_wrong_decorator():
    with pytest.raises(TypeError, match=r"use @tensorc\.kernel"):
        fused[(1,)](np.zeros(1))


def test_endless_recursion():
    @tensorc.kernel
    def forever():
        forever()

    with pytest.raises(tensorc.CompilationError, match="recursion") as caught:
        forever[(1,)]()
    assert len(str(caught.value).splitlines()) < 10
