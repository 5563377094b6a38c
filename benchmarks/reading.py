"""Start-up, recommendations and plain SPARQL, through the command and Python."""

import tempfile
from functools import partial

from pyoxigraph import Literal

from benchmarks import tenfold
from benchmarks.measure import command, each, rageear_command, report
from rageear.retrieval.search import DEFAULT_METHOD, METHODS

IN_ONE_QUERY = """
SELECT ?title ?score WHERE {{
  ?course a rg:Course ; rdfs:label ?title .
  BIND(rgf:score({}, ?course) AS ?score)
  FILTER(?score > 0)
}} ORDER BY DESC(?score) LIMIT 5"""

PLAIN_QUERIES = {
    "lessons of each course": """
        SELECT ?code (COUNT(?lesson) AS ?lessons)
        WHERE { ?course rg:code ?code ; rg:hasLesson ?lesson } GROUP BY ?code""",
    "2,000 chunks with their lessons": """
        SELECT ?title ?text WHERE {
          ?lesson rdfs:label ?title ; rg:hasChunk ?chunk . ?chunk rg:text ?text } LIMIT 2000""",
    "count all chunks": "SELECT (COUNT(*) AS ?chunks) WHERE { ?lesson rg:hasChunk ?chunk }",
}


def in_one_query(question):
    return IN_ONE_QUERY.format(Literal(question))


def startup(subject):
    question = subject.questions[0]
    report("`--help`", "command", command("-m", "rageear", "--help", repeat=5))
    report("`status`", "command", rageear_command(subject.path, "status", repeat=5))
    plain = PLAIN_QUERIES["lessons of each course"]
    report("plain SPARQL, cold", "command", rageear_command(subject.path, "query", plain, repeat=3))
    ours = rageear_command(subject.path, "recommend", question, repeat=3)
    theirs = command("-m", "benchmarks.reference", subject.reference_folder, question, repeat=2)
    report("recommend, cold", "command", ours, "reference", theirs)


def recommend(subject):
    from benchmarks.reference import Reference

    options = {f"`{method}`": {"method": method} for method in METHODS}
    for name, filters in _scopes(subject).items():
        for method in ("ragear", DEFAULT_METHOD):
            options[f"`{method}`, {name}"] = {"method": method, **filters}
    # Each opens the store anew, or it would find its passages in Oxigraph's cache.
    calls = {name: partial(subject.open().recommend, **given) for name, given in options.items()}
    query = subject.open().query
    calls["the short SPARQL form"] = lambda question: query(in_one_query(question))
    for call in calls.values():
        subject.warm_up(call)
    calls["reference"] = Reference.load(subject.reference_folder).recommend
    costs = each(calls, subject.questions)
    reference = costs.pop("reference")
    for name, cost in costs.items():
        report(f"recommend, {name}", "Python", cost, "reference", reference)


def _scopes(subject):
    """Filters that leave the shares of the courses nearest to these; and a student, if any."""
    catalogue, total = subject.university.catalogue(), subject.university.status().counts["courses"]
    found = {
        name: catalogue.facet(f).courses for name, f in catalogue.fields.items() if f.is_filter
    }
    credits = found.pop("credits")
    options = [
        (count / total, {name: value})
        for name, counts in found.items()
        for value, count in sorted(counts.items())
    ]
    for most in credits:
        options.append(
            (sum(n for c, n in credits.items() if c <= most) / total, {"max_credits": most})
        )
    scopes = {}
    for wanted in (0.02, 0.1, 0.25, 0.5, 0.8, 0.95):
        share, filters = min(options, key=lambda option: abs(option[0] - wanted))
        scopes[f"{share:.0%} of courses in scope"] = filters
    if student := subject.first("[] rg:studentId ?x"):
        scopes["for a student who has just asked"] = {"student": student.value}
    return scopes


def sparql(subject):
    for name, query in PLAIN_QUERIES.items():
        cost = each({name: lambda _, query=query: subject.university.query(query)}, range(8))[name]
        report(f"SPARQL: {name}", "Python", cost)


def students(subject):
    """What ``student`` adds to a recommendation, before and after a hundred times as many enrol."""
    if subject.name != "tenfold":
        return
    asked = [(f"S{n}", question) for n, question in enumerate(subject.questions)]

    def ask(university, item, *, personal=True, **options):
        student, question = ("S0", item) if isinstance(item, str) else item
        return university.recommend(question, student=student if personal else None, **options)

    calls = {
        "anyone": partial(ask, subject.open(), personal=False),
        "in their plan": partial(ask, subject.open()),
        "outside their plan too": partial(ask, subject.open(), outside_plan=True),
    }
    for enrolled in (tenfold.FEW_STUDENTS, 20_000):
        if enrolled > tenfold.FEW_STUDENTS:
            with tempfile.TemporaryDirectory() as folder:
                tenfold.write_students(folder, range(tenfold.FEW_STUDENTS, enrolled))
                cost = rageear_command(subject.path, "import", folder)
            report("import 19,800 students with 198,000 results", "command", cost)
        for call in calls.values():
            subject.warm_up(call)
        costs = each(calls, asked)
        anyone = costs.pop("anyone")
        for name, cost in costs.items():
            report(
                f"recommend for one of {enrolled:,} students, {name}",
                "Python",
                cost,
                "no student",
                anyone,
            )
