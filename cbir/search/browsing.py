"""A query with nothing to rank by: every photo that passes the filters scores 1, and they come by date."""

from msgspec.structs import asdict

from ..query.answer import Hit, Page, Why
from ..query.filters import filter_values
from ..query.paths import as_found_in
from ..query.request import Query
from ..storage.photos import load_photos
from ..storage.session import Session
from ..storage.state import State


def browse(session: Session, state: State, query: Query) -> Page:
    as_of = session.value("id_space") if query.as_of is None else query.as_of
    filters = filter_values(query.filters, state.library)
    name = "oldest_photos" if query.sort == "oldest" else "newest_photos"
    top = 2**62 if query.all else query.top
    ids = session.column(name, offset=query.offset, count=top + 1, as_of=as_of, **filters)
    photos = as_found_in(load_photos(session, ids[:top]), query.filters.folder)
    return Page([Hit(**asdict(photo), score=1.0, why=Why()) for photo in photos], as_of, len(ids) > top, None)
