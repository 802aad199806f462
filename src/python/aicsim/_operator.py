"""Calls of an operator project, whose own tiling function decides the launch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._arguments import Arguments, plain
from ._arrays import Buffers, is_tensor
from ._errors import BadInput
from ._options import Options, PathLike, Paths, absolute_paths
from ._run import Run, perform


class Operator:
    """An operator. Calling it runs its tiling function, and then the kernel that this chose."""

    def __init__(self, folder: PathLike, options: Options, **keys: Any) -> None:
        (project,) = absolute_paths(folder)
        if not Path(project).is_dir():
            raise BadInput(f"{project} is not a folder")
        self.name: str = keys["operator"] or Path(project).name
        self._request = options.request(self.name, project=project, **keys)

    def __repr__(self) -> str:
        return f"<Operator {self.name} of {self._request['target']['project']}>"

    def __call__(self, /, *inputs: Any, out: Any = (), **attributes: Any) -> Run:
        """Takes the inputs in the order of the OpDef, and the attributes by name.

        None leaves out an optional input, and a dynamic one is a list. `run.outputs` are new arrays, or new
        tensors if an input is a tensor.

        `out` gives arrays for the outputs instead, which an operator without InferShape needs. It is one
        array, or a tuple in the order of the OpDef. There `...` stands for a new array, None leaves out an
        optional output, and a dynamic one is a list.
        """
        given = out if isinstance(out, tuple) else () if out is None else (out,)
        arguments = Arguments()
        tensors = {
            "inputs": [
                arguments.for_tensors(each, f"{self.name}: inputs[{i}]") for i, each in enumerate(inputs)
            ],
            "outputs": [
                {} if each is ... else arguments.for_tensors(each, f"{self.name}: out[{i}]")
                for i, each in enumerate(given)
            ],
            "attrs": plain(attributes, f"{self.name}: attrs"),
        }

        def output_of(entry: Mapping[str, Any] | None, buffers: Buffers) -> Any:
            if entry is None:
                return None
            if "buffer" in entry:
                return buffers.output(
                    **entry, as_tensor=any(is_tensor(each.source) for each in arguments.arrays)
                )
            return inputs[entry["input"]] if "input" in entry else given[entry["output"]]

        request = {**self._request, "do": "operate", "target": {**self._request["target"], **tensors}}
        return perform(
            request, arguments, lambda reply, buffers: [output_of(each, buffers) for each in reply["outputs"]]
        )


def operator(
    folder: PathLike,
    name: str | None = None,
    *,
    defines: Mapping[str, Any] | None = None,
    product: PathLike | None = None,
    host_sources: Paths | None = None,
    source: Paths | None = None,
    kernel: str | None = None,
    cmake_variables: Mapping[str, Any] | None = None,
    **options: Any,
) -> Operator:
    """Opens an operator project. It is compiled when it is called, since the tiling decides how.

    Args:
        folder: The folder that holds op_host and op_kernel.
        name: The name given to OP_ADD, if the project has several operators.
        defines: Macros for the host code and the kernel.
        product: By default "a2" if the OpDef's AddConfig calls name that, and otherwise their first.
        host_sources: The host's source files, in place of those that aicsim finds.
        source: The kernel's file, in place of the one that aicsim finds.
        kernel: The kernel's function, likewise.
        cmake_variables: Values for the project's CMake files.
        options: Those of `kernel`.
    """
    return Operator(
        folder,
        Options.of({"defines": defines, "product": product, **options}),
        operator=name,
        host_sources=None if host_sources is None else absolute_paths(host_sources),
        source=None if source is None else absolute_paths(source),
        kernel=kernel,
        cmake_variables=cmake_variables,
    )
