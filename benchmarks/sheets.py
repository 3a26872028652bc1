"""Draw sheets of what names find among COCO's test photos. Someone has to look at them.

Each row is a name, with all but the matched objects dimmed. The sheets called "names" have the first ten hits for 50
names drawn at random. The others have up to ten of the photos that each kept word labels.
"""

import io
import random
import re
from pathlib import Path

from everyday import coco
from harness import parser
from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageEnhance, ImageFont
from queries import NOUNS

from cbir.cataloguing import relabel
from cbir.progress import quietly
from cbir.storage.state import save_state

NAMES, WORDS, UNMENTIONED = 50, 20, 100
TOP, ROWS, SIDE, TITLE = 10, 10, 130, 18


def tile(photos, hit):
    picture = Image.open(io.BytesIO(photos.thumbnail(hit.id)))
    shown = ImageEnhance.Brightness(picture).enhance(0.5)
    x0, y0, x1, y1 = (
        round(edge * side) for edge, side in zip(hit.why.matches[0].box, picture.size * 2, strict=True)
    )
    shown.paste(picture.crop((x0, y0, x1, y1)), (x0, y0))
    x, y, reach = (x0 + x1) / 2, (y0 + y1) / 2, 0.55 * max(x1 - x0, y1 - y0, 60)
    return shown.crop((x - reach, y - reach, x + reach, y + reach)).resize((SIDE, SIDE))


def draw(photos, title, rows):
    for first in range(0, len(rows), ROWS):
        sheet = Image.new("RGB", (TOP * SIDE, ROWS * (SIDE + TITLE)), "white")
        for line, (name, hits) in enumerate(rows[first : first + ROWS]):
            ImageDraw.Draw(sheet).text((2, line * (SIDE + TITLE)), name, "black", ImageFont.load_default(15))
            for column, hit in enumerate(hit for hit in hits if hit.why.matches[0].box):
                sheet.paste(tile(photos, hit), (column * SIDE, line * (SIDE + TITLE) + TITLE))
        sheet.save(options.sheets / f"{title} {first // ROWS}.png")


def draw_kept(photos):
    """The nouns that the library lacks and the photos' captions use most; and random ones that they never use."""
    captions, library = (options.data / "coco/test/captions.json").read_text().lower(), photos.state.library
    uses = {noun: len(re.findall(rf"\b{noun}s?\b", captions)) for noun in NOUNS if not library.members(noun)}
    groups = {
        "mentioned": sorted(uses, key=uses.get, reverse=True)[:WORDS],
        "unmentioned": random.Random(0).sample([noun for noun in uses if not uses[noun]], UNMENTIONED),
    }
    try:
        for title, nouns in groups.items():
            photos.patterns.keep(*nouns)
            found = (
                (noun, photos.search(sketch=[{"label": noun}], filters={"present": noun})) for noun in nouns
            )
            draw(photos, title, [(f"{noun}: {len(hits)}", hits[:TOP]) for noun, hits in found if hits])
    finally:
        with photos.database.transaction() as session:
            save_state(session, photos.state.recipe, replace(library, last_id=photos.state.library.last_id))
        relabel(photos.database, photos.states, quietly)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("sheets", type=Path, help="a folder to write them to")
    options = arguments.parse_args()
    with coco(options, with_words=False) as photos:
        names = random.Random(0).sample(
            sorted(pattern.name for pattern in photos.state.library.patterns), NAMES
        )
        draw(photos, "names", [(name, photos.search(sketch=[{"label": name}], top=TOP)) for name in names])
    with coco(options, with_words=True) as photos:
        draw_kept(photos)
