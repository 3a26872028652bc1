"""Tell a fault of cbir or its machine from a fault of a file."""

import io
from functools import cache

from ..errors import Unreadable


class Fault(Unreadable):
    """A file wasn't analysed, and nothing shows that it is damaged."""

    @classmethod
    def of(cls, error: Exception) -> Fault:
        return cls(f"cbir itself failed on it, and the file may be sound ({type(error).__name__}: {error})")


@cache
def control_picture() -> bytes:
    """A JPEG that is known to be sound. A task that fails on this too would fail on any photo."""
    from PIL import Image

    ramp = Image.linear_gradient("L")
    Image.merge("RGB", [ramp, ramp.rotate(90), Image.radial_gradient("L")]).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()
