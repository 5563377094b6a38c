"""Make a ``courses.csv`` of each public catalogue that ``benchmarks/catalogues`` has labels for.

    python -m benchmarks.registrars CLONES OUT

CLONES holds a git clone of each repository below, under the catalogue's name. Every cell stays as
its university words it. Of a repeated code, the first row is kept. Stanford's file needs pyarrow.
"""

import csv
import html
import io
import json
import re
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path

COLUMNS = ("code", "title", "prerequisites", "credits", "corequisites", "excludes", "description")


def _table(text, *keys):
    return [[row.get(key) for key in keys] for row in csv.DictReader(io.StringIO(text))]


def _records(records, *keys):
    return [[record.get(key) for key in keys] for record in records]


def _between(markup, start, end):
    found = re.search(rf"(?s){start}(.*?){end}", markup)
    return html.unescape(re.sub(r"<[^>]*>", "", found[1])) if found else ""


def uiuc(text):
    columns = "Subject", "Number", "Name", "Description", "Credit Hours"
    for subject, number, name, description, hours in _table(text, *columns):
        description, _, rule = description.partition("Prerequisite:")
        yield f"{subject} {number}", name, rule, hours, "", "", description


def uw_madison(text):
    return _table(
        text, "course-code", "course-title", "Requisites:", "credits", "", "", "description"
    )


def waterloo(text):
    keys = "subject", "number", "name", "prereq", "credits", "coreq", "antireq", "description"
    return [(f"{subject} {n}", *rest) for subject, n, *rest in _records(json.loads(text), *keys)]


def ucsc(text):
    keys = "display_code", "title", "raw_requirements", "credits", "", "", "description"
    return _records(json.loads(text)["courses"], *keys)


def unime(text):
    keys = "adCod", "nome", "prerequisiti", "cfu", "", "", "contenuti"
    return _records(json.loads(text).get("insegnamenti", ()), *keys)


def puc_chile(text):
    return _records(json.loads(text).values(), "sigle", "name", "req", "credits")


def unb(text):
    keys = "codigo", "nome", "pre_requisitos", "", "co_requisitos", "", "ementa"
    return _records(json.loads(text), *keys)


def udem(text):
    courses = (course for own in json.loads(text)["courses"].values() for course in own)
    return _records(courses, "id", "name", "requirement_text", "credits", "", "", "description")


def tamu(text):
    for course in json.loads(text)["courses"].values():
        whole = html.unescape(course["courseDescription"] or "")
        description, *rule = re.split(r"Prerequisites?[:.]", whole, maxsplit=1)
        hours = (course[f"creditHour{part}"] for part in ("Low", "Indicator", "High"))
        credits = " ".join(str(part) for part in hours if part is not None)
        code, title = f"{course['subject']} {course['courseNumber']}", course["courseTitle"]
        yield code, html.unescape(title), "".join(rule), credits, "", "", description


def toronto(text):
    rows = csv.reader(io.StringIO(text), delimiter="|")
    return [(code, title, rule, "", together) for code, title, rule, together, *_ in rows]


def ubc(text):
    keys = "dept", "code", "title", "prereqText", "credits", "coreqText", "", "description"
    return [(f"{subject} {n}", *rest) for subject, n, *rest in _records(json.loads(text), *keys)]


def ucsd(text):
    entries = (entry for page in json.loads(text) for entry in page["content"])
    for course in (entry for entry in entries if entry["type"] == "course"):
        head, _, name = course["title"].partition(".")
        title, units = re.fullmatch(r"(?s)(.*?)(?:\((\d[^()]*)\))?\s*", name).groups()
        about, *rule = re.split(r"(?<!Recommended )Prerequisites:", course["desc"], maxsplit=1)
        # A heading may stand for several courses, which the source spells out as "backlinks".
        for code in [head] if re.fullmatch(r"[A-Z]+ \d+[A-Z]*", head) else course["backlinks"]:
            yield code, title, "".join(rule), units, "", "", about


def washington(text):
    for course in json.loads(text):
        description, _, rule = course["description"].partition("Prerequisite:")
        yield course["course"], course["title"], rule, course["credits"], "", "", description


def alberta(text):
    """A plain label is dropped. One that also says "corequisite" stays with its rule."""
    plain = r"(?:Pre-?requisite|Préalable|Prérequis)(?:s| ?\(s\))?"
    label = rf"{plain} ?:|(?={plain}|Pre-? ?(?:or|and/or|and|/) ?[Cc]o-?requisite)"
    for course in json.loads(text):
        description, *rule = re.split(label, course["description"], maxsplit=1)
        yield course["code"], course["title"], "".join(rule), course["units"], "", "", description


def mcgill(text):
    for course in json.loads(text):
        keys = "prerequisites", "corequisites", "restrictions"
        rule, *others = ((course[key] or {}).get("text") for key in keys)
        yield (
            course["code"],
            course["title"],
            rule,
            course["credits"],
            *others,
            course["description"],
        )
        # The source folds a course's terms into one record, but the wording names them.
        for part in course.get("parts") or ():
            yield part["code"], course["title"], "", part["credits"]


