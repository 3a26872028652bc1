"""Pair a sketch's objects with each photo's, one to one, and score the pairing."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from ..arrays import Array
from ..recognition.candidates import hesitation
from . import costs
from .hits import Match, RelationDegree, Why
from .links import Choices, Link, border_share, link_degrees
from .objects import Objects, Scene
from .pairing import Pair, barring, best_pairing, cheapest_options, of_options
from .wanted import Degrees, Wanted, find_objects, region_degrees

OPTIONAL = 0.3  # An optional object's weight, beside a required one's.
STATED, DRAWN, DRAWN_ALONE = 6.0, 0.5, 5.0  # For a relation that fails; the last where places don't count.
HALVED, FIRMLY = 5.0, 0.3  # For two objects of one kind that share this much outline: one, cut in two.
SHAPE = 4.0  # For an object that shares nothing with a drawn outline.
TEMPERATURE = 5.0  # A mean cost of this much scores 1/e.


@dataclass(frozen=True)
class Sketch:
    objects: list[Wanted]
    links: list[Link]
    exactness: float
    certainty: float
    is_mirrored: bool = False

    @property
    def needs_appearance(self) -> bool:
        return any(one.needs_appearance for one in self.objects)

    @property
    def needs_tints(self) -> bool:
        return any(one.needs_tints for one in self.objects)

    @property
    def needs_labels(self) -> bool:
        return self.left_out > 0 or self.needs_tints or any(one.family or one.word for one in self.objects)

    def mirrored(self) -> "Sketch":
        objects, links = [one.mirrored() for one in self.objects], [link.mirrored() for link in self.links]
        return dataclasses.replace(self, objects=objects, links=links, is_mirrored=True)

    def is_part(self, wanted: Wanted) -> bool:
        """Whether another object accounts for its regions, as a building does for a window's."""
        return any(wanted.is_narrower(other) and other.need != "forbidden" for other in self.objects)

    def link_weight(self, link: Link) -> float:
        """What it costs when this relation wholly fails."""
        others = max(1, sum(one.need != "forbidden" for one in self.objects) - 1)
        drawn = (DRAWN + DRAWN_ALONE * max(0, 1 - 2 * self.exactness)) * 2 / others
        need = min(weight_of(self.objects[number]) for number in (link.subject, link.object))
        return need * (STATED if link.drawn is None else drawn)

    @cached_property
    def left_out(self) -> float:
        """The cost of a large object that isn't drawn. The more of the frame is drawn on, the odder that is."""
        fields = [one.field for one in self.objects if one.box is not None and one.need != "forbidden"]
        return costs.LEFT_OUT * min(1, 2 * self.exactness) * float(np.any(fields, axis=0).mean()) ** 2


def weight_of(wanted: Wanted) -> float:
    return OPTIONAL if wanted.need == "optional" else 1.0


@dataclass(frozen=True)
class Options(Choices):
    """The last option of each photo is "missing", as are any that it has no object for."""

    cost: Array
    bits: Array
    rows: Array  # Into the following, or −1.
    degrees: Degrees
    place: Array | None


