"""How kernels are compiled, cached on disk and called from other kernels.

numba copies a callee into each caller and optimises it again, which for the large kernels would
add many seconds to every model. So they are compiled once and called through their address.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, cgutils
from numba.extending import intrinsic, register_jitable

vector = numba.float64[::1]
matrix = numba.float64[:, ::1]
cube = numba.float64[:, :, ::1]
indices = numba.int64[::1]
index_matrix = numba.int64[:, ::1]

_KERNELS = Path(__file__).parent


def source_digest(*files: Path) -> str:
    """Of these files and of the shared code that is compiled into them."""
    sources = [*files, *sorted(_KERNELS.glob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


class _ContentLocator(caching.UserWideCacheLocator):
    """Expires a cached kernel when code that it calls changes; numba watches one file alone."""

    def get_source_stamp(self) -> str:
        return source_digest(Path(self._py_file))

    @classmethod
    def from_function(cls, function: Any, file: str) -> Any:
        ours = Path(file).is_relative_to(_KERNELS.parent)
        return super().from_function(function, file) if ours else None


caching.CacheImpl._locator_classes.insert(0, _ContentLocator)

inline: Callable[[Any], Any] = register_jitable(
    forceinline=True, error_model="numpy", fastmath={"contract"}
)
# For loops that allocate nothing. They and their callees do not count references to arrays, which
# would take an atomic operation for each array in each call.
inner_loop: Callable[[Any], Any] = register_jitable(
    forceinline=True, error_model="numpy", fastmath={"contract"}, _nrt=False
)
kernel: Callable[[Any], Any] = numba.njit(
    cache=True, error_model="numpy", fastmath={"contract"}, no_cfunc_wrapper=True
)


class Interface:
    """The signature that interchangeable kernels share, such as each outcome's likelihood.

    `address(kernel)` compiles one, and compiled code runs it with `call(address, (arguments))`.
    """

    def __init__(self, signature: Any) -> None:
        self.signature = signature

        def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
            convention, result, types = context.call_conv, signature.return_type, signature.args
            pointer = convention.get_function_type(result, types).as_pointer()
            status, value = convention.call_function(
                builder,
                builder.inttoptr(values[0], pointer),
                result,
                types,
                cgutils.unpack_tuple(builder, values[1]),
            )
            with builder.if_then(status.is_error, likely=False):
                convention.return_status_propagate(builder, status)
            return value

        def call(typing: Any, address: Any, arguments: Any) -> Any:
            return signature.return_type(numba.int64, numba.types.Tuple(signature.args)), lower

        self.call = intrinsic(call)

    def address(self, function: Any) -> int:
        function.compile(self.signature)
        compiled = function.overloads[self.signature.args]
        return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))
