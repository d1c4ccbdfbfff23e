import subprocess
import sys

import pytest

USE = """
import pickle, numpy
from crowdwise import opinion, quality
plan = pickle.loads(pickle.dumps(opinion.plan_sample(1 - numpy.eye(2), 0.5)))
assert round(plan.estimate([1, 3]).value, 6) == 2
"""
THEIRS = "import analysis, surveys, experiments; assert analysis.MINE and surveys.MINE and experiments.MINE\n"


@pytest.fixture
def python(tmp_path):
    (tmp_path / "experiments").mkdir()
    for name in ("analysis.py", "surveys.py", "experiments/__init__.py"):
        (tmp_path / name).write_text("MINE = True\n")

    def run(*arguments):
        result = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


@pytest.mark.parametrize("script", [THEIRS + USE + THEIRS, USE + THEIRS], ids=["theirs first", "ours first"])
def test_their_modules_and_ours_both_work_without_django(python, script):
    assert python("-c", script + "import sys; print('django' in sys.modules)") == "False\n"


def test_a_script_named_analysis_runs_once(python, tmp_path):
    (tmp_path / "analysis.py").write_text("print('ran')\nfrom crowdwise.opinion import simulate")
    assert python("analysis.py") == "ran\n"


def test_the_command_line_works_in_their_folder(python):
    assert "Choose whom to ask" in python("-m", "crowdwise", "sample", "--help")
