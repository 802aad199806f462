"""Calls of a __global__ function."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NoReturn

from . import _worker
from ._arguments import Arguments, plain
from ._arrays import Buffers
from ._errors import BadInput
from ._options import Options, PathLike, Paths, absolute_paths
from ._run import Run, perform

Dim3 = int | tuple[int, ...]


class Kernel:
    """A compiled kernel. `kernel[blocks](arguments...)` launches it, as `kernel<<<blocks>>>` would.

    SIMT code takes `kernel[blocks, threads]` or `kernel[blocks, threads, dynamic_ub]`, where the first two
    may be tuples of up to three numbers. `threads` is None for a kernel that starts its own.

    Arguments go by position or by the parameters' names:

        a pointer   a NumPy array or a PyTorch tensor, which is updated in place; a list of them, for a
                    ListTensorDesc; a `Workspace`; a `Struct`; or None
        a struct    a dict, dataclass or named tuple with every field
        a number    a number, a bool or an enum

    Each call finds a new device, so its result does not depend on earlier calls. One that raises leaves the
    arrays as they were. If a source has been edited, the call compiles it again.
    """

    def __init__(self, source: Paths, name: str, options: Options) -> None:
        self.name = name
        self._request = options.request(name, source=absolute_paths(source), kernel=name, blocks=1)
        _worker.ask({**self._request, "do": "compile"})

    def __getitem__(self, size: int | tuple[Dim3 | None, ...]) -> Callable[..., Run]:
        keys = ("blocks", "threads", "dynamic_ub")
        given = size if isinstance(size, tuple) else (size,)
        if len(given) > len(keys):
            raise BadInput(f"{self.name}: the brackets take at most {', '.join(keys)}")
        return partial(self._launch, dict(zip(keys, given, strict=False)))

    __iter__ = None  # Python would otherwise iterate through __getitem__ for ever.

    def __call__(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise BadInput(f"{self.name}: give the number of blocks first, as in kernel[8](...)")

    def __repr__(self) -> str:
        return f"<Kernel {self.name} of {', '.join(self._request['target']['source'])}>"

    def _launch(self, size: Mapping[str, Any], /, *positional: Any, **keywords: Any) -> Run:
        arguments = Arguments()
        call = {
            **{key: plain(each, f"{self.name}: {key}") for key, each in size.items() if each is not None},
            "warm": self._request["target"]["warm"],
            "args": [
                arguments.for_kernel(each, f"{self.name}: args[{i}]") for i, each in enumerate(positional)
            ],
            "keywords": {
                key: arguments.for_kernel(each, f"{self.name}: {key}") for key, each in keywords.items()
            },
        }

        def outputs_of(reply: Mapping[str, Any], _buffers: Buffers) -> list[Any]:
            scratch = {
                id(keywords[name] if name in keywords else positional[position])
                for name, position in reply["workspaces"].items()
            }
            return [each.source for each in arguments.arrays if id(each.source) not in scratch]

        return perform({**self._request, "do": "launch", "call": call}, arguments, outputs_of)


def kernel(
    source: Paths,
    name: str,
    *,
    defines: Mapping[str, Any] | None = None,
    product: PathLike | None = None,
    **options: Any,
) -> Kernel:
    """Compiles a kernel, or finds it in the cache. Raises `BadInput` if it does not compile.

    Args:
        source: A source file, a list of them, or a plugin from `aicsim build`.
        name: The kernel's name, with any namespace and template arguments, such as "ops::scale<half>".
        defines: Macros for the compiler.
        product: A family such as "a2", which is the default, a SoC, or a product file.
        include: A folder of headers, or a list of them.
        flags: The compiler's -f and -std= options, and --enable-simt.
        auto_sync: False is `--cce-auto-sync=off`.
        kind: "vector", "cube", "mix" or "mix_1_1", for a kernel that states none.
        overrides: Changes to the product's figures, as `--set` makes.
        timeout: A call raises `Timeout` after this many seconds, compiling aside.
        warm: Times each call as a repeated launch, with warm code and L2.
        check: False skips the search for races and undefined data.
        advise: Tries edits on the model, and reports what each would save.
        threads: Host threads for bulk data. The results do not depend on it.
        page_limit: The most slices that a run keeps for its page's timeline. With 0 it keeps none.
    """
    return Kernel(source, name, Options.of({"defines": defines, "product": product, **options}))
