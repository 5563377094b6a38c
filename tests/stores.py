"""What the tests of the store and of its maintenance share."""

import subprocess
import sys

from pyoxigraph import Store

COMMENTS = "SELECT ?text { <urn:notes> rdfs:comment ?text }"


def note(university, text):
    """The smallest write."""
    return university.update(f'INSERT DATA {{ <urn:notes> rdfs:comment "{text}" }}')


def notes(university):
    return values(university.snapshot(), COMMENTS)


def values(snapshot, query, *, private=False):
    return sorted(row[0].value for row in snapshot.select(query, private=private))


def add_lesson(university, name, text, course="CS220"):
    return university.update(
        f"""INSERT {{ ?course rg:hasLesson <urn:{name}> .
                      <urn:{name}> a rg:Lesson ; rdfs:label "{name}" ; rg:hasChunk <urn:{name}:1> .
                      <urn:{name}:1> a rg:Chunk ; rg:text "{text}" }}
            WHERE {{ ?course rg:code "{course}" }}"""
    )


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def largest(university, pattern):
    """A file of the current version."""
    return max(university.versions.current().folder.glob(pattern), key=lambda p: p.stat().st_size)


def rot(path, offset=None):
    """Flip one bit in place, as a disk would: every link to the file has the damage."""
    with path.open("r+b") as file:
        file.seek(offset := path.stat().st_size // 2 if offset is None else offset)
        byte = file.read(1)[0]
        file.seek(offset)
        file.write(bytes([byte ^ 1]))


def python(program, *arguments, **options):
    """Run ``program`` in a process of its own, and return what it prints."""
    command = [sys.executable, "-P", "-c", program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def traces(root, secrets):
    """The secrets that are in any file's bytes or, compressed or not, in any graph."""
    found = {
        secret
        for secret in secrets
        for path in root.rglob("*")
        if path.is_file() and secret.encode() in path.read_bytes()
    }
    for current in root.rglob("CURRENT"):
        text = " ".join(map(str, Store.read_only(str(current.parent))))
        found.update(secret for secret in secrets if secret in text)
    return found