class Matching:
    """The best pairing for each photo of a scene. It keeps what explains that, and not the far larger scene."""

    def __init__(self, scene: Scene, sketch: Sketch) -> None:
        self._sketch, self._boxes = sketch, scene.regions.boxes.copy()
        self._salience = scene.salience * sketch.left_out if sketch.left_out else np.zeros_like(scene.area)
        numbered = list(enumerate(sketch.objects))
        self._options = {n: self._best_options(scene, one) for n, one in numbered if one.need != "forbidden"}
        self._degrees = [
            link_degrees(scene, link, self._options[link.subject], self._options[link.object])
            for link in sketch.links
        ]
        option_costs = {number: options.cost for number, options in self._options.items()}
        total, self._chosen = best_pairing(self._salience.sum(axis=1), option_costs, self._pair_costs(scene))
        self.scores = np.ones(len(scene))
        if self._options:
            weight = sum(weight_of(sketch.objects[number]) for number in self._options)
            is_needed = any(one.need == "required" for one in sketch.objects)
            photos = np.arange(len(scene))
            is_any = np.any(
                [one.rows[photos, self._chosen[n]] >= 0 for n, one in self._options.items()], axis=0
            )
            self.scores = np.exp(-total.clip(min=0) / max(weight, 1) / TEMPERATURE) * (
                is_any | (not is_needed)
            )
        self._barred = {n: self._presence(scene, one) for n, one in numbered if one.need == "forbidden"}
        for presence, _ in self._barred.values():
            self.scores = self.scores * (1 - presence.max(axis=1))

    def why(self, photo: int) -> Why:
        relations = [
            RelationDegree(
                link.subject,
                link.relation,
                link.object,
                round(
                    float(
                        degrees[photo, self._chosen[link.subject][photo], self._chosen[link.object][photo]]
                    ),
                    3,
                ),
            )
            for link, degrees in zip(self._sketch.links, self._degrees, strict=True)
        ]
        matches = [self._match(number, photo) for number in range(len(self._sketch.objects))]
        return Why(matches, relations, self._sketch.is_mirrored)

    def _best_options(self, scene: Scene, wanted: Wanted) -> Options:
        objects, degrees = find_objects(scene, wanted)
        cost = costs.identity_cost(objects, degrees, self._sketch.certainty)
        place = None if wanted.box is None else self._place_cost(scene, objects, wanted, wanted.box)
        exact = 0 if place is None else 2 * self._sketch.exactness
        cost += max(0, 1 - exact) * costs.faintness_cost(objects.area) + (
            0 if place is None else exact * place
        )
        cost = weight_of(wanted) * costs.capped(cost)
        if not self._sketch.is_part(wanted):
            cost -= ((objects.shares > 0) * self._salience[objects.photo]).sum(axis=1)

        rows = cheapest_options(objects.photo, cost, len(scene))
        shares, box, bits = (
            of_options(values, rows) for values in (objects.shares, objects.box, objects.bits)
        )
        costed = of_options(cost, rows, weight_of(wanted) * costs.MISSING)
        return Options(shares, box, costed, bits, rows, degrees, place)

    def _place_cost(self, scene: Scene, objects: Objects, wanted: Wanted, box: Array) -> Array:
        cost = costs.place_cost(objects.box, box)
        drawn = float(wanted.field.mean())
        cost += costs.hollowness_cost(objects.area, drawn)
        if wanted.outline is not None:
            shared = np.minimum(objects.mean(wanted.covers(scene.regions.boxes)) * objects.area, drawn)
            cost += SHAPE * (1 - shared / (objects.area + drawn - shared)) ** 2
        return cost

    def _pair_costs(self, scene: Scene) -> list[Pair]:
        sketch, options = self._sketch, self._options
        pairs = [
            (link.subject, link.object, sketch.link_weight(link) * (1 - degrees))
            for link, degrees in zip(sketch.links, self._degrees, strict=True)
        ]
        for first, second in combinations(options, 2):
            one, other = options[first], options[second]
            if not sketch.objects[first].may_share(sketch.objects[second]):
                pairs.append((first, second, barring((one.bits[:, :, None] & other.bits[:, None]) > 0)))
            if sketch.objects[first].is_twin(sketch.objects[second]):
                shared = np.maximum(
                    border_share(scene, one, other),
                    border_share(scene, other, one).swapaxes(1, 2),
                )
                pairs.append((first, second, HALVED * np.minimum(shared / FIRMLY, 1) ** 2))
        return pairs

    def _presence(self, scene: Scene, wanted: Wanted) -> tuple[Array, Degrees]:
        """How far each region is the forbidden thing, in the forbidden place."""
        degrees, likely = region_degrees(scene, wanted)
        present = costs.presence(degrees, likely, scene.area, self._sketch.certainty)
        return present * wanted.reaches(scene.regions.boxes), degrees

    def _match(self, number: int, photo: int) -> Match:
        wanted, place = self._sketch.objects[number], None
        if wanted.need == "forbidden":
            presence, degrees = self._barred[number]
            region = int(presence[photo].argmax())
            at: tuple[int, ...] = (photo, region)
            regions, box = [region] if presence[at] > 0.05 else [], self._boxes[at]
        else:
            options, option = self._options[number], self._chosen[number][photo]
            at, degrees = (options.rows[photo, option],), options.degrees
            regions, box = np.flatnonzero(options.shares[photo, option]).tolist(), options.box[photo, option]
            if regions and options.place is not None:
                place = round(float(np.exp(-options.place[at] / TEMPERATURE)), 3)
        if not regions:
            return Match(number, wanted.name, wanted.need, word=bool(wanted.word))
        p, n, consistency = (
            round(float(v[at]), 3) for v in (degrees.possibility, degrees.necessity, degrees.consistency)
        )
        corners = [round(edge, 3) for edge in box.tolist()]
        return Match(
            number,
            wanted.name,
            wanted.need,
            regions,
            corners,
            round(1 - p, 3),
            p,
            n,
            round(hesitation(p, n), 3),
            consistency,
            place,
            bool(wanted.word),
        )
