"""Random imports from three overlapping sources, against a plain model of the manual's rules."""

import shutil
import tempfile
from collections import defaultdict
from copy import deepcopy
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import rageear

KEYS = {"courses": ["A1", "B1"], "students": ["S1", "S2"], "results": ["S1", "S2"]}
RECORDS = [(kind, key) for kind in KEYS for key in KEYS[kind]]
CELLS = {
    "courses": {
        "title": ["One", "Two"],
        "credits": ["", "1", "2"],
        "retired": ["", "true", "false"],
        "prerequisites": ["", "none", "XX10", "XX20 and 30 credits"],
    },
    "students": {"name": ["", "Ann", "Bo"]},
    "results": {"status": ["passed", "failed", "enrolled"], "grade": ["", "1", "2"]},
}
REQUIRED = {"title", "status"}
KEY_CELLS = {
    "courses": ("code", "{}"),
    "students": ("id", "{}"),
    "results": ("student,course", "{},Z1"),
}
NODES = {"courses": "<course/{}>", "students": "<student/{}>", "results": "<result/{}/Z1>"}
PROPERTIES = {"title": "rdfs:label", "name": "rdfs:label", "prerequisites": "rg:prerequisiteText"}
RULES = {"XX10": ["XX10"], "XX20 and 30 credits": ["30", "XX20"]}


class Model:
    """A record is (kind, key), and a field is (record, column)."""

    def __init__(self):
        self.listers = defaultdict(set)
        self.claims = defaultdict(dict)  # by source, in the order in which they changed
        self.edits = {}

    def records(self):
        return sorted(record for record, sources in self.listers.items() if sources)

    def claimed(self, field):
        return next(reversed(self.claims[field].values()), "")

    def shown(self, field):
        return self.edits.get(field, self.claimed(field))

    def edit(self, field, value):
        self.edits[field] = value
        if value == self.claimed(field):
            del self.edits[field]

    def claim(self, source, field, value):
        if self.claims[field].get(source, "") != value:
            self.claims[field].pop(source, None)
            self.claims[field] |= {source: value} if value else {}
            if field in self.edits:
                self.edit(field, self.edits[field])

    def load(self, source, tables, replace):
        for kind, rows in tables.items():
            for key, row in rows.items():
                self.listers[kind, key].add(source)
                for column in CELLS[kind] if replace else row:
                    self.claim(source, ((kind, key), column), row.get(column, ""))
        for record in self.records() if replace else ():  # results come before their students
            kind, key = record
            if kind in tables and key not in tables[kind] and source in self.listers[record]:
                self.drop(source, record)

    def drop(self, source, record):
        whole = [record, ("results", record[1])] if record[0] == "students" else [record]
        if self.listers[record] != {source}:
            self.listers[record].remove(source)
            for column in CELLS[record[0]]:
                self.claim(source, (record, column), "")
        elif all(self.listers[part] <= {source} for part in whole) and not any(
            value for (part, _), value in self.edits.items() if part in whole
        ):
            self.remove(*whole)

    def remove(self, *records):
        for record in records:
            self.listers.pop(record, None)
            for column in CELLS[record[0]]:
                self.claims.pop((record, column), None)
                self.edits.pop((record, column), None)


def draw_table(data, kind, keys):
    columns = [c for c in CELLS[kind] if c in REQUIRED or data.draw(st.integers(0, 3)) < 3]
    return {
        key: {column: data.draw(st.sampled_from(CELLS[kind][column])) for column in columns}
        for key in keys
        if data.draw(st.integers(0, 2)) < 2
    }


def as_csv(kind, rows):
    header, key_cells = KEY_CELLS[kind]
    columns = next(iter(rows.values()), CELLS[kind])
    lines = [[key_cells.format(key), *row.values()] for key, row in rows.items()]
    return "\n".join(map(",".join, [[header, *columns], *lines]))


