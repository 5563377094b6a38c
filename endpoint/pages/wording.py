"""Sentences and places as a reader wants them. Pure functions."""

from rageear.messages import message


def sentence(text: str) -> str:
    """With a capital first, and the rest as it is."""
    return text[:1].upper() + text[1:]


def ordinal(place: int) -> str:
    match 0 if place % 100 in {11, 12, 13} else place % 10:
        case 1:
            return message("%(place)sst", place=place)
        case 2:
            return message("%(place)snd", place=place)
        case 3:
            return message("%(place)srd", place=place)
    return message("%(place)sth", place=place)
