"""Pairwise costs, and the one-to-one assignment of a photo's objects to a sketch's at the least total cost."""

import math
from typing import Any

import numpy as np

from ..arrays import Array
from ..compiled import compiled

DIRECTIONS = ("above", "below", "right of", "left of", "beside", "inside", "surrounds")
CONTACTS = ("on", "bearing", "in front of", "behind", "touching")  # Boxes tell these less surely.
RELATIONS = DIRECTIONS + CONTACTS
CONVERSE = [1, 0, 3, 2, 4, 6, 5, 8, 7, 10, 9, 11]  # Of each of RELATIONS.
REACH = 30.0  # In 255ths of the photo's side: boxes this far apart don't touch at all.
DEPTH = 20.0  # Likewise: a thing that stands this much lower than another is wholly in front of it.
# What is asked of two query objects. The weights are the costs of wholly failing.
PAIR = np.dtype(
    [
        ("exclusive", "?"),  # Whether they must have no atom in common.
        ("halved", "f4"),  # For being one thing, cut in two...
        ("firmly", "f4"),  # ...as they are with this share of outline in common.
        ("plainly", "f4"),
        ("stated", "f4", (len(RELATIONS),)),  # For each of RELATIONS, of the first to the second.
        ("drawn", "f4"),  # For lying otherwise than in these...
        ("directions", "f4", (4,)),  # ...which their boxes have.
    ]
)
ASPECT = 4 / 3  # Of the frame that directions are measured in.
# The variance of an object's points, in squared sides of its box, that mimics Millet's angles.
SPREAD = 0.015
ENCLOSED = 0.75  # A boat that has water along this much of its outline is wholly inside it.
OPTIONS = 8  # The cheapest objects of a photo that are tried for each query object.
MOST_STEPS = 4000  # For one photo. Only sketches of many objects that contend for the same ones take more.

Row = Any  # One record of facts.


@compiled
def directions(one: Row, other: Row) -> tuple[float, float, float, float]:
    """Above, below, right of and left of: the mean of cos² over pairs of points, from centroids and boxes."""
    dx = ASPECT * (np.float64(one.centre_x) - other.centre_x)
    dy = np.float64(other.centre_y) - one.centre_y
    across = (
        SPREAD * ASPECT**2 * (float(one.right - one.left) ** 2 + float(other.right - other.left) ** 2) + 0.1
    )
    down = SPREAD * (float(one.bottom - one.top) ** 2 + float(other.bottom - other.top) ** 2) + 0.1
    whole = 2 * (dx * dx + dy * dy + across + down)
    up, right = dy * math.sqrt(dy * dy + 2 * down) / whole, dx * math.sqrt(dx * dx + 2 * across) / whole
    upright, level = (dy * dy + down) / whole, (dx * dx + across) / whole
    return upright + up, upright - up, level + right, level - right


@compiled
def drawn_degree(one: Row, other: Row, pair: Row) -> float:
    """The intersection of two angle histograms."""
    found, shared = directions(one, other), 0.0
    for way in range(4):
        shared += min(found[way], pair.directions[way])
    return min(shared, 1.0)


@compiled
def stated_degree(one: Row, other: Row, relation: int, plainly: float) -> float:
    if relation >= len(DIRECTIONS):
        is_converse = relation in (8, 10)
        first, second = (other, one) if is_converse else (one, other)
        return _contact_degree(first, second, relation - is_converse, plainly)
    if relation >= 5:
        return _inside(one, other) if relation == 5 else _inside(other, one)
    found = directions(one, other)
    if relation == 4:
        return min(max(abs(found[2] - found[3]) / plainly - 0.3, 0.0), 1.0)
    return min(max((found[relation] - found[relation ^ 1]) / plainly, 0.0), 1.0)


@compiled
def _contact_degree(one: Row, other: Row, relation: int, plainly: float) -> float:
    """For on, in front of, and touching."""
    across = float(max(one.left, other.left)) - min(one.right, other.right)
    down = float(max(one.top, other.top)) - min(one.bottom, other.bottom)
    if relation == 9:  # What stands nearer reaches lower in the photo, or hides a part of the other.
        lower = min(max((float(one.bottom) - other.bottom) / DEPTH + 0.5, 0.0), 1.0)
        return max(lower, _within(one, other)) * min(max(1 - across / (3 * REACH), 0.0), 1.0)
    touching = min(max(1 - max(across, down) / REACH, 0.0), 1.0)
    if relation == 7:
        found = directions(one, other)
        return touching * min(max(_within(one, other), 2 * (found[0] - found[1]) / plainly), 1.0)
    return touching


