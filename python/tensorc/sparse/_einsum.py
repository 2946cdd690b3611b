"""einsum, when some operands are sparse."""

from contextlib import nullcontext
from typing import Any

from .. import _cuda, _native
from .._arguments import parse_optimize
from .._dtypes import parse_dtype
from .._libraries import unify
from .._operation import Call
from .._settings import parse_settings
from ._families import family_of_matrix, name_of
from ._matrix import Matrix, checked, promote


def is_sparse(operand: object) -> bool:
    return isinstance(operand, Matrix) or family_of_matrix(operand) is not None


def einsum(spec: tuple[Any, ...], operands: tuple[Any, ...], out: Any) -> Any:
    """`spec` is that of the dense einsum."""
    expression, dtype, optimize, target, *settings = spec
    matrices = checked(*filter(is_sparse, operands))
    first, dense = matrices[0], [x for x in operands if not is_sparse(x)]
    family, gpu = first._family, first._gpu
    library, (_, *dense) = unify((first._parts.values, *dense), (out,))
    if library is not family.library:
        raise TypeError(f"the dense operands must be {family.library.name}'s")
    dtypes = [a._dtype for a in matrices]
    widest = promote(*dtypes, *(name_of(x.dtype) for x in dense))
    dtype = widest if dtype is None else parse_dtype(dtype)
    # The library casts values faster than a step of the plan would.
    natives = iter([a._as(dtype if dtype == widest else None) for a in matrices])
    arrays = iter(dense)

    output = None if out is None else library.writable(out)
    with nullcontext() if gpu is None else _cuda.current_gpu(gpu):
        result = _native.sparse_einsum(
            expression,
            [next(natives if is_sparse(x) else arrays) for x in operands],
            output,
            dtype,
            parse_optimize(optimize).how,
            Call(library, [], {}, [], gpu).target(target),
            parse_settings(*settings),
        )
    if out is not None:
        library.written(out, output)
        return out
    if isinstance(result, tuple):
        return first._join(result)
    return result[()] if result.ndim == 0 else result
