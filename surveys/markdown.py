from functools import lru_cache

import nh3
from markdown_it import MarkdownIt

# Pictures are off because a participant's page makes no third-party request.
PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


@lru_cache(maxsize=256)
def render_markdown(text: str) -> str:
    """HTML that is safe to put in a page. Links open in a new tab, so that nobody leaves a live round."""
    return nh3.clean(PARSER.render(text), set_tag_attribute_values={"a": {"target": "_blank"}})
