# SPDX-License-Identifier: GPL-3.0-or-later
"""Hands NumPy, CuPy and PyTorch arrays to the engine, and makes results of their kind."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

DTYPES = {"f32": "float32", "f64": "float64", "cf32": "complex64", "cf64": "complex128"}
SINGLE = {"float64": "float32", "complex128": "complex64"}
NUMBERS = (int, float, np.integer, np.floating)


def whole(name: str, value: Any) -> int:
    """Also takes 1e9."""
    if isinstance(value, NUMBERS) and value % 1 == 0:
        return int(value)
    raise ValueError(f"{name} is {value!r}; it must be a whole number")


@cache
def name_of(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


@cache
def working_type(dtype: Any) -> str:
    """The engine's type that holds the values of a NumPy or PyTorch one."""
    name = getattr(dtype, "name", name_of(dtype))
    if name in DTYPES.values():
        return name
    if name.startswith(("int", "uint", "bool")):
        return "float64"
    if name in ("float16", "bfloat16"):
        return "float32"
    raise TypeError(
        f"the dtype of an array is {name}; it must be numeric, at most double"
    )


class NumPy:
    """Also the model for the others. Each stands for one device."""

    gpu = -1

    def adopt(self, values: Any) -> Any:
        return np.asarray(values)

    def convert(self, values: Any, dtype: str) -> Any:
        return values.astype(dtype, copy=not values.flags.aligned)

    def export(self, values: Any) -> Any:
        return values

    def empty(self, shape: list[int], dtype: str) -> Any:
        return np.empty(shape, dtype)

    def writable(self, values: Any) -> bool:
        return (
            isinstance(values, np.ndarray)
            and values.flags.writeable
            and values.flags.aligned
        )

    def stream(self) -> int:
        return 0


class CuPy(NumPy):
    def __init__(self, cupy: Any, gpu: int) -> None:
        self.module, self.gpu = cupy, gpu

    def adopt(self, values: Any) -> Any:
        ours = isinstance(values, self.module.ndarray)
        return values if ours else self.module.from_dlpack(values)

    def convert(self, values: Any, dtype: str) -> Any:
        if name_of(values.dtype) == dtype:
            return values
        with self.module.cuda.Device(self.gpu):
            return values.astype(dtype)

    def export(self, values: Any) -> Any:
        return values.__dlpack__(stream=-1)  # the engine itself follows our stream

    def empty(self, shape: list[int], dtype: str) -> Any:
        with self.module.cuda.Device(self.gpu):
            return self.module.ndarray(shape, dtype)

    def writable(self, values: Any) -> bool:
        return isinstance(values, self.module.ndarray)

    def stream(self) -> int:
        return int(self.module.cuda.get_current_stream(self.gpu).ptr)


class PyTorch(NumPy):
    def __init__(self, torch: Any, device: Any) -> None:
        self.module, self.device = torch, device
        self.gpu = device.index if device.type == "cuda" else -1

    def adopt(self, values: Any) -> Any:
        if not isinstance(values, self.module.Tensor):
            return self.module.from_dlpack(values)
        if values.requires_grad:
            raise TypeError("a tensor requires a gradient; pass tensor.detach()")
        return values.resolve_conj().resolve_neg()

    def convert(self, values: Any, dtype: str) -> Any:
        return values.to(getattr(self.module, dtype))

    def export(self, values: Any) -> Any:
        return self.module.to_dlpack(values) if values.is_cuda else values.numpy()

    def empty(self, shape: list[int], dtype: str) -> Any:
        return self.module.empty(
            shape, dtype=getattr(self.module, dtype), device=self.device
        )

    def writable(self, values: Any) -> bool:
        return isinstance(values, self.module.Tensor) and not (
            values.requires_grad or values.is_conj() or values.is_neg()
        )

    def stream(self) -> int:
        if self.gpu < 0:
            return 0
        return int(self.module.cuda.current_stream(self.device).cuda_stream)


NUMPY = NumPy()


@cache
def finder_for(kind: type) -> Callable[[Any], NumPy]:
    """Small calls on a GPU take as long as their Python, so little is left for each."""
    if (cupy := sys.modules.get("cupy")) and issubclass(kind, cupy.ndarray):
        on_gpu = cache(partial(CuPy, cupy))
        return lambda values: on_gpu(values.device.id)
    if (torch := sys.modules.get("torch")) and issubclass(kind, torch.Tensor):
        on_device = cache(partial(PyTorch, torch))
        return lambda values: on_device(values.device)
    return lambda _: NUMPY


def library_of(values: Any) -> NumPy:
    kind: type = type(values)
    return finder_for(kind)(values)


class Call:
    """One call's options and arrays. The first on a GPU, or else the first, leads."""

    def __init__(self, out: Any, device: str, max_memory: int, *operands: Any) -> None:
        for each in (*operands, out):
            self.leader = library_of(each)
            if self.leader.gpu >= 0:
                break
        else:
            self.leader = library_of(operands[0])
        if not isinstance(device, str):
            raise TypeError(f"device is {device!r}; it must be a string such as 'cuda:0'")
        follows = device in ("auto", "cuda") and self.leader.gpu >= 0
        self.device = f"cuda:{self.leader.gpu}" if follows else device
        self.out, self.max_memory = out, whole("max_memory", max_memory)
        self.stream = self.leader.stream()
        self.in_use: list[Any] = []

    def handler_of(self, values: Any) -> NumPy:
        """The leader takes over what is on a GPU, which puts it in its stream's order."""
        library = library_of(values)
        return self.leader if library.gpu >= 0 else library

    def take(self, values: Any, single: bool = False) -> Any:
        library = self.handler_of(values)
        values = library.adopt(values)
        dtype = working_type(values.dtype)
        if single and name_of(values.dtype) in SINGLE:
            warnings.warn(
                f"the {dtype} signal is rounded to {SINGLE[dtype]}", stacklevel=3
            )
        values = library.convert(values, SINGLE.get(dtype, dtype) if single else dtype)
        return self.export(library, values)

    def export(self, library: NumPy, values: Any) -> Any:
        self.in_use.append(library.export(values))
        return self.in_use[-1]

    def take_optional(self, values: Any) -> Any:
        return None if values is None else self.take(values)

    def place_result(self, engine_type: str, shape: list[int]) -> Any:
        """The engine calls this once it knows what the result will be."""
        dtype = DTYPES[engine_type]
        if self.out is None:
            self.out = self.leader.empty(shape, dtype)
            return self.export(self.leader, self.out)
        if not library_of(self.out).writable(self.out):
            raise ValueError(
                f"out is a {type(self.out).__name__}; it must be a writable array"
            )
        if name_of(self.out.dtype) != dtype:
            raise ValueError(f"the dtype of out is {self.out.dtype}; it must be {dtype}")
        library = self.handler_of(self.out)
        return self.export(library, library.adopt(self.out))