@compiled
def _inside(one: Row, other: Row) -> float:
    """It lies within the other's box, and where both are made of regions, borders it on most sides."""
    within = _within(one, other)
    if one.detection or other.detection or one.atoms & other.atoms == one.atoms:
        return 1.0 * within
    return min(_bordering(one, other) / ENCLOSED, 1.0) * within


@compiled
def _within(one: Row, other: Row) -> float:
    """The share of one's box that lies in the other's."""
    across = float(min(one.right, other.right)) - max(one.left, other.left)
    down = float(min(one.bottom, other.bottom)) - max(one.top, other.top)
    return float(max(across, 0.0) * max(down, 0.0) / max((one.right - one.left) * (one.bottom - one.top), 1))


@compiled
def _bordering(one: Row, other: Row) -> float:
    """The share of one's neighbours that belong to the other. Each side of the frame that it reaches is one more."""
    shared, every, left = (
        0,
        (one.left == 0) + (one.top == 0) + (one.right == 255) + (one.bottom == 255),
        one.neighbours,
    )
    while left:
        lowest = left & (~left + np.uint8(1))
        shared, every, left = shared + (lowest & other.atoms > 0), every + 1, left ^ lowest
    return shared / max(every, 1)


@compiled
def _pair_cost(facts: Array, first: int, second: int, pair: Row) -> float:
    """For two rows, of which −1 is a missing object. That fails every relation."""
    if first < 0 or second < 0:
        return float(pair.drawn + pair.stated.sum())
    one, other, cost = facts[first], facts[second], 0.0
    if one.detection or other.detection:  # Things may overlap, as a rider and a horse do.
        if one.detection == other.detection:
            return np.inf
        cost += pair.halved * max(2 * max(_within(one, other), _within(other, one)) - 1, 0) ** 2 / 2
    elif pair.exclusive and one.atoms & other.atoms:
        return np.inf
    elif pair.halved:
        cost += pair.halved * min(max(_bordering(one, other), _bordering(other, one)) / pair.firmly, 1) ** 2
    if pair.drawn:
        cost += pair.drawn * (1 - drawn_degree(one, other, pair))
    for relation in range(len(pair.stated)):
        if pair.stated[relation]:
            cost += pair.stated[relation] * (1 - stated_degree(one, other, relation, pair.plainly))
    return cost


@compiled
def _cheapest(costs: Array, start: int, stop: int, missing: float, rows: Array, sorted_costs: Array) -> int:
    """Fill in the cheapest rows of a span in order, then −1 for a missing object. Returns how many there are."""
    count = 0
    for row in range(start, stop):
        place, count = count, min(count + 1, OPTIONS)
        while place and sorted_costs[place - 1] > costs[row]:
            rows[place], sorted_costs[place] = rows[place - 1], sorted_costs[place - 1]
            place -= 1
        rows[place], sorted_costs[place] = row, costs[row]
    rows[count], sorted_costs[count] = -1, missing
    return count + 1


@compiled
def assign(facts: Array, costs: Array, starts: Array, missing: Array, pairs: Array, totals: Array) -> Array:
    """Branch and bound. Adds each photo's least cost to `totals`, and returns (photos, query objects) of rows.

    Photo p's rows for query object q are `starts[q, p]` up to `starts[q, p + 1]`. `pairs[i, j]` holds for i < j.
    """
    count = len(missing)
    chosen, taken = np.full((len(totals), count), -1), np.zeros(count, np.int64)
    rows, unary = np.zeros((count, OPTIONS + 1), np.int64), np.zeros((count, OPTIONS + 1), np.float32)
    options, tried = np.zeros(count, np.int64), np.zeros(count, np.int64)
    so_far, least_left = np.zeros(count + 1, np.float32), np.zeros(count + 1, np.float32)
    for photo in range(len(totals) if count else 0):
        for q in range(count - 1, -1, -1):
            options[q] = _cheapest(
                costs, starts[q, photo], starts[q, photo + 1], missing[q], rows[q], unary[q]
            )
            least_left[q] = least_left[q + 1] + unary[q, 0]
        best, q, steps, tried[0], so_far[0] = np.inf, 0, 0, 0, totals[photo]
        while q >= 0 and steps < MOST_STEPS:
            if tried[q] == options[q] or so_far[q] + unary[q, tried[q]] + least_left[q + 1] >= best:
                q -= 1
                continue
            taken[q], cost = rows[q, tried[q]], so_far[q] + unary[q, tried[q]]
            tried[q], steps = tried[q] + 1, steps + 1
            for earlier in range(q):
                cost += np.float32(_pair_cost(facts, taken[earlier], taken[q], pairs[earlier, q]))
            if cost + least_left[q + 1] >= best:
                continue
            if q + 1 == count:
                best, chosen[photo] = cost, taken
            else:
                q += 1
                so_far[q], tried[q] = cost, 0
        totals[photo] = best
    return chosen