def ucdavis(text):
    for block in text.split('<div class="courseblock">')[1:]:
        parts = "code", "title", "hours_html"
        code, title, units = (_between(block, f"detail-{part} [^>]*>", "</b>") for part in parts)
        rule = _between(block, r"detail-prerequisite[^>]*><i>[^<]*</i>", "</p>")
        excludes = _between(block, r"Credit Limitation\(s\):", "</li>")
        about = _between(block, "Course Description:", "</p>")
        yield code, title.lstrip("— "), rule, units.strip("()"), "", excludes, about


def sfu(text):
    keys = "dept", "number", "title", "prerequisites", "units", "corequisites", "", "description"
    return [(f"{subject} {n}", *rest) for subject, n, *rest in _records(json.loads(text), *keys)]


def unc(text):
    for block in text.split('<div class="courseblock">')[1:]:
        head = _between(block, "courseblocktitle[^>]*>", "</p>")
        code, title, credits = re.match(r"(?s)(.*?)\.\s+(.*)\s\s(.*?) Credits?", head).groups()
        rule = _between(block, "<strong>Requisites:", "<br/>")
        about = _between(block, 'courseblockdesc">', "(?:<br/><strong>|</p>)")
        yield code, title.removesuffix("."), rule, credits, "", "", about


def ucr(text):
    keys = "code", "title", "prereq_text", "units", "", "", "description"
    return _records(json.loads(text)["courses"], *keys)


def _closed_up(rule):
    """Without the spaces that a scraper left around each link."""
    return re.sub(r"(?<=\()\s+|\s+(?=[.,;)])", "", rule or "")


def ucsb(text):
    keys = "code", "title", "prereq_text", "units", "", "", "description"
    return _records(json.loads(text)["courses"], *keys)


def berkeley(text):
    """The source appends another field to the university's sentence. That is undone."""
    for code, title, rule, *rest in ucsb(text):
        rule = re.sub(r"(?:^|; and )\(.*\) \(may be taken concurrently\)$", "", rule)
        yield code, title, rule, *rest


def uci(text):
    keys = "code", "title", "prereq_text", "units", "coreq_text", "", "description"
    return _records(json.loads(text)["courses"], *keys)


def stanford(data):
    from pyarrow import parquet

    keys = ["codes", "title", "description", "units_min", "units_max"]
    table = parquet.read_table(io.BytesIO(data), columns=keys, use_threads=False)
    for codes, title, whole, *units in _records(table.to_pylist(), *keys):
        about, *rule = re.split(
            r"(?<!Recommended )(?<!Suggested )Pre-?[Rr]eq(?:uisite)?(?:s|\(s\))? ?:",
            html.unescape(whole or ""),
            maxsplit=1,
        )
        credits = "-".join(dict.fromkeys(f"{n:g}" for n in units if n is not None))
        for code in codes:
            yield code, title, "".join(rule), credits, "", "", about


def guelph(text):
    courses = (course for subject in json.loads(text) for course in subject["title"])
    keys = "cCode", "name", "prereqs", "creditWeight", "coreqs", "", "description"
    for code, title, rule, weight, *rest in _records(courses, *keys):
        yield code, title, rule, (weight or "").strip("[]"), *rest


def minnesota(text):
    label = r"(?im)(?:^pre-?req(?:uisite)?s?\b ?[:-]?|(?<!recommended )pre-?req(?:uisite)?s?:)"
    for course in json.loads(text).values():
        about, *rule = re.split(label, course["info"] or "", maxsplit=1)
        number = course["code"].removeprefix(course["subject"])
        yield f"{course['subject']} {number}", course["fullname"], "".join(rule), "", "", "", about


def lsu(text):
    """A labelled field is one sentence, and the description goes on after it."""
    field = r"(?s){}\.?:(.*?(?:(?<!\b[A-Z])(?<!\bsem)(?<!\bhrs)\.”?(?=\s+[A-Z\d“(\[]|\s*$)|$))"
    for (whole,) in _table(text, "coursetext"):
        head, _, about = whole.partition("\n")
        if found := re.fullmatch(r"([A-Z]+ \d+\w*) (.*?)(?:\((\d[^()]*)\))?\s*", head):
            cells = []
            for label in "Prereq", "Coreq":
                before, *rest = re.split(field.format(label), about, maxsplit=1)
                about = before + "".join(rest[1:])
                cells.append("".join(rest[:1]))
            yield found[1], found[2], cells[0], found[3], cells[1], "", about


def carleton(text):
    courses = (course for subject in json.loads(text) for course in subject["courses"])
    keys = "code", "name", "prerequisites", "credit", "", "", "description"
    for code, title, rule, *rest in _records(courses, *keys):
        yield code, title, _closed_up(rule), *rest