class Sources(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.store = rageear.open(self.root / "store")
        self.store.update(
            'INSERT DATA { <course/Z1> a rg:ExternalCourse ; rg:code "Z1" ; rg:credits 1 }'
        )
        self.model, self.last, self.versions = Model(), {}, {1: Model()}

    def teardown(self):
        self.store.close()
        shutil.rmtree(self.root)

    def load(self, source, tables, replace):
        shutil.rmtree(folder := self.root / source, ignore_errors=True)
        folder.mkdir()
        for kind, rows in tables.items():
            (folder / f"{kind}.csv").write_text(as_csv(kind, rows))
        if not (replace or any(tables.values())):
            return  # an import that finds nothing is refused
        self.store.import_files(folder, replace=replace)
        self.model.load(source, tables, replace)
        self.last[source] = tables

    def students(self, tables):
        """Those whose results an import of ``tables`` may list."""
        known = [key for kind, key in self.model.records() if kind == "students"]
        return list(tables.get("students", known))

    @rule(data=st.data(), source=st.sampled_from("abc"), replace=st.booleans())
    def import_tables(self, data, source, replace):
        tables = {}
        for kind in data.draw(st.sampled_from([[*KEYS], ["courses"], ["students"], ["results"]])):
            keys = self.students(tables) if kind == "results" else KEYS[kind]
            tables[kind] = draw_table(data, kind, keys)
        self.load(source, tables, replace)

    @precondition(lambda self: self.last)
    @rule(data=st.data(), replace=st.booleans())
    def import_again(self, data, replace):
        tables = self.last[source := data.draw(st.sampled_from(sorted(self.last)))]
        if set(tables.get("results", ())) <= set(self.students(tables)):
            self.load(source, tables, replace)

    @precondition(lambda self: self.model.records())
    @rule(data=st.data())
    def edit(self, data):
        kind, key = data.draw(st.sampled_from(self.model.records()))
        column = data.draw(st.sampled_from([c for c in CELLS[kind] if c != "prerequisites"]))
        value = data.draw(st.sampled_from(CELLS[kind][column]))
        about = f"{NODES[kind].format(key)} {PROPERTIES.get(column, f'rg:{column}')}"
        term = value if column in {"credits", "grade", "retired"} else f'"{value}"'
        insert = f"INSERT DATA {{ {about} {term} }}" * bool(value)
        self.store.update(f"DELETE WHERE {{ {about} ?old }} ; {insert}")
        self.model.edit(((kind, key), column), value)

    @precondition(lambda self: self.students({}))
    @rule(data=st.data())
    def forget(self, data):
        self.store.forget(student := data.draw(st.sampled_from(self.students({}))))
        self.model.remove(("students", student), ("results", student))

    @precondition(lambda self: len(self.store.history()) > 1)
    @rule(data=st.data())
    def roll_back(self, data):
        number = data.draw(st.sampled_from([v.number for v in self.store.history()[1:]]))
        self.store.rollback(number)
        self.model = deepcopy(self.versions[number])

    @invariant()
    def the_store_shows_what_the_model_does(self):
        def found(node, path):
            return sorted(
                row[0].value for row in self.store.query(f"SELECT ?x {{ {node} {path} ?x }}")
            )

        for kind, key in RECORDS:
            node = NODES[kind].format(key)
            assert bool(found(node, "?any")) == bool(self.model.listers[kind, key]), node
            for column in CELLS[kind]:
                value = self.model.shown(((kind, key), column))
                path = PROPERTIES.get(column, f"rg:{column}")
                assert found(node, path) == [value] * bool(value), (node, column)
                if column == "prerequisites":
                    rule = "rg:requiresCredits|rg:requires/rg:option/rg:optionCourse/rg:code"
                    assert found(node, rule) == RULES.get(value, []), node
        self.versions[self.store.status().number] = deepcopy(self.model)


TestSources = Sources.TestCase
TestSources.settings = settings(max_examples=12, stateful_step_count=25)
