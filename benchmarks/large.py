"""What the pages ask for, through HTTP, in a collection of 100,000 photos.

The collection is Corel's 1,000 analysed photos, each stored 100 times under other paths and dates.
That shows time, and says nothing of quality.
"""

import json
import os
import re
import statistics
import subprocess
import time
import urllib.request

from harness import CBIR, collection, heading, machine, parser, row

COPY = """
CREATE TEMP TABLE twin AS SELECT id, id + 1000 * n AS new, n FROM photo, generate_series(1, 99) AS n;
INSERT INTO photo (id, hash, size, width, height, taken) OVERRIDING SYSTEM VALUE
    SELECT new, sha256(hash || int4send(n)), size, width, height, '2000-01-01'::date + (random() * 9000)::int
    FROM twin JOIN photo USING (id);
INSERT INTO location (source_id, path, size, modified, changed, state, photo_id)
    SELECT source_id, path || n::text::bytea, size, modified, changed, state, new
    FROM twin JOIN location ON photo_id = twin.id;
INSERT INTO analysis SELECT new, geometry, appearance, region_map FROM twin JOIN analysis ON photo_id = id;
INSERT INTO signature SELECT new, vector FROM twin JOIN signature ON photo_id = id;
INSERT INTO labelling SELECT new, version, patterns, layout, labels FROM twin JOIN labelling ON photo_id = id;
INSERT INTO region SELECT new, code FROM twin JOIN region ON photo_id = id;
ANALYZE
"""
SKETCH = [{"label": "sky", "box": [0, 0, 1, 0.4]}, {"label": "water", "box": [0, 0.4, 1, 1]}]
REQUESTS = {
    "The gallery's first 200 photos": ("search", {"top": 200}),
    "Its last 200": ("search", {"top": 200, "offset": 99_800}),
    "With a filter on dates and a label": (
        "search",
        {"top": 200, "filters": {"taken": "2010", "present": "sky"}},
    ),
    "Status": ("status", None),
    "The palette's counts": ("patterns", None),
    "By example": ("search", {"photo": 1}),
    "By object": ("search", {"photo": 1, "box": [0.2, 0.2, 0.8, 0.8]}),
    "By sketch": ("search", {"sketch": SKETCH}),
    "By relations": ("search", {"relations": "sky above water"}),
}

if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    with collection(options, "large", ["ingest", options.data / "corel1k"]) as photos:
        if photos.status().photos == 1000:
            with photos.database.transaction() as session:
                session.connection.execute(COPY)
        environment = os.environ | {"CBIR_HOME": str(photos.home), "CBIR_TOKEN": "token"}
        command = [*CBIR, "serve", "--no-browser", "--no-daemon", "--port", "0"]
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = re.search(r"http://[^?]+", server.stdout.readline())[0]
                print(machine())
                heading("Request", "Median ms of 5")
                for name, (path, body) in REQUESTS.items():
                    headers, times = {"Authorization": "Bearer token"}, []
                    request = urllib.request.Request(
                        f"{address}api/{path}", body and json.dumps(body).encode(), headers
                    )
                    for _ in range(5):
                        start = time.perf_counter()
                        urllib.request.urlopen(request).read()
                        times.append(time.perf_counter() - start)
                    row(name, round(1000 * statistics.median(times)))
            finally:
                server.terminate()
