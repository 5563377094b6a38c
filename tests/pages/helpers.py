BEES = "beekeeping, bees and honey in hives"
BEES_ALONE = {"q": BEES, "level": "<i id=injected>"}
LEARNING = "how do computers learn from examples?"


def words(element):
    return " ".join(element.get_text().split())


def texts(page, selector):
    return [words(element) for element in page.select(selector)]


def codes(page):
    """Of the recommended courses, in order."""
    return texts(page, ".match header .code")
