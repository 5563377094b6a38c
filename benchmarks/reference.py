"""The reference stack: what a user would otherwise build.

sentence-transformers in float32 with its defaults, an exact FAISS inner-product index, and the
formula in plain Python. ``python -m benchmarks.reference FOLDER QUESTION`` answers once, cold.
"""

import json
import pickle
import sys
from collections import defaultdict
from pathlib import Path

import faiss
import numpy as np
from sentence_transformers import SentenceTransformer

from rageear.ranking.words import smoothing


class Reference:
    """``catalogue`` has the model, its prefixes, each chunk, and each course's lesson count."""

    def __init__(self, catalogue, vectors=None):
        self.catalogue = catalogue
        self.model = SentenceTransformer(catalogue["model"], local_files_only=True)
        if vectors is None:
            texts = [catalogue["passage_prefix"] + text for *_, text in catalogue["chunks"]]
            vectors = self.model.encode(texts, normalize_embeddings=True)
        self.index = faiss.IndexFlatIP(vectors.shape[1])
        self.index.add(vectors)

    @classmethod
    def load(cls, folder):
        catalogue = pickle.loads((folder / "chunks.pickle").read_bytes())
        return cls(catalogue, np.load(folder / "vectors.npy", mmap_mode="r"))

    def recommend(self, question, top=5):
        text = self.catalogue["question_prefix"] + question
        similarities, rows = self.index.search(
            self.model.encode([text], normalize_embeddings=True), 200
        )
        hits = [
            (max(s, 0), row)
            for s, row in zip(similarities[0].tolist(), rows[0].tolist(), strict=True)
            if row >= 0
        ]
        t = smoothing(question)
        weights = [1 / (t + rank) for rank in range(1, len(hits) + 1)]
        evidence, ranked = defaultdict(float), defaultdict(float)
        covered, passages = defaultdict(dict), defaultdict(list)
        for (similarity, row), weight in zip(hits, weights, strict=True):
            code, lesson, text = self.catalogue["chunks"][row]
            evidence[code] += similarity
            ranked[code] += weight
            covered[code].setdefault(lesson, weight)
            passages[code].append(text)
        total = sum(evidence.values()) * sum(weights)
        scores = {
            code: evidence[code]
            * ranked[code]
            / total
            * sum(covered[code].values())
            / self.catalogue["lessons"][code]
            for code in evidence
        }
        best = sorted(scores, key=scores.get, reverse=True)[:top]
        return [
            {"code": code, "score": scores[code], "evidence": passages[code][:3]} for code in best
        ]


def web_app(folder):
    from flask import Flask, request

    app, reference = Flask(__name__), Reference.load(folder)
    app.get("/recommend", endpoint="recommend")(
        lambda: {"recommendations": reference.recommend(request.args["q"])}
    )
    app.get("/health", endpoint="health")(dict)
    return app


if __name__ == "__main__":
    print(json.dumps(Reference.load(Path(sys.argv[1])).recommend(sys.argv[2])))
