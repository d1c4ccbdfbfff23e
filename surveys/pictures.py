from surveys.design import Question


def picture_of(question: Question) -> tuple[str, bytes]:
    """The content type and bytes of a question's picture."""
    raise NotImplementedError
