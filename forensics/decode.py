"""Bytes to the pixels that a browser shows: upright, sRGB, transparency over white."""

import io
import re
import struct
import warnings
from contextlib import suppress

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from .errors import ImageError
from .rules import load_rules

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "ICO", "TIFF", "HEIF")
LIMITS = load_rules("limits")
# Formats that are recognised only to be named in the refusal.
UNREAD_FORMATS = {
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "SVG": rb"(\xef\xbb\xbf)?(\s|<!--.*?-->|<\?[^>]*>|<!DOCTYPE svg[^>\[]*(\[.*?\]\s*)?>)*+<svg",
    "PSD": rb"8BPS",
    "PDF": rb"%PDF-",
}
DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, IndexError, TypeError, struct.error)

pillow_heif.register_heif_opener()
# Pillow refuses twice this from the header, of an icon's inner image too, and only warns below that.
Image.MAX_IMAGE_PIXELS = int(LIMITS["max_megapixels"] * 1e6) // 2
warnings.filterwarnings("ignore", module="PIL")  # nor are its remarks on odd metadata the user's concern


def refusal(kind: str, format: str = "") -> ImageError:
    """In the same words as the extension's."""
    return ImageError(LIMITS["messages"][kind].format(format=format, **LIMITS))


def decode(data: bytes, shrink_to: int | None = None) -> Image.Image:
    """Decode to RGB. With `shrink_to`, a JPEG may come out smaller, but no side falls below that."""
    if not data:
        raise refusal("empty")
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
        if shrink_to:
            image.draft(None, (shrink_to, shrink_to))
        if image.info.get("default_image"):  # an animated PNG's cover, which browsers skip
            image.seek(1)
        if image.format != "WEBP":  # browsers ignore its EXIF rotation
            ImageOps.exif_transpose(image, in_place=True)
        return _as_shown(image)
    except Image.DecompressionBombError as error:
        raise refusal("megapixels") from error
    except UnidentifiedImageError as error:
        raise _unidentified(data[:65_536]) from error
    except DAMAGE as error:
        raise refusal("damaged") from error


def to_rgba(image: Image.Image) -> NDArray[np.uint8]:
    """The height × width × 4 array that graphs take, laid out like a canvas's pixels."""
    return np.frombuffer(image.tobytes("raw", "RGBX"), np.uint8).reshape(image.height, image.width, 4)


def _unidentified(head: bytes) -> ImageError:
    for name, pattern in UNREAD_FORMATS.items():
        if re.match(pattern, head, re.DOTALL):
            return refusal("format", name)
    signatures = (Image.OPEN[name][1] for name in FORMATS)
    return refusal("damaged" if any(fits and fits(head[:16]) for fits in signatures) else "not_an_image")


def _as_shown(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    gamma = None if profile or "srgb" in image.info else image.info.get("gamma")
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    if image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGBA" if alpha else "RGB").convert("RGB")
    if profile:
        with suppress(ImageCms.PyCMSError):  # browsers, too, ignore a profile that they cannot use
            srgb = ImageCms.createProfile("sRGB")
            # The intent matters for profiles made of tables, as on photos shared from an iPhone. These match Chrome.
            intent = ImageCms.Intent.PERCEPTUAL if image.mode == "CMYK" else ImageCms.Intent.RELATIVE_COLORIMETRIC
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, intent, "RGB") or image
    if image.mode != "RGB":
        image = image.convert("RGB")
    if gamma and abs(gamma * 2.2 - 1) > 0.05:  # a PNG's usual gamma stands for sRGB
        image = image.point(_srgb_levels(gamma) * 3)
    return Image.composite(image, Image.new("RGB", image.size, "white"), alpha) if alpha else image


def _srgb_levels(gamma: float) -> list[int]:
    light = np.linspace(0, 1, 256) ** (1 / gamma)
    encoded = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return [round(255 * level) for level in encoded]
