"""Everything else that users wait for, at two sizes, to show what grows faster than its job."""

import statistics
import tempfile
from pathlib import Path

from harness import heading, machine, parser, row, run, serving, timed
from synthetic import large


def median(work, *arguments):
    return statistics.median(timed(work, *arguments) for _ in range(3))


def measure(size):
    with large(options, size) as photos, tempfile.TemporaryDirectory() as scratch:
        home, example = (
            photos.home,
            options.data / "camera" / min(p.name for p in options.data.glob("camera/*.jpg")),
        )
        seconds = {
            "`cbir --help`": median(run, home, "--help"),
            "`cbir status`": median(run, home, "status"),
            "`cbir search --image`, with no server": median(run, home, "search", "--image", example),
            "`cbir search` by relations, with no server": median(run, home, "search", "sky above water"),
        }
        with serving(photos.home, "--no-daemon") as (_, call):
            seconds["From the server's link to its first search"] = timed(
                call, "search", {"photo": 1, "regions": [0]}
            )
            call("search", {"photo": 1})
            for name, request in {
                "The gallery's first 200 photos": ("search", {"top": 200}),
                "Its last 200": ("search", {"top": 200, "offset": size - 200}),
                "With a date and a label": (
                    "search",
                    {"top": 200, "filters": {"taken": "2010", "present": "bus"}},
                ),
                "Status": ("status",),
                "Label counts": ("patterns",),
                "Suggested groups": ("patterns/suggestions",),
                "Near-duplicates": ("duplicates",),
            }.items():
                seconds[name] = median(call, *request)
            part = {"photo": 1, "regions": [0]}
            seconds["Correcting a label"] = timed(call, "patterns/correct", {"part": part, "label": "sky"})
            seconds["Teaching, with relabelling"] = timed(
                call, "patterns/teach", {"name": "it", "examples": [part]}
            )
            seconds["Relabelling alone"] = timed(call, "patterns/delete", {"name": "it"})
        seconds["`cbir backup`"] = timed(run, home, "backup", Path(scratch) / "backup")
    return seconds


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    print(machine())
    small, big = measure(10_000), measure(100_000)
    heading("Seconds", "10,000 photos", "100,000 photos")
    for name in small:
        row(name, f"{small[name]:.3g}", f"{big[name]:.3g}")
