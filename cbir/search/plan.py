"""Resolve a query into terms."""

import hashlib
from functools import cache, partial
from itertools import islice

import numpy as np

from ..analysis.descriptor import SIZE
from ..arrays import Array
from ..errors import BadInput
from ..index.cache import Snapshot
from ..query.request import Example, Filters, Query
from ..query.tokens import tokens
from ..query.understanding import Understanding
from ..scoring import text, weights
from ..scoring.sketch import Sketch
from ..seeing import analysis_of, see
from ..storage.photos import no_photo
from ..storage.state import State
from ..storage.vectors import load_vectors
from .candidates import Candidates
from .contrast_term import ContrastTerm
from .example_term import ExampleTerm, joined
from .fulltext_term import FulltextTerm
from .lexicon import Lexicon
from .ranking import estimates, ranked
from .sketch_term import SketchTerm
from .sketching import Sketcher, arrangements
from .terms import Terms, even_cost
from .text_term import TextTerm
from .tracing import trace

Source = bytes | int  # An image, or the id of a photo.


class Planner:
    def __init__(self, index: Snapshot, state: State, query: Query) -> None:
        self._index, self._session, self._state, self._query = index, index.session, state, query
        self._lexicon = lexicon = Lexicon(index, state)
        self._analysis = cache(partial(analysis_of, index.session, state))
        self._seen = cache(partial(see, index.session, state))
        self._sketcher = Sketcher(state.library, lexicon, lambda example: self._seen(self._source(example)))
        lenders = [one.like.photo for one in query.sketch if one.like and one.like.photo is not None]
        self._gone = {
            photo for photo in lenders if not load_vectors(index.session, "descriptor", [photo]).any()
        }
        reading = Understanding(
            query, state.library, lexicon.has_texts, lexicon.has_words, self._gone, lexicon.is_named
        )
        self.understood, self.ignored = reading.understood, reading.ignored

    def terms(self) -> Terms:
        understood, index = self.understood, self._index
        positives, negatives = self._examples()
        avoided = self._lexicon.text_embeddings(understood.avoid)
        terms: Terms = []
        if sketches := self._sketches(
            is_alone=not (understood.text or len(positives) or understood.fulltext)
        ):
            terms.append((weights.BESIDE_TEXT if understood.text else 1, SketchTerm(index, sketches)))
        if understood.text:
            cost = text.fitting(self._lexicon.text_embeddings([understood.text])[0], avoided)
            terms.append(
                (
                    1,
                    TextTerm(
                        index,
                        cost,
                        is_shown=True,
                        is_alone=not (terms or len(positives) or understood.fulltext),
                    ),
                )
            )
        if len(positives):
            terms += self._like(positives, negatives, is_alone=not (terms or len(avoided)))
        if len(avoided) and not understood.text:
            terms.append((1, TextTerm(index, text.avoiding(avoided))))
        if understood.fulltext:
            terms.append((1, self._fulltext(terms)))
        if not terms:
            raise self._nothing_to_seek()
        if len(negatives) and not len(positives):
            terms.append((1, ContrastTerm(index, negatives, self._best(terms))))
        return terms

    def _fulltext(self, others: Terms) -> FulltextTerm:
        """Its words earn as much of the query's even cost as they are of the things that the query names."""
        understood, library = self.understood, self._state.library
        words = [word for word in understood.fulltext if not word.startswith("-")]
        said = [
            token.text for token in tokens(understood.text or "", library) if token.tag in ("name", "word")
        ]
        drawn = [one.label for one in understood.sketch if one.label and one.need != "forbidden"]
        is_one_name = len(words) == 1 and understood.text == words[0]
        named = {library.label(one) if library.members(one) else one for one in [*words, *drawn, *said]}
        share = 1 if is_one_name else min(len(words) / max(len(named), 1), 1)
        credit = weights.FULLTEXT * even_cost(others) * share
        return FulltextTerm(
            self._index, understood.fulltext, credit, is_alone=not any(term.even for _, term in others)
        )

    def _nothing_to_seek(self) -> BadInput:
        if self._gone:
            return no_photo(min(self._gone))
        if self.ignored:
            return self._lexicon.unknown(self.ignored)
        if self._query.relations:
            return BadInput("The phrase names nothing to look for. Write, say: a dog on the left, no people.")
        return BadInput("The query only says what is wrong. Add a phrase, an example or a sketch.")

    def _sketches(self, is_alone: bool) -> list[Sketch]:
        query, sketcher = self._query, self._sketcher
        objects = sketcher.objects(self.understood)
        objects += [sketcher.marked(example) for example in query.all_examples if example.is_object]
        sketch = Sketch(objects, [], query.exactness, query.certainty, is_alone=is_alone)
        return arrangements(sketch, self.understood.relations, query.mirror) if objects else []

    @property
    def _wholes(self) -> list[Example]:
        return [example for example in self._query.all_examples if not example.is_object]

    def _examples(self) -> tuple[Array, Array]:
        """The vectors of the whole examples and the marked photos: the positive ones, and the negative."""
        query = self._query
        wholes = [(self._source(one), one.negative) for one in self._wholes]
        given = wholes + [(photo, photo in query.wrong) for photo in sorted({*query.right, *query.wrong})]
        stored = [source if isinstance(source, int) else 0 for source, _ in given]
        vectors = load_vectors(self._session, "descriptor", stored).copy()
        for row, (source, _) in enumerate(wholes):
            if isinstance(source, bytes):
                vectors[row] = self._analysis(source).descriptor
            elif not vectors[row].any():
                raise no_photo(source)
        is_there = vectors.any(axis=1)  # A marked photo may have gone since.
        if is_there.any() and query.balance.content and self._lexicon.covers_all:
            embeddings = load_vectors(self._session, "image_embedding", stored).copy()
            for row, (source, _) in enumerate(wholes):
                if isinstance(source, bytes):
                    embeddings[row] = self._lexicon.image_embedding(self._analysis(source).thumbnail)
            vectors = joined(vectors, embeddings) if embeddings[is_there].any(axis=1).all() else vectors
        is_negative = np.array([negative for _, negative in given], bool)
        return vectors[is_there & ~is_negative], vectors[is_there & is_negative]

    def _like(self, positives: Array, negatives: Array, is_alone: bool) -> Terms:
        """The term of the examples, and for `layout`, that of the first one's objects in their places."""
        query, sources = self._query, [self._source(one) for one in self._wholes if not one.negative]
        layouts: Terms = []
        if sources and query.balance.layout:
            traced = trace(self._seen(sources[0])[1], self._state.library, None)
            sketch = Sketch(list(map(self._sketcher.drawn, traced)), [], query.exactness, query.certainty)
            if traced:
                term = SketchTerm(self._index, arrangements(sketch, [], query.mirror), is_shown=is_alone)
                layouts.append((query.balance.layout * weights.LAYOUT / len(traced), term))
        alike = ExampleTerm(self._index, positives, negatives, query.balance, is_alone and not layouts)
        if (is_alone or query.copies) and len(sources) == len(self._wholes) == 1:
            alike.look_for_copies(
                positives[0, :SIZE], lambda: self._analysis(sources[0]).thumbnail, query.copies
            )
        return [(weights.EXAMPLE if sources else weights.RIGHT_MARKS, alike), *layouts]

    def _best(self, terms: Terms) -> Array:
        """The ids of the photos that suit the terms best, whatever the filters."""
        candidates = Candidates(self._index, estimates(terms), Filters(), self._state.library)
        found = (photo for tier in islice(ranked(terms, candidates), 1) for _, photo in tier)
        return np.array([photo for photo in found if photo not in self._query.wrong], int)

    def _source(self, example: Example) -> Source:
        """A file that the collection holds needs no second analysis."""
        if example.image is None:
            return example.photo or 0
        hashes = [hashlib.sha256(example.image).digest()]
        return self._session.value("analysed_photos", hashes=hashes) or example.image
