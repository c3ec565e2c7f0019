"""Operations across the lanes of a vector (see `lanes`). Bounds are unchecked."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from dyadflow.models.kernels.lanes import LANES, VectorType


def _picked(builder: Any, x: Any, lanes: range) -> Any:
    order = ir.Constant(ir.VectorType(cgutils.int32_t, len(lanes)), list(lanes))
    return builder.shuffle_vector(x, x, order)


@intrinsic
def summed(typing: Any, x: Any) -> Any:
    """By halves, so that the order is the same on every processor."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        total = values[0]
        while (count := total.type.count) > 1:
            halves = range(count // 2), range(count // 2, count)
            total = builder.fadd(*(_picked(builder, total, half) for half in halves))
        return builder.extract_element(total, cgutils.int32_t(0))

    return x.dtype(x), lower


@intrinsic
def gathered(typing: Any, array: Any, row: Any, columns: Any, start: Any) -> Any:
    """array[row, column], for the LANES neighbours of `columns` from the index `start`."""
    vector = VectorType(array.dtype, LANES)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        source = context.make_array(array)(context, builder, values[0])
        listing = context.make_array(columns)(context, builder, values[2])
        indices = cgutils.unpack_tuple(builder, values[3])
        first = cgutils.get_item_pointer(context, builder, columns, listing, indices)
        result = ir.Constant(context.get_value_type(vector), None)
        for i in map(cgutils.int32_t, range(LANES)):
            cell = [values[1], builder.load(builder.gep(first, [i]))]
            item = builder.load(cgutils.get_item_pointer(context, builder, array, source, cell))
            result = builder.insert_element(result, item, i)
        return result

    return vector(array, types.int64, columns, types.UniTuple(types.int64, columns.ndim)), lower


@intrinsic
def dealt(typing: Any, x: Any) -> Any:
    """From LANES records laid end to end, a vector for each of their fields."""
    fields = x.count // LANES
    result = types.UniTuple(VectorType(x.dtype, LANES), fields)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts = [_picked(builder, values[0], range(k, x.count, fields)) for k in range(fields)]
        return context.make_tuple(builder, result, parts)

    return result(x), lower


@intrinsic
def steps_by(typing: Any, x: Any, step: Any) -> Any:
    """Whether each whole number is `step` more than the one before."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        later = _picked(builder, values[0], range(1, x.count))
        gaps = builder.sub(later, _picked(builder, values[0], range(x.count - 1)))
        steps = ir.Constant(gaps.type, [step.literal_value] * (x.count - 1))
        wrong = builder.bitcast(builder.icmp_signed("!=", gaps, steps), ir.IntType(x.count - 1))
        return builder.icmp_unsigned("==", wrong, wrong.type(0))

    return (types.boolean(x, step), lower) if isinstance(step, types.IntegerLiteral) else None
