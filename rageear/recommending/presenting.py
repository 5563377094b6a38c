"""Turn the rows of ``recommend.rq`` into recommendations."""

from functools import cached_property

from rageear.catalogue.model import catalogue_of
from rageear.chunking import Passage, read_cues
from rageear.links import video_link
from rageear.rdf.vocabulary import RG, node_named
from rageear.recommending import quotes
from rageear.recommending.answer import Equivalent, Evidence, Recommendation
from rageear.recommending.why import Why
from rageear.retrieval import excerpts
from rageear.retrieval.search import Search
from rageear.snapshot import Snapshot
from rageear.store.dataset import Row

_LEAD = 2
"""A link opens up to so many seconds before the estimated time of its words."""


class Presenter:
    def __init__(self, snapshot: Snapshot, search: Search) -> None:
        self._dataset = snapshot.dataset
        self._courses = catalogue_of(snapshot).courses
        self._search = search
        self._stems = quotes.stems(search.question.text)

    def recommendation(self, row: Row, passages: int) -> Recommendation:
        rank, node, _, score, good, global_evidence, ranked_evidence, coverage, unsupported, *_ = (
            row
        )
        chunks = (self._search.evidence(str(node), n + 1) for n in range(passages))
        course, equivalents = self._courses[node], self._search.equivalents(str(node))
        return Recommendation(
            course=course,
            rank=int(rank.value),
            score=float(score.value),
            good_match=good.value == "true",
            why=self._why(self._search.index.course_numbers[str(node)]),
            equivalents=[Equivalent(self._courses[node_named(name)]) for name in equivalents],
            global_evidence=float(global_evidence.value),
            ranked_evidence=float(ranked_evidence.value),
            lesson_coverage=float(coverage.value),
            to_check=list(course.conditions),
            from_description=unsupported.value == "true",
            evidence=list(map(self._evidence, filter(None, chunks))),
        )

    @cached_property
    def _why(self) -> Why:
        return Why(self._search.matches)

    def _evidence(self, name: str) -> Evidence:
        chunk, dataset = node_named(name), self._dataset
        row, similarity = self._search.picked[name]
        excerpt = self._search.index.excerpt(row) or next(
            excerpts.from_graph(dataset, dataset.subjects(RG.hasChunk, chunk)[0], [chunk])
        )
        if withheld := dataset.withholds(chunk):
            excerpt = excerpt._replace(text="", video=None, cues="")
        elif dataset.withholds_video(chunk):
            excerpt = excerpt._replace(video=None)
        offset, quote = quotes.quote(excerpt.text, self._stems)
        cues = read_cues(excerpt.cues) if offset else ()
        said = Passage(excerpt.text, excerpt.start, excerpt.end, cues).time_at(offset, _LEAD)
        return Evidence(
            text=excerpt.text,
            start=excerpt.start,
            end=excerpt.end,
            url=video_link(excerpt.video, excerpt.start),
            similarity=similarity,
            lesson=excerpt.lesson,
            lesson_iri=excerpt.lesson_iri,
            iri=chunk.value,
            quote=quote,
            quote_start=said and round(said, 3),
            quote_url=video_link(excerpt.video, said),
            withheld=withheld,
        )
