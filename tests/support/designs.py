import msgspec

from surveys.design import Design


def design(**parts):
    """A small study, with any part replaced by what a study file would hold."""
    base = {
        "title": "Test study",
        "questions": [{"key": "height", "prompt": "How tall is the tower?", "truth": 4321.5}],
        "arms": [{"neighbours": 2}],
    }
    return msgspec.convert(base | parts, Design)