def stonybrook(text):
    keys = "code", "title", "rawPrerequisites", "credits", "", "", "description"
    for code, title, rule, *rest in _records(json.loads(text), *keys):
        yield code, title, _closed_up(rule), *rest


CATALOGUES = {
    uiuc: ("wadefagen/datasets", "2888f361", "course-catalog/uiuc-course-catalog.csv"),
    uw_madison: (
        "sidupadhyay21/UWMadison-CourseChatbot",
        "ed2b2550",
        "UWCourseCatalog_05-23-2024.csv",
    ),
    waterloo: ("nlemoing/uwaterloo-course-scheduler", "ce477dd0", "scraping/data/courses.json"),
    ucsc: ("arelyx/prereqs", "290a7dc5", "data-committed/ucsc/courses/*.json"),
    unime: ("CICCIO-10-10/cortexapp", "d76a3d1b", "public/unime/corso/*.json"),
    puc_chile: ("open-source-uc/BuscaRamos-v2", "d71cc2fc", "data/courses-simplified.json"),
    unb: ("unb-mds/2025-1-NoFluxoUNB", "43247bf6", "coleta_dados/dados/materias/*.json"),
    udem: ("ceduni/astra", "0226ca5e", "etl/udem/raw_courses.json"),
    tamu: ("SaltyQuetzals/TAMU-Howdy-Data", "1544fadc", "202031/*.json"),
    toronto: ("Wesley-GITT/UofT-Course-RECS", "c818b3ab", "dataset/course.csv"),
    ubc: ("DavidHua04/UBC-Courses-Visualization", "edbb1df9", "data/source/catalog.json"),
    ucsd: ("bent101/ucsd-courses-scraping", "3ccaa4c5", "pages-data.json"),
    washington: ("taixuwang/uw-course-assistant-agent", "156ad4e8", "courses.json"),
    alberta: ("judxyz/uofa-course-graph", "cdabcd98", "scraper/data/data_courses.json"),
    mcgill: ("CBC-Mcgill/McGill-Plan-Your-Degree", "06fb56e6", "data/catalogue/courses/*.json"),
    ucdavis: ("4thharbinger/uc-davis-course-explorer", "52e86d42", "raw_catalog_xml/*.xml"),
    sfu: ("brianrahadi/sfucourses-api", "5033eb3c", "internal/store/json/outlines.json"),
    unc: ("AidanWZ/Comp426FinalProject", "1fa7e2e1", "class-files/html/depts/*.html"),
    ucr: ("andrew-hanzhou-li/ucsb-prereq-map", "6ca072f9", "data/ucr/raw_courses.json"),
    ucsb: ("andrew-hanzhou-li/ucsb-prereq-map", "6ca072f9", "data/raw_courses.json"),
    berkeley: ("andrew-hanzhou-li/ucsb-prereq-map", "6ca072f9", "data/ucb/raw_courses.json"),
    uci: ("andrew-hanzhou-li/ucsb-prereq-map", "6ca072f9", "data/uci/raw_courses.json"),
    stanford: (
        "stevenfazzio/course-catalog-map",
        "44fab725",
        "docs/record/stanford/corpus.parquet",
    ),
    guelph: ("gnodwell/Guelph-Course-Selection-Manager", "a8dda7e5", "cli/scraper/data.json"),
    minnesota: (
        "chaunmt/Interactive-Prerequisite-Flowchart",
        "ff6b409b",
        "data/UMNTC/Courses/[gh]*.json",
    ),
    lsu: ("SamJones329/course-catalog-scraper", "c288715a", "rawcoursedata.csv"),
    carleton: ("zaidahmad16/CarletonCourseMap", "3395792e", "data/courses.json"),
    stonybrook: ("eduardoloz/bulletin-website", "747217ef", "src/data/courses/all.json"),
}
"""The repository on GitHub, the commit and the files of each."""


def _texts(clone, commit, pattern, encoding):
    def git(*arguments, encoding=encoding):
        return subprocess.check_output(["git", "-C", clone, *arguments], encoding=encoding)

    paths = git("ls-tree", "-r", "--name-only", commit, encoding="utf-8").splitlines()
    return [git("show", f"{commit}:{path}") for path in paths if fnmatch(path, pattern)]


def main(clones, out):
    for read, (_, commit, pattern) in CATALOGUES.items():
        name, rows = read.__name__.replace("_", "-"), {}
        encoding = {unc: "cp1252", stanford: None}.get(read, "utf-8-sig")
        for text in _texts(clones / name, commit, pattern, encoding):
            for row in read(text):
                cells = ["" if cell is None else " ".join(str(cell).split()) for cell in row]
                rows.setdefault(cells[0], dict(zip(COLUMNS, cells, strict=False)))
        rows.pop("", None)
        used = [column for column in COLUMNS if any(row.get(column) for row in rows.values())]
        (out / name).mkdir(parents=True, exist_ok=True)
        with (out / name / "courses.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, used, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows.values())
        print(f"{name}: {len(rows):,} courses")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
