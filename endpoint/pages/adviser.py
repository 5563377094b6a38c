"""Picking a student."""

from flask import Blueprint, Response, request

from rageear.catalogue.students import ListedStudent, find_students
from rageear.endpoint import context
from rageear.endpoint.access import caller
from rageear.endpoint.pages.rendering import page
from rageear.endpoint.pages.signing_in import refuse
from rageear.messages import message
from rageear.snapshot import Snapshot

routes = Blueprint("adviser", __name__)


@routes.get("/adviser")
def students() -> Response:
    if not caller().sees_students:
        return refuse(message("The list of students is for advisers."), 200)
    wanted = request.args.get("find", "").strip()[:200]
    found, more = context.read(_find, wanted)
    context.note_reading("list", [student.id for student in found], "names and ids")
    return page("students.html", students=found, more=more, wanted=wanted)


def _find(snapshot: Snapshot, wanted: str) -> tuple[list[ListedStudent], bool]:
    return find_students(snapshot.dataset, wanted)
