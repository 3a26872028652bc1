"""Convert wide-gamut and HDR pixels to sRGB, from the colour space that a CICP names."""

import numpy as np

from ..arrays import Array
from .cicp import HLG, PQ, Cicp

# The x and y of red, green and blue (ITU-T H.273, table 2). Their white is D65.
BT709 = (0.640, 0.330), (0.300, 0.600), (0.150, 0.060)
BT601 = (0.630, 0.340), (0.310, 0.595), (0.155, 0.070)
BT2020 = (0.708, 0.292), (0.170, 0.797), (0.131, 0.046)
P3 = (0.680, 0.320), (0.265, 0.690), (0.150, 0.060)
PRIMARIES = {
    5: ((0.640, 0.330), (0.290, 0.600), (0.150, 0.060)),
    6: BT601,
    7: BT601,
    9: BT2020,
    11: P3,  # Its own white is a projector's, which a viewer adapts to the screen's.
    12: P3,
    22: ((0.630, 0.340), (0.295, 0.605), (0.155, 0.077)),
}
D65 = 0.3127, 0.3290
GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0, 17: 2.6}  # Table 3. Other SDR curves are shown as sRGB's.
REFERENCE_WHITE = 203  # In cd/m²: white paper in an HDR picture (ITU-R BT.2408).
HLG_PEAK, HLG_GAMMA = 1000, 1.2  # Of the reference display (ITU-R BT.2100).
KNEE = 0.5  # Of reference white. Skin, foliage and grey cards lie below, and keep their brightness.


def is_srgb(cicp: Cicp) -> bool:
    """Numbers that are unspecified or unknown count as sRGB's."""
    return cicp.primaries not in PRIMARIES and cicp.transfer not in GAMMAS and not cicp.is_hdr


def to_srgb(pixels: Array, cicp: Cicp) -> Array:
    """From (height, width, 3) uint8 to the same."""
    light = _linear(np.arange(256) / 255, cicp.transfer).astype(np.float32)[pixels]
    to_xyz = _to_xyz(PRIMARIES.get(cicp.primaries, BT709))
    if cicp.transfer == HLG:  # It encodes the scene's light, which the display gives more contrast.
        luminance = light @ to_xyz[1].astype(np.float32)
        light *= HLG_PEAK / REFERENCE_WHITE * luminance[..., None] ** (HLG_GAMMA - 1)
    light = (light @ np.linalg.solve(_to_xyz(BT709), to_xyz).T.astype(np.float32)).clip(min=0)
    light = _tone_mapped(light) if cicp.is_hdr else light.clip(max=1)
    encoded: Array = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.asarray(255 * encoded + 0.5, np.uint8)


def _linear(signal: Array, transfer: int) -> Array:
    """Light, from a signal in [0, 1]. For PQ, 1 is reference white. The HDR curves are ITU-R BT.2100's."""
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        share: Array = ((root - 0.8359375).clip(min=0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)
        return share * (10_000 / REFERENCE_WHITE)
    if transfer == HLG:
        return np.where(
            signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        )
    if transfer in GAMMAS:
        return signal ** GAMMAS[transfer]
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def _to_xyz(primaries: tuple[tuple[float, float], ...]) -> Array:
    """(3, 3): the matrix from linear RGB to CIE XYZ."""
    columns = np.array([(x / y, 1, (1 - x - y) / y) for x, y in (*primaries, D65)]).T
    matrix: Array = columns[:, :3] * np.linalg.solve(columns[:, :3], columns[:, 3])
    return matrix


def _tone_mapped(light: Array) -> Array:
    """Compress what is above the knee with Reinhard's curve, x / (1 + x). All channels alike, to keep the hue.

    The curve doesn't depend on the picture, so a crop keeps the colours of its original.
    """
    brightest = light.max(axis=2, keepdims=True).clip(min=KNEE)
    excess = (brightest - KNEE) / (1 - KNEE)
    mapped: Array = light * ((KNEE + (1 - KNEE) * excess / (1 + excess)) / brightest)
    return mapped
