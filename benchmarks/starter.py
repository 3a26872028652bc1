"""Draw sheets of the regions first returned for 30 starter names, among photos that nothing was fitted on.

Someone has to look at them: each row is a name, with everything but the matched regions dimmed.
"""

import io
import random
import sys
from pathlib import Path

import numpy as np
from harness import collection, linked, parser
from PIL import Image, ImageDraw, ImageFont

from cbir.arrays import resize_map

sys.path.append(str(Path(__file__).parent.parent / "scripts"))
from public_photos import all_photos, is_fitted_on

NAMES, TOP, ROWS, SIDE, TITLE = 30, 10, 6, 110, 18


def tile(photos, hit):
    picture = Image.open(io.BytesIO(photos.thumbnail(hit.id)))
    inside = np.isin(photos.describe(hit.id).region_map, hit.why.matches[0].regions)
    mask = Image.fromarray(resize_map(inside, picture.size[::-1]) > 0)
    x0, y0, x1, y1 = mask.getbbox() or (0, 0, *picture.size)
    shown = Image.composite(picture, picture.point(lambda value: 20 + 0.4 * value), mask)
    x, y, reach = (x0 + x1) / 2, (y0 + y1) / 2, 0.55 * max(x1 - x0, y1 - y0, 40)
    return shown.crop((x - reach, y - reach, x + reach, y + reach)).resize((SIDE, SIDE))


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("sheets", type=Path, help="a folder to write them to")
    options = arguments.parse_args()
    held_out = [path for path in all_photos(options.data) if not is_fitted_on(path)]
    with (
        linked(options, "held out", held_out) as files,
        collection(options, "held out", ["ingest", files]) as photos,
    ):
        names = random.Random(0).sample(
            sorted(pattern.name for pattern in photos.state.library.patterns), NAMES
        )
        for first in range(0, NAMES, ROWS):
            sheet = Image.new("RGB", (TOP * SIDE, ROWS * (SIDE + TITLE)), "white")
            for line, name in enumerate(names[first : first + ROWS]):
                ImageDraw.Draw(sheet).text(
                    (2, line * (SIDE + TITLE)), name, "black", ImageFont.load_default(15)
                )
                for column, hit in enumerate(photos.search(sketch=[{"label": name}], top=TOP)):
                    sheet.paste(tile(photos, hit), (column * SIDE, line * (SIDE + TITLE) + TITLE))
            sheet.save(options.sheets / f"{first // ROWS}.jpg", quality=90)
