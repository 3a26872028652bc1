"""The index beside what libraries offer: pgvector's HNSW, its binary_quantize, faiss, and NumPy for Numba.

It needs `pip install faiss-cpu`. Each method's recall@20 is against its own exact ranking of every photo.
"""

import faiss
import numpy as np
from harness import heading, machine, parser, row, timed
from pgvector import Vector
from queries import queries
from recall import BATCH, TOP, exact_costs, recall
from synthetic import large

from cbir.analysis.descriptor import SIZE
from cbir.arrays import cheapest
from cbir.index.cache import Snapshot
from cbir.query.parsing import parse_query
from cbir.query.request import Balance
from cbir.scoring import unary, weights
from cbir.scoring.examples import balanced
from cbir.search.plan import Planner
from cbir.storage.vectors import load_vectors

RECALL, EFFORTS = 0.95, (20, 30, 40, 60, 80, 120, 160, 240, 320, 480, 640, 1000)
BITS = f"binary_quantize(vector)::bit({SIZE})"
BUILD = {
    "peer_hnsw": "CREATE INDEX peer_hnsw ON public.peer USING hnsw (vector halfvec_ip_ops)",
    "peer_bits": f"CREATE INDEX peer_bits ON public.peer USING hnsw (({BITS}) bit_hamming_ops)",
}
QUERY = "(SELECT vector FROM public.peer WHERE photo_id = %(photo)s)"
CANDIDATES = {
    "pgvector's HNSW": "public.peer",
    "HNSW on `binary_quantize`, re-ranked": f"""(
        SELECT * FROM public.peer ORDER BY {BITS} <~> binary_quantize({QUERY}) LIMIT %(effort)s) AS candidates""",
}
ROWS = """
SELECT id, width, height, taken, size, ARRAY(SELECT path FROM location WHERE photo_id = photo.id), distance
FROM (SELECT photo_id, vector <#> {query} AS distance FROM {candidates} ORDER BY distance LIMIT 20) AS best
JOIN photo ON id = photo_id ORDER BY distance
"""


def build(photos):
    """A copy of the descriptors, weighted as a default search weighs them, with both of pgvector's indexes."""
    with photos.database.transaction() as session:
        run = session.connection.execute
        run("SET LOCAL maintenance_work_mem = '3GB'")
        if not run("SELECT to_regclass('public.peer')").fetchone()[0]:
            run(f"CREATE TABLE public.peer (photo_id bigint PRIMARY KEY, vector halfvec({SIZE}))")
            run(
                "INSERT INTO public.peer SELECT photo_id, vector::vector * %s FROM descriptor",
                [Vector(SCALE)],
            )
        for name, statement in BUILD.items():
            if not run("SELECT to_regclass(%s)", [f"public.{name}"]).fetchone()[0]:
                row(f"Seconds to build {name}", timed(run, statement))


