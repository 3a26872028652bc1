"""Relations between a query's objects, and how far pairs of a photo's objects bear them out."""

from dataclasses import dataclass

import numpy as np

from ..analysis.directions import kernels
from ..arrays import Array
from ..recognition.relations import inside
from ..recognition.rules import Relation
from .objects import Scene

DIRECTIONS: tuple[Relation, ...] = ("above", "below", "right of", "left of")
PLAINLY = 0.5  # A sky is plainly above a sea, though half their pairs of points lie side by side.
ASPECT = 4 / 3  # Of the frame that a sketch is taken to be drawn on.


@dataclass(frozen=True)
class Link:
    subject: int
    relation: Relation
    object: int
    drawn: Array | None = None  # For two boxes, their degrees of each of DIRECTIONS.

    def mirrored(self) -> "Link":
        turned: dict[Relation, Relation] = {"left of": "right of", "right of": "left of"}
        drawn = None if self.drawn is None else self.drawn[[0, 1, 3, 2]]
        return Link(self.subject, turned.get(self.relation, self.relation), self.object, drawn)


@dataclass(frozen=True)
class Choices:
    """Each photo's few best objects for one wanted object. Arrays run (photos, options, ...)."""

    shares: Array
    box: Array

    @property
    def members(self) -> Array:
        return (self.shares > 0).astype(np.float32)


def drawn_link(first: int, box: Array, second: int, other: Array) -> Link:
    """The relation that two boxes show."""
    steps = (np.indices((6, 6)).reshape(2, -1).T + 0.5) / 6
    one, two = ((b[1::-1] + steps * (b[:1:-1] - b[1::-1])) * [1, ASPECT] for b in (box, other))
    (above, right), (below, left) = kernels(one, two), kernels(two, one)
    drawn = np.array([above.mean(), below.mean(), right.mean(), left.mean()])
    return Link(first, DIRECTIONS[drawn.argmax()], second, drawn)


def link_degrees(scene: Scene, link: Link, subject: Choices, other: Choices) -> Array:
    """(photos, subject's options, object's options), in [0, 1]."""
    if link.relation == "surrounds":
        return link_degrees(scene, Link(0, "inside", 0), other, subject).swapaxes(1, 2)
    if link.relation == "inside":
        return inside(border_share(scene, subject, other), subject.box[:, :, None], other.box[:, None])
    # The angle histogram is a mean over pairs of points, so a group's is the area-weighted mean of its regions'.
    above, below, right, left = (
        subject.shares @ table @ other.shares.swapaxes(1, 2) for table in scene.directions
    )
    if link.drawn is None:
        return lead_degrees(link.relation, above - below, right - left)
    return np.asarray(
        np.minimum(np.stack([above, below, right, left], axis=-1), link.drawn).sum(axis=-1).clip(0, 1)
    )


def lead_degrees(relation: Relation, up: Array, right: Array) -> Array:
    """From how much more one thing is above than below another, and right than left of it."""
    if relation == "beside":
        return np.asarray((np.abs(right) / PLAINLY - 0.3).clip(0, 1))
    lead = {"above": up, "below": -up, "right of": right, "left of": -right}[relation]
    return np.asarray((lead / PLAINLY).clip(0, 1))


def border_share(scene: Scene, subject: Choices, other: Choices) -> Array:
    """How much of the subject's outline it shares with the other."""
    touched = subject.members @ scene.contact
    outline = (subject.members * (scene.outline[:, None] - touched)).sum(axis=2, keepdims=True)
    share: Array = touched @ other.members.swapaxes(1, 2) / np.maximum(outline, 1)
    return share
