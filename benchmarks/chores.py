"""Each feature through the command, HTTP and Python, at two sizes, to show what grows faster than its job."""

import statistics
import tempfile
from functools import partial
from pathlib import Path

from harness import heading, machine, parser, row, run, serving, timed
from synthetic import large

PART = {"photo": 1, "regions": [0]}
SQL = "SELECT label, count(*) FROM objects GROUP BY label"
# As a query, and as the command's arguments.
SEARCHES = {
    "A phrase": ({"relations": "a dog on the left, no people"}, ["a dog on the left, no people"]),
    "A phrase with a person's name": ({"relations": "Anna on a beach"}, ["Anna on a beach"]),
    "A stored example": ({"photo": 3}, ["--photo", 3]),
    "A date and a label": (
        {"filters": {"taken": 2010, "present": "bus"}},
        ["--taken", 2010, "--present", "bus"],
    ),
    "A person and stars": (
        {"filters": {"person": "Bo", "rating": "4.."}},
        ["--person", "Bo", "--rating", "4.."],
    ),
    "Near a place": ({"filters": {"near": "45,45,20"}}, ["--near", "45,45,20"]),
    "Every photo with a dog": ({"filters": {"present": "dog"}, "all": True}, ["--present", "dog", "--all"]),
}


def median(work, *arguments):
    return statistics.median(timed(work, *arguments) for _ in range(3))


def features(photos, command, call):
    """Each one's three interfaces."""
    found = {
        name: (
            partial(command, "search", *words),
            partial(call, "search", query),
            partial(photos.search, **query),
        )
        for name, (query, words) in SEARCHES.items()
    }
    return found | {
        "Describing a photo": (
            partial(command, "describe", "--photo", 3),
            partial(call, "photos/3"),
            lambda: photos.describe(3).objects,
        ),
        "Status": (partial(command, "status"), partial(call, "status"), photos.status),
        "Label counts": (partial(command, "patterns", "list"), partial(call, "patterns"), photos.labels),
        "The timeline": (None, partial(call, "timeline", {}), None),
        "Keywords, people and cameras": (None, partial(call, "metadata"), None),
        "Counting all objects in SQL": (partial(command, "sql", SQL), None, partial(photos.sql, SQL)),
    }


def long_jobs(photos, command, scratch):
    """Each is run once, in this order."""
    patterns = photos.patterns
    return {
        "Correcting a label": partial(patterns.correct, PART, "sky"),
        "Teaching a pattern of regions": partial(patterns.teach, "it", [PART]),
        "Renaming it": partial(patterns.rename, "it", "that"),
        "Deleting it": partial(patterns.delete, "that"),
        "Deleting a thing's pattern": partial(patterns.delete, "zebra"),
        "Undoing that": patterns.undo,
        "Suggested groups": patterns.suggestions,
        "Near-duplicates": photos.duplicates,
        "`cbir export` of a twentieth, as COCO": partial(
            command, "export", scratch / "all.json", "--taken", 2010
        ),
        "`cbir export` of all, as Parquet": partial(command, "export", scratch / "all.parquet"),
        "`cbir backup`": partial(command, "backup", scratch / "backup"),
    }


def measure(size):
    with large(options, size) as photos, tempfile.TemporaryDirectory() as scratch:
        command = partial(run, photos.home)
        alone = {
            name: works[0] and median(works[0]) for name, works in features(photos, command, print).items()
        }
        heading(f"{size:,} photos, ms", "Command", "With a server", "HTTP", "Python")
        with serving(photos.home, "--no-daemon") as (_, call):
            for name, works in features(photos, command, call).items():
                seconds = [alone[name], *(work and median(work) for work in works)]
                row(name, *(f"{1000 * one:,.0f}" if one else "" for one in seconds))
        return {name: timed(job) for name, job in long_jobs(photos, command, Path(scratch)).items()}


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    options = arguments.parse_args()
    print(machine())
    columns = [measure(size) for size in options.sizes]
    heading("Seconds", *(f"{size:,} photos" for size in options.sizes))
    for name in columns[0]:
        row(name, *(f"{column[name]:.3g}" for column in columns))