def exact_neighbours(session, vectors, size):
    """The products of the queries with every photo, and every descriptor's binary code."""
    products, codes = np.full((len(vectors), size + 1), -np.inf, np.float32), [np.zeros((1, SIZE // 8), "u1")]
    centre = load_vectors(session, "descriptor", range(1, BATCH)).mean(axis=0)
    for start in range(1, size + 1, BATCH):
        batch = load_vectors(session, "descriptor", ids := np.arange(start, min(start + BATCH, size + 1)))
        products[:, ids] = vectors * SCALE**2 @ batch.T
        codes.append(np.packbits(batch > centre, axis=1))
    return products, np.concatenate(codes), np.packbits(vectors > centre, axis=1)


def share_found(found, products):
    """Of each query's best 20."""
    twentieth = np.partition(products, -TOP, axis=1)[:, -TOP] - 1e-3  # Half precision.
    return np.mean(
        [
            min((p[ids] >= least).sum(), TOP) / TOP
            for ids, p, least in zip(found, products, twentieth, strict=True)
        ]
    )


def report(methods, count):
    """The methods take each query in turn, three times over. Each is a function of the query's number, and a note."""
    times = [[timed(work, n) for work, _ in methods.values()] for _ in range(3) for n in range(count)]
    for (name, (_, note)), column in zip(methods.items(), np.transpose(times), strict=True):
        row(name, "{:.1f} ({:.1f})".format(*1000 * np.percentile(column, [50, 95])), note)


def whole_searches(photos, ids, products):
    def fetch(candidates, effort, number):
        with photos.database.transaction() as session:
            session.connection.execute(f"SET LOCAL hnsw.ef_search = {effort}")
            statement = ROWS.format(query=QUERY, candidates=candidates)
            return [
                one[0]
                for one in session.connection.execute(statement, {"photo": ids[number], "effort": effort})
            ]

    bodies = [{"photo": photo} for photo in ids]
    costs = exact_costs(photos, bodies, products.shape[1] - 1)
    ours = np.mean([recall(photos, *pair) for pair in zip(bodies, costs, strict=True)])
    methods = {"`photos.search(photo=...)`": (lambda n: photos.search(photo=ids[n]), f"{ours:.3f}")}
    for name, candidates in CANDIDATES.items():
        for effort in EFFORTS:
            found = share_found([fetch(candidates, effort, n) for n in range(len(ids))], products)
            if found >= RECALL:
                break
        methods[f"{name}, `ef_search` {effort}"] = (
            lambda n, c=candidates, e=effort: fetch(c, e, n),
            f"{found:.3f}",
        )
    report(methods, len(ids))


def scans(index, vectors, products, codes, query_codes):
    flat = faiss.IndexBinaryFlat(SIZE)
    flat.add(codes)
    methods = {
        "Candidates by cbir's scan": lambda n: cheapest(
            index.products("descriptor", -vectors[n] * SCALE**2, np.inf), weights.NEIGHBOURS
        ),
        "By faiss's `IndexBinaryFlat`": lambda n: flat.search(query_codes[n : n + 1], weights.NEIGHBOURS)[1][
            0
        ],
    }
    found = {
        name: share_found(list(map(work, range(len(vectors)))), products) for name, work in methods.items()
    }
    report({name: (work, f"{found[name]:.3f}") for name, work in methods.items()}, len(vectors))


def looked_up_by_numpy(cost, postings):
    """The table look-ups of `unary._look_up` for a label with a box, without its last two loops."""
    names = "size", "cut", "scattered", "odds", "necessity", "consistency"
    total = sum(table.take(postings[name]) for table, name in zip(cost._bytes, names, strict=True))
    errors = sum(
        cost._tables[axis].take(postings[start].astype(np.uint16) >> 2 << 6 | postings[end] >> 2)
        for axis, start, end in ((unary.ACROSS, "left", "right"), (unary.DOWN, "top", "bottom"))
    )
    return total + cost._tables[unary.BY_ERROR].take((errors * unary.PER_ERROR).astype(int), mode="clip")


def posting_lists(photos, index):
    bodies, state = queries(photos, options.data)["sketch"], photos.state
    costs = [Planner(index, state, parse_query(body)).terms()[0][1]._scorers[0].unary[0] for body in bodies]

    def scan(work):
        return lambda n: [work(costs[n], block.of(costs[n].sought.key)) for block in index.labelled.values()]

    methods = {"One label's postings by Numba": unary.UnaryCost.bound, "By NumPy": looked_up_by_numpy}
    report({name: (scan(work), "") for name, work in methods.items()}, len(costs))


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("size", type=int)
    options, SCALE = arguments.parse_args(), balanced(Balance())
    print(machine())
    heading(f"{options.size:,} photos", "Median ms (95th percentile)", "Recall@20")
    with large(options, options.size) as photos:
        build(photos)
        photos.words.disable()
        try:
            ids = (1 + np.random.default_rng(0).choice(options.size, 50, replace=False)).tolist()
            with photos.database.transaction(snapshot=True) as session:
                vectors = load_vectors(session, "descriptor", ids)
                products, *codes = exact_neighbours(session, vectors, options.size)
                whole_searches(photos, ids, products)
                scans(
                    index := Snapshot(photos.index, session, photos.state.recipe), vectors, products, *codes
                )
                posting_lists(photos, index)
        finally:
            photos.words.enable()
