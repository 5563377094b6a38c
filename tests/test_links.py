import pytest

from rageear.links import clock, video_link


@pytest.mark.parametrize(
    ("address", "link"),
    [
        ("https://www.youtube.com/watch?v=abc", "https://www.youtube.com/watch?v=abc&t=75s"),
        ("https://youtu.be/abc?t=3", "https://youtu.be/abc?t=75s"),
        ("https://www.youtube.com/embed/abc", "https://www.youtube.com/embed/abc?start=75"),
        ("https://vimeo.com/123", "https://vimeo.com/123#t=75s"),
        ("https://notyoutube.com/a.mp4?key=1#x", "https://notyoutube.com/a.mp4?key=1#t=75"),
        ("javascript:alert(1)", None),
        (" JavaScript://example.edu/%0Aalert(1)", None),
        ("https://[broken", None),
        (None, None),
    ],
)
def test_a_link_opens_the_video_at_the_second(address, link):
    assert video_link(address, 75.9) == link


def test_an_untimed_passage_links_to_the_start():
    assert video_link("https://example.edu/1", None) == "https://example.edu/1"


def test_clock():
    assert [clock(seconds) for seconds in (0, 245.7, 3845)] == ["0:00", "4:05", "1:04:05"]
