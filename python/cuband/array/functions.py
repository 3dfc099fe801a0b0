# SPDX-License-Identifier: GPL-3.0-or-later
"""The functions of cuband.array."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any, Literal, TypedDict

from ..cuband_python import _array
from .libraries import Call, whole

Mode = Literal["full", "same", "valid"]
Norm = Literal["backward", "ortho", "forward"] | None


class Detection(TypedDict):
    """A signal that search() found. Its edges, in Hz, hold 99% of its power."""

    start_sample: int
    length: int
    center_frequency: float
    bandwidth: float
    low_frequency: float
    high_frequency: float
    power_db: float
    snr_db: float


def convolve(
    signal: Any,
    kernel: Any,
    mode: Mode = "full",
    *,
    out: Any = None,
    device: str = "auto",
    max_memory: int = 0,
) -> Any:
    """Convolve two 1-D arrays. The modes are SciPy's."""
    call = Call(out, device, max_memory, signal, kernel)
    _array.convolve(call, call.take(signal), call.take(kernel), str(mode))
    return call.out


def _transform(
    function: Any, call: Call, x: Any, n: int | None, axis: int, norm: Norm
) -> Any:
    points = None if n is None else whole("n", n)
    function(call, call.take(x), points, whole("axis", axis), str(norm or "backward"))
    return call.out


def fft(
    x: Any,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    *,
    out: Any = None,
    device: str = "auto",
    max_memory: int = 0,
) -> Any:
    """Transform along one axis, as numpy.fft.fft does."""
    return _transform(_array.fft, Call(out, device, max_memory, x), x, n, axis, norm)


def ifft(
    x: Any,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    *,
    out: Any = None,
    device: str = "auto",
    max_memory: int = 0,
) -> Any:
    """Transform back along one axis, as numpy.fft.ifft does."""
    return _transform(_array.ifft, Call(out, device, max_memory, x), x, n, axis, norm)


def rfft(
    x: Any,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    *,
    out: Any = None,
    device: str = "auto",
    max_memory: int = 0,
) -> Any:
    """Transform real samples along one axis, as numpy.fft.rfft does."""
    return _transform(_array.rfft, Call(out, device, max_memory, x), x, n, axis, norm)


def irfft(
    x: Any,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    *,
    out: Any = None,
    device: str = "auto",
    max_memory: int = 0,
) -> Any:
    """Transform back to real samples along one axis, as numpy.fft.irfft does."""
    return _transform(_array.irfft, Call(out, device, max_memory, x), x, n, axis, norm)


def channelize(
    signal: Any,
    channels: int,
    taps: Any = None,
    oversample: float = 1,
    select: Sequence[int] = (),
    *,
    out: Any = None,
    device: str = "auto",
    max_memory: int = 0,
) -> Any:
    """Split a signal as cuband.channelizer does, into a column for each channel."""
    call = Call(out, device, max_memory, signal, taps)
    _array.channelize(
        call,
        call.take(signal),
        whole("channels", channels),
        call.take_optional(taps),
        oversample,
        [whole("a channel of select", each) for each in select],
    )
    return call.out


def spectrum(
    signal: Any,
    size: int,
    average: int = 1,
    overlap: int = 0,
    *,
    window: Any = None,
    max_hold: bool = False,
    decibels: bool = True,
    shift: bool = True,
    out: Any = None,
    device: str = "auto",
    max_memory: int = 0,
) -> Any:
    """Return the rows of power that cuband.spectrum gives for a signal."""
    call = Call(out, device, max_memory, signal, window)
    _array.spectrum(
        call,
        call.take(signal),
        whole("size", size),
        whole("average", average),
        whole("overlap", overlap),
        call.take_optional(window),
        max_hold,
        decibels,
        shift,
    )
    return call.out


def matmul(
    a: Any, b: Any, *, out: Any = None, device: str = "auto", max_memory: int = 0
) -> Any:
    """Multiply as numpy.matmul does. `b` has one or two axes."""
    call = Call(out, device, max_memory, a, b)
    _array.matmul(call, call.take(a), call.take(b))
    return call.out


def search(
    signal: Any,
    sample_rate: float,
    center_frequency: float = 0,
    *,
    resolution: float | None = None,
    integration: float | None = None,
    noise_floor: float | None = None,
    join_gap: float | None = None,
    report_interval: float | None = None,
    false_alarm_rate: float = 1e-9,
    min_snr_db: float = -100,
    min_bandwidth: float = 0,
    min_duration: float = 0,
    ignored_ranges: Sequence[tuple[float, float]] = (),
    device: str = "auto",
    max_memory: int = 0,
) -> list[Detection]:
    """List the signals that cuband.wideband_search finds, by their start.

    It works in single precision, and warns if the signal is in double.
    """
    call = Call(None, device, max_memory, signal)
    found: list[Detection]
    found, overloads = _array.search(
        call,
        call.take(signal, single=True),
        sample_rate,
        center_frequency,
        false_alarm_rate,
        min_snr_db,
        min_bandwidth,
        min_duration,
        list(ignored_ranges),
        resolution,
        integration,
        noise_floor,
        join_gap,
        report_interval,
    )
    if overloads:
        warnings.warn("too many signals at once: the weakest are left out", stacklevel=2)
    return found


def clear_cache() -> None:
    """Free the plans and the memory that earlier calls left for later ones."""
    _array.clear_cache()


def cached_bytes() -> int:
    """Return the device memory that clear_cache() would free."""
    return int(_array.cached_bytes())
