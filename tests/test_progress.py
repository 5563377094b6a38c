import logging

import pytest

from rageear import progress


@pytest.mark.parametrize(
    ("level", "delay", "shown"),
    [(logging.INFO, -1, True), (logging.INFO, 60, False), (logging.WARNING, -1, False)],
    ids=["slow", "quick", "quiet"],
)
def test_only_slow_work_shows_a_bar_and_no_item_is_lost(
    level, delay, shown, caplog, capsys, monkeypatch
):
    caplog.set_level(level, "rageear")
    monkeypatch.setattr(progress, "_DELAY_SECONDS", delay)

    assert list(progress.track("abc", 3, "Reading")) == ["a", "b", "c"]
    assert ("Reading: 3 of 3" in capsys.readouterr().err) == shown
