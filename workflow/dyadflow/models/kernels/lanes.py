"""A numba value that holds several floats, on which arithmetic acts at once (SIMD).

numba vectorises only simple inner loops. The quadrature is neither simple nor inner, so it is
written on this type and treats LANES dyads in step. A scalar that meets a vector takes the
vector's precision. LLVM maps the operations to whatever the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from dyadflow.models.kernels.compiling import inline

LANES = 16
type Vector = Any  # exists in compiled code only

_FLAGS = ("contract",)  # fused multiply-add, but no reordering, and NaN stays NaN


class VectorType(types.Type):
    def __init__(self, dtype: types.Type, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(name=f"Vector({dtype}, {count})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.count))


def _first_vector(*arguments: types.Type) -> Any:
    vectors = [argument for argument in arguments if isinstance(argument, VectorType)]
    return vectors[0] if vectors and len(set(vectors)) == 1 else None


def _spread(context: Any, builder: Any, value: Any, source: types.Type, vector: VectorType) -> Any:
    if isinstance(source, VectorType):
        return value
    blank = ir.Constant(context.get_value_type(vector), None)
    value = context.cast(builder, value, source, vector.dtype)
    first = builder.insert_element(blank, value, cgutils.int32_t(0))
    zeros = ir.Constant(ir.VectorType(cgutils.int32_t, vector.count), None)
    return builder.shuffle_vector(first, blank, zeros)


def _call(builder: Any, name: str, value: Any) -> Any:
    suffix = f"v{value.type.count}{value.type.element.intrinsic_name}"
    signature = ir.FunctionType(value.type, [value.type])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, [value])


def _register(function: Any, emit: Callable[..., Any], arity: int, mask: bool = False) -> None:
    def result(*arguments: types.Type) -> Any:
        vector = _first_vector(*arguments)
        return VectorType(types.boolean, vector.count) if vector and mask else vector

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _first_vector(*signature.args)
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *pair, vector) for pair in pairs))

    typer = (lambda x: result(x)) if arity == 1 else (lambda x, y: result(x, y))
    type_callable(function)(lambda context: typer)
    mixed = [(VectorType, types.Number), (types.Number, VectorType)] if arity == 2 else []
    for operands in [(VectorType,) * arity, *mixed]:
        lower_builtin(function, *operands)(lower)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, x, y: getattr(builder, name)(x, y, flags=_FLAGS)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, x, y: builder.fcmp_ordered(sign, x, y)


def larger(x: Vector, y: Vector) -> Vector:
    """The larger in each lane; y where either is NaN. Compiled code only, as are the next three."""


def smaller(x: Vector, y: Vector) -> Vector:
    """The smaller in each lane; y where either is NaN."""


def sqrt(x: Vector) -> Vector:
    """The square root in each lane."""


def nearest(x: Vector) -> Vector:
    """The nearest whole number in each lane."""


for _name, _instruction in [("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")]:
    _register(getattr(operator, _name), _arithmetic(_instruction), 2)
    _register(getattr(operator, f"i{_name}"), _arithmetic(_instruction), 2)
_register(operator.lt, _comparison("<"), 2, mask=True)
_register(operator.gt, _comparison(">"), 2, mask=True)
_register(operator.neg, lambda builder, x: builder.fneg(x), 1)
_register(abs, lambda builder, x: _call(builder, "fabs", x), 1)
_register(sqrt, lambda builder, x: _call(builder, "sqrt", x), 1)
_register(nearest, lambda builder, x: _call(builder, "rint", x), 1)
_register(larger, lambda builder, x, y: builder.select(builder.fcmp_ordered(">", x, y), x, y), 2)
_register(smaller, lambda builder, x, y: builder.select(builder.fcmp_ordered("<", x, y), x, y), 2)


@intrinsic
def where(typing: Any, mask: Any, x: Any, y: Any) -> Any:
    vector = _first_vector(x, y) or VectorType(types.float64, mask.count)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values[1:], signature.args[1:], strict=True)
        return builder.select(values[0], *(_spread(context, builder, *p, vector) for p in pairs))

    return vector(mask, x, y), lower


@intrinsic
def as_bits(typing: Any, mask: Any) -> Any:
    """A whole number whose bit i is lane i."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(mask.count)), ir.IntType(64))

    return types.int64(mask), lower


