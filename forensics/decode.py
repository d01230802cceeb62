"""Bytes to the pixels that a browser shows: upright, sRGB, transparency over white."""

import io
from contextlib import suppress

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from .errors import ImageError
from .rules import load_rules

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "ICO", "TIFF", "HEIF")

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # `decode` applies the project's own limit


def decode(data: bytes, shrink_to: int | None = None) -> Image.Image:
    """Decode to RGB. With `shrink_to`, a JPEG may come out smaller, but no side falls below that."""
    if not data:
        raise ImageError("The file is empty.")
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
        limit = load_rules("limits")["max_megapixels"]
        if image.width * image.height > limit * 1e6:
            raise ImageError(f"The image is {image.width} × {image.height}; the limit is {limit} megapixels.")
        if shrink_to:
            image.draft(None, (shrink_to, shrink_to))
        ImageOps.exif_transpose(image, in_place=True)
        return _as_shown(image)
    except UnidentifiedImageError as error:
        raise ImageError("This is not an image in a format that Second Look reads.") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise ImageError(f"The image is damaged or incomplete ({error}).") from error


def to_rgba(image: Image.Image) -> NDArray[np.uint8]:
    """The height × width × 4 array that graphs take, laid out like a canvas's pixels."""
    return np.frombuffer(image.tobytes("raw", "RGBX"), np.uint8).reshape(image.height, image.width, 4)


def _as_shown(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    if image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGBA" if alpha else "RGB").convert("RGB")
    if profile:
        with suppress(ImageCms.PyCMSError):  # browsers, too, ignore a profile that they cannot use
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
    if image.mode != "RGB":
        image = image.convert("RGB")
    return Image.composite(image, Image.new("RGB", image.size, "white"), alpha) if alpha else image
