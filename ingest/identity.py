"""Give a file with new content the id and the corrections of the photo that it is an edit of.

A photo is known by the hash of its file. An edit is recognised in two ways: the picture at a path agrees with
the one that was there, or a picture has the very pixels of a photo whose file has gone.
"""

import hashlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from cbir.recognition.labelled_set import read_mask, write_mask
from cbir.storage.photos import NewPhoto
from cbir.storage.session import Session
from cbir.teaching.saved_searches import Example, follow_object, revise_examples

if TYPE_CHECKING:
    from cbir.analysis.alignment import Alignment


def follow_edits(session: Session, photos: Sequence[NewPhoto], contents: Mapping[int, bytes]) -> None:
    """Call it before the photos are stored. `contents` gives the hash of each location that was read."""
    new = {photo.hash: photo for photo in photos}
    for digest in session.column("known_hashes", hashes=list(new)):
        del new[digest]
    edited = [location for location, digest in contents.items() if digest in new]
    previous = {contents[row[0]]: row[1:] for row in session.rows("previous_photos", locations=edited)}
    # Corrections are copied before they move.
    for digest, (photo_id, thumbnail, is_held) in sorted(previous.items(), key=lambda pair: not pair[1][2]):
        from cbir.analysis.alignment import align  # It takes long to import, and edits are rare.

        if moved := align(thumbnail, new[digest].analysis.thumbnail):
            _inherit(session, photo_id, new.pop(digest), moved, is_held)
    by_pixels = {hashlib.sha256(photo.analysis.thumbnail).digest(): photo for photo in new.values()}
    for pixels, photo_id in session.rows("former_photos", pixels=list(by_pixels)):
        _inherit(session, photo_id, by_pixels[pixels], None, is_held=False)


def _inherit(
    session: Session, photo_id: int, photo: NewPhoto, moved: Alignment | None, is_held: bool
) -> None:
    """If another file still holds the old content, that keeps the id, and the edit gets a copy of the corrections."""
    for annotation, mask in session.rows("marks_to_carry", id=photo_id):
        if moved:
            mask = write_mask(moved.carry(read_mask(mask) > 0))
        picture = photo.analysis.thumbnail if moved and moved.reframes else None
        session.run("carry_mark", id=annotation, hash=photo.hash, mask=mask, picture=picture, copy=is_held)
    if is_held:
        return

    def revise(example: Example) -> None:
        if str(example.get("photo")) == str(photo_id) and (old := session.value("region_map", id=photo_id)):
            follow_object(example, read_mask(old), photo.analysis.region_map, moved)

    revise_examples(session, revise)
    session.run("replace_content", id=photo_id, hash=photo.hash)