@inline
def anywhere(mask: Vector) -> bool:
    return as_bits(mask) != 0


@intrinsic
def filled(typing: Any, like: Any, value: Any) -> Any:
    """A vector of the same type as `like`, with `value` in every lane."""
    return like(like, value), lambda context, builder, signature, values: _spread(
        context, builder, values[1], signature.args[1], like
    )


@intrinsic
def lane(typing: Any, x: Any, index: Any) -> Any:
    return x.dtype(x, types.int64), lambda context, builder, _, values: builder.extract_element(
        *values
    )


def _converter(dtype: types.Float, instruction: str) -> Any:
    @intrinsic
    def convert(typing: Any, x: Any) -> Any:
        vector = VectorType(dtype, x.count)
        return vector(x), lambda context, builder, _, values: getattr(builder, instruction)(
            values[0], context.get_value_type(vector)
        )

    return convert


single = _converter(types.float32, "fptrunc")
double = _converter(types.float64, "fpext")


def _pointer(context: Any, builder: Any, array: Any, values: Any, vector: VectorType) -> Any:
    view = context.make_array(array)(context, builder, values[0])
    indices = cgutils.unpack_tuple(builder, values[1])
    item = cgutils.get_item_pointer(context, builder, array, view, indices)
    return builder.bitcast(item, context.get_value_type(vector).as_pointer())


def loader(count: int) -> Any:
    """Makes `load(array, index)`: `count` neighbours along the last axis. Bounds are unchecked."""

    @intrinsic
    def load(typing: Any, array: Any, index: Any) -> Any:
        vector = VectorType(array.dtype, count)

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.load(_pointer(context, builder, array, values, vector), align=1)

        return vector(array, types.UniTuple(types.int64, array.ndim)), lower

    return load


load = loader(LANES)


@intrinsic
def store(typing: Any, array: Any, index: Any, x: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _pointer(context, builder, array, values, x), align=1)

    if array.dtype != x.dtype:
        return None
    return types.none(array, types.UniTuple(types.int64, array.ndim), x), lower


def _layout(x: VectorType) -> tuple[Any, Callable[[int], Any], int, int]:
    """The integer twin of a float vector, a maker of its constants, mantissa bits and bias."""
    integers = ir.VectorType(ir.IntType(x.dtype.bitwidth), x.count)
    bits, bias = (23, 127) if x.dtype.bitwidth == 32 else (52, 1023)
    return integers, lambda value: ir.Constant(integers, [value] * x.count), bits, bias


@intrinsic
def power_of_two(typing: Any, k: Any) -> Any:
    """2^k for whole k within the normal range of the precision."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        integers, constant, bits, bias = _layout(k)
        # Adding 2^bits leaves the biased exponent in the lowest bits of the mantissa.
        magic = ir.Constant(values[0].type, [float(2**bits + bias)] * k.count)
        low = builder.bitcast(builder.fadd(values[0], magic), integers)
        return builder.bitcast(builder.shl(low, constant(bits)), values[0].type)

    return k(k), lower


@intrinsic
def binary_exponent(typing: Any, x: Any) -> Any:
    """floor(log2 x) for positive x."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        integers, constant, bits, bias = _layout(x)
        field = builder.lshr(builder.bitcast(values[0], integers), constant(bits))
        exponent = builder.sub(field, constant(bias))
        narrow = builder.trunc(exponent, ir.VectorType(cgutils.int32_t, x.count))
        return builder.sitofp(narrow, values[0].type)

    return x(x), lower
