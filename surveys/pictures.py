"""A question's picture, made once however many people ask for it at the same moment."""

from functools import lru_cache
from threading import Lock

from surveys.design import Question
from surveys.dots import draw_dots
from surveys.images import image_at

_making = Lock()
_dots = lru_cache(maxsize=1_024)(draw_dots)
_image = lru_cache(maxsize=256)(image_at)


def picture_of(question: Question) -> tuple[str, bytes]:
    """The content type and bytes of a question's picture."""
    with _making:
        if question.dots:
            return "image/png", _dots(tuple(question.dots.counts.items()), question.dots.seed)
        return _image(question.image)
