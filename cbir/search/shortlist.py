"""Pick the few hundred photos that are worth scoring."""

from typing import Any

from pgvector import HalfVector

from ..analysis.regions import sign_codes
from ..arrays import Array
from ..storage.session import Session
from .layout import sketch_layout
from .plan import Plan


class Shortlists:
    def __init__(self, session: Session, plan: Plan) -> None:
        self._session, self._plan = session, plan

    def nearest(self, direction: Array, count: int, filters: dict[str, Any]) -> list[int]:
        return self._session.column(
            "shortlist_by_signature", vector=HalfVector(direction), count=count, **filters
        )

    def best(self, count: int, filters: dict[str, Any]) -> tuple[set[int], bool]:
        """The photos, and whether they are all that pass the filters."""
        lists, plan, column = [], self._plan, self._session.column
        if plan.likeness and len(plan.likeness.positives):
            lists.append(self.nearest(plan.likeness.direction, count, filters))
        for sketch in plan.sketches:
            lists.append(column("shortlist_by_layout", layout=sketch_layout(sketch), count=count, **filters))
            for one in sketch.objects * (not sketch.is_mirrored):
                look = one.word.appearance[0] if one.word else one.appearance
                if look is not None and one.need != "forbidden":
                    code = sign_codes(look).tobytes().hex()
                    lists.append(column("shortlist_by_region", code=code, count=count, **filters))
        if plan.text and plan.text.wanted is not None:
            lists.append(
                column("shortlist_by_meaning", vector=HalfVector(plan.text.direction), count=count, **filters)
            )
        return {photo for found in lists for photo in found}, len(lists[0]) < count
