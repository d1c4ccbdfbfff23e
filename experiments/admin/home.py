from functools import cache

from django.http import HttpRequest, HttpResponse

from experiments.admin.pages import render_admin_page
from experiments.admin.sessions import listed, with_status
from surveys.design import Design
from surveys.models import Study
from surveys.study_files import PRESETS, load_study, preset_names

SHOWN = 5
FIRST = "dots-regular"


def home(request: HttpRequest) -> HttpResponse:
    context = {
        "title": "Home",
        "sessions": with_status(listed(request).order_by("over", "-pk")[:SHOWN]),
        "studies": Study.objects.visible_to(request.user).defer("toml")[:SHOWN],
        "presets": presets(),
    }
    return render_admin_page(request, "admin/home.html", context)


@cache
def presets() -> list[dict[str, str | Design]]:
    """A preset's first line is a comment that says what it is."""
    return [
        {
            "name": name,
            "design": load_study(name),
            "about": (PRESETS / f"{name}.toml").read_text("utf-8").partition("\n")[0].removeprefix("# "),
        }
        for name in sorted(
            preset_names(), key=lambda name: (name != FIRST, not name.startswith("dots"), name)
        )
    ]
