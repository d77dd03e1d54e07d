"""One mass spectrum: removing its baseline, finding and integrating its peaks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage, signal, stats

from common.errors import InputError

_BASELINE_WIDTHS = 4
_NOISE_STRETCHES = 20


@dataclass(frozen=True)
class Spectrum:
    path: Path
    mz: np.ndarray
    intensity: np.ndarray

    @cached_property
    def points_per_peak(self) -> float:
        """The usual width at half height of the most prominent peaks."""
        smooth = ndimage.uniform_filter1d(self.intensity, 3)
        peaks, found = signal.find_peaks(smooth, prominence=0, wlen=max(len(smooth) // 20, 25))
        if not len(peaks):
            raise InputError(f"{self.path}: has no peaks")
        order = np.argsort(found["prominences"])[::-1][:15]
        top = order[found["prominences"][order] >= 0.05 * found["prominences"].max()]
        bases = tuple(found[key][top] for key in ("prominences", "left_bases", "right_bases"))
        return float(np.median(signal.peak_widths(smooth, peaks[top], prominence_data=bases)[0]))

    @cached_property
    def smoothed(self) -> np.ndarray:
        return ndimage.gaussian_filter1d(self.intensity, self.points_per_peak / 6)

    @cached_property
    def baseline(self) -> np.ndarray:
        """By SNIP, with a window of a few peak widths."""
        from pybaselines.smooth import snip  # Slow to import, and tables do not need it.

        window = min(round(_BASELINE_WIDTHS * self.points_per_peak), (len(self.mz) - 1) // 2)
        under = snip(self.smoothed, max_half_window=window, decreasing=True)[0]
        # SNIP runs along the bottom of the noise, which would add to every area.
        return under + self._by_stretch(self.smoothed - under, np.median)

    def recalibrated(self, slope: float, offset: float) -> Spectrum:
        return Spectrum(self.path, slope * self.mz + offset, self.intensity)

    def find_peaks(self, signal_to_noise: float) -> tuple[np.ndarray, np.ndarray]:
        """The m/z of each peak, and its width at half height."""
        corrected = self.smoothed - self.baseline
        noise = self._by_stretch(
            corrected, lambda part: stats.median_abs_deviation(part, scale="normal")
        )
        least = np.maximum(signal_to_noise * noise, 1e-3 * corrected.max())
        peaks, found = signal.find_peaks(corrected, height=least, prominence=least, width=0)
        left, right = (
            np.interp(found[side], np.arange(len(self.mz)), self.mz)
            for side in ("left_ips", "right_ips")
        )
        return self.mz[peaks], right - left

    def areas(self, masses: np.ndarray, half_widths: np.ndarray) -> np.ndarray:
        """The area above the baseline within each reach of each mass."""
        for mass in masses[(masses < self.mz[0]) | (masses > self.mz[-1])][:1]:
            raise InputError(
                f"{self.path}: covers m/z {self.mz[0]:g} to {self.mz[-1]:g}, without {mass:g}"
            )
        height = self.intensity - self.baseline
        running = np.r_[0, np.cumsum(np.diff(self.mz) * (height[1:] + height[:-1]) / 2)]
        start, end = (np.interp(masses + side * half_widths, self.mz, running) for side in (-1, 1))
        return np.maximum(end - start, 0)

    def _by_stretch(self, values: np.ndarray, statistic: Callable[[np.ndarray], Any]) -> np.ndarray:
        """A statistic that follows the spectrum, since noise falls as m/z rises."""
        count = int(np.clip(len(values) / (40 * self.points_per_peak), 1, _NOISE_STRETCHES))
        middles = [part.mean() for part in np.array_split(self.mz, count)]
        return np.interp(self.mz, middles, list(map(statistic, np.array_split(values, count))))
