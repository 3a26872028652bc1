"""Photos with outlines, as HTML for notebooks."""

import base64
from collections.abc import Sequence
from html import escape
from itertools import cycle

COLOURS = ["#ff4d6d", "#ffc933", "#2ec4b6", "#7b8cff", "#c77dff", "#8ac926"]

Outlined = Sequence[
    tuple[str, Sequence[tuple[float, float]]]
]  # Names, with corners in fractions of the photo.


FIGURE = """<figure style="display:inline-block;vertical-align:top;margin:4px;width:{width}px">
<div style="position:relative"><img src="data:image/jpeg;base64,{jpeg}" alt="" style="display:block;width:100%">
<svg viewBox="0 0 1 1" preserveAspectRatio="none" style="position:absolute;inset:0;width:100%;height:100%"
fill="transparent" stroke-width="2">{shapes}</svg></div>
<figcaption style="font-size:small;overflow-wrap:anywhere">{caption}</figcaption></figure>"""
SHAPE = '<polygon points="{}" stroke="{}" vector-effect="non-scaling-stroke"><title>{}</title></polygon>'


def figure(jpeg: bytes, outlined: Outlined, caption: str, large: bool = False) -> str:
    shapes = "".join(
        SHAPE.format(" ".join(f"{x},{y}" for x, y in corners), colour, escape(name))
        for (name, corners), colour in zip(outlined, cycle(COLOURS))
    )
    shown = escape(caption.encode(errors="backslashreplace").decode())
    return FIGURE.format(
        width=384 if large else 200, jpeg=base64.b64encode(jpeg).decode(), shapes=shapes, caption=shown
    )
