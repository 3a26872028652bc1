"""What routes need of the running application."""

from flask import current_app

from cbir.collection import Collection

PHOTO = "/photos/<int(max=9223372036854775807):photo_id>"


def collection() -> Collection:
    photos: Collection = current_app.extensions["photos"]
    return photos
