"""The settings, and the page that lists them."""

import re
from pathlib import Path

import pytest

from rageear import settings
from rageear.errors import InputError, LimitError

ROOT = Path(__file__).parents[1]


def test_every_setting_is_documented_once_with_its_default():
    page = (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
    documented = re.findall(r"^\| `RAGEEAR_(\w+)` \| ?([\d,]*) \| \S", page, re.MULTILINE)
    expected = [(name.upper(), f"{one.default:,}") for name, one in settings.NUMBERS.items()]
    expected += [(name.upper(), "") for name in settings.TEXTS]
    assert sorted(documented) == sorted(expected)


def test_no_page_or_message_names_a_setting_that_does_not_exist():
    files = [*ROOT.glob("docs/*.md"), *ROOT.glob("rageear/**/*.py"), *ROOT.glob("endpoint/**/*.py")]
    named = {name for f in files for name in re.findall(r"RAGEEAR_[A-Z_]+", f.read_text("utf-8"))}
    assert named <= set(map(settings.variable, [*settings.NUMBERS, *settings.TEXTS]))


def test_the_environment_moves_a_limit_and_a_typo_is_an_error(monkeypatch):
    monkeypatch.setenv("RAGEEAR_MAX_TOP", "3")
    settings.check("max_top", 3, "It")
    with pytest.raises(LimitError, match="It is 4, past the limit of 3"):
        settings.check("max_top", 4, "It")
    monkeypatch.setenv("RAGEEAR_MAX_TOP", "3.5")
    with pytest.raises(InputError, match="whole number"):
        settings.get("max_top")
