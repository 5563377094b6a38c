"""Who is calling, and what their role lets them see and do. Nothing else decides that."""

import logging
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from rageear import settings
from rageear.errors import InputError
from rageear.store.audit_log import Actor

log = logging.getLogger(__name__)

ROLE_SETTINGS = (
    *("member_groups", "student_groups", "adviser_groups", "steward_groups"),
    *("student_pattern", "student_claim", "groups_claim"),
)


class Role(IntEnum):
    """Each may do all that the one before it may."""

    PUBLIC = 0
    MEMBER = 1
    STUDENT = 2
    ADVISER = 3
    STEWARD = 4

    def __str__(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Caller:
    role: Role = Role.PUBLIC
    user: str = ""
    """As the audit log has them. Empty for someone who is not signed in."""
    name: str = ""
    """As a page shows them."""
    student: str | None = None
    """The id of their own record. An adviser may have one too."""

    @classmethod
    def of(cls, user: str, name: str, ids: Collection[str], groups: Collection[str]) -> Caller:
        """Someone for whom the university vouches. ``ids`` may hold their id as a student."""

        def is_in(role: Role, *, by_default: bool = False) -> bool:
            wanted = listed(settings.text(f"{role}_groups"))
            return not set(wanted).isdisjoint(groups) if wanted else by_default

        is_member = is_in(Role.MEMBER, by_default=True) or any(map(is_in, list(Role)[2:]))
        is_student = is_member and is_in(Role.STUDENT, by_default=True)
        student = _student_id(ids) if is_student else None
        holds = {
            Role.MEMBER: is_member,
            Role.STUDENT: student is not None,
            Role.ADVISER: is_in(Role.ADVISER),
            Role.STEWARD: is_in(Role.STEWARD),
        }
        role = max(filter(holds.get, holds), default=Role.PUBLIC)
        if role <= Role.MEMBER:
            _explain(role, len(ids), frozenset(groups))
        return cls(role, user, name or user, student)

    @property
    def is_member(self) -> bool:
        """Whether they get the words and videos of lectures for members."""
        return self.role >= Role.MEMBER

    @property
    def sees_students(self) -> bool:
        """Whether they see the private graphs, with every student's record."""
        return self.role >= Role.ADVISER

    @property
    def writes(self) -> bool:
        return self.role is Role.STEWARD

    def may_read(self, student: str) -> bool:
        return self.sees_students or student == self.student

    @property
    def actor(self) -> Actor:
        return Actor(self.user, str(self.role))


@lru_cache(256)
def _explain(role: Role, ids: int, groups: frozenset[str]) -> None:
    """Once for each case, and with no name or id."""
    log.info(
        "A user %s. Students' ids sent: %d. Groups sent: %.500r.",
        "is a member, with no further role" if role else "is in no group that may sign in",
        ids,
        sorted(groups),
    )


def listed(text: str) -> list[str]:
    """Parted by semicolons or commas. The commas of "cn=staff,ou=groups" part nothing."""
    parts = (
        own for part in text.split(";") for own in ([part] if "=" in part else part.split(","))
    )
    return list(filter(None, map(str.strip, parts)))


def student_pattern() -> re.Pattern[str]:
    try:
        pattern = re.compile(settings.text("student_pattern") or "(.+)")
    except re.error as error:
        raise InputError(f"{settings.variable('student_pattern')}: {error}.") from None
    if pattern.groups != 1:
        raise InputError(f"{settings.variable('student_pattern')} needs one group, in brackets.")
    return pattern


def _student_id(values: Iterable[str]) -> str | None:
    """Of several, none is picked."""
    found = {match[1] for match in map(student_pattern().fullmatch, values) if match and match[1]}
    return found.pop() if len(found) == 1 else None
