"""Sentences and places as a reader wants them. Pure functions."""


def sentence(text: str) -> str:
    """With a capital first, and the rest as it is."""
    return text[:1].upper() + text[1:]


def ordinal(place: int) -> str:
    suffixes = {} if place % 100 in {11, 12, 13} else {1: "st", 2: "nd", 3: "rd"}
    return f"{place}{suffixes.get(place % 10, 'th')}"
