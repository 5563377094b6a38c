"""Judge whether a search found a good match, by the thresholds of the index's calibration."""

from __future__ import annotations

from rageear.ranking import weak
from rageear.retrieval.scoring import Ranking


def is_weak_match(ranking: Ranking) -> bool:
    """Whether nothing in scope matches the question well."""
    if not len(ranking.order):
        return True
    hits = ranking.hits
    question, thresholds = hits.question, hits.index.calibration
    if weak.top_mean(hits.similarities) > thresholds.similarity:  # the usual case, and the cheapest
        return False
    if weak.top_mean(question.matches[hits.lessons]) > thresholds.agreement:
        return False
    untranscribed = (ranking.scores > 0) & ~hits.index.transcribed
    return not (
        untranscribed.any() and question.descriptions[untranscribed].max() > thresholds.description
    )
