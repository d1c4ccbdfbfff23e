"""Whole sessions, and what each kind of question sends."""

import subprocess

from playwright.sync_api import expect

from experiments.actions.control import observe
from experiments.actions.launch import launch
from surveys.study_files import load_study
from tests.browser.participant import PHONE, ParticipantPage
from tests.support.servers import CROWDWISE


def test_a_person_plays_the_dots_study_among_bots(server, new_page):
    session = launch(load_study("dots-regular"), 8)
    url = session.join_url(server.url)
    person = ParticipantPage(new_page(**PHONE), url).consent().pass_instructions().wait_for("lobby")
    expect(person.page.locator(".headcount")).to_have_text("1 / 8")
    with subprocess.Popen([*CROWDWISE, "bots", url, "--count", "7", "--behaviour", "model"]) as bots:
        try:
            person.wait_for("round", 0)
            expect(person.page.locator(".picture img")).to_have_count(3)
            person.answer("900", "2.5k", "30%")
            person.wait_for("round", 1)
            assert len(person.neighbours()) == 5
            expect(person.question().locator(".number-line > svg .mark")).to_have_count(6)
            person.answer(950, 2600, "33,3").keep(step=2).keep(step=3)
            assert person.code() == session.completion_codes["completed"]
            assert bots.wait(60) == 0
        finally:
            bots.kill()
    with observe(session) as state:
        assert (state.last[1].step, state.last[1].values) == (3, [950, 2600, 33.3])
