"""A study on a mock of Prolific, from the link that the researcher pastes to the bonus and an erasure."""

from decimal import Decimal

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from experiments.actions.launch import launch
from tests.browser.participant import ParticipantPage
from tests.browser.researcher import Researcher
from tests.support.designs import design
from tests.support.recruiter_mock import TOKEN, RecruiterMock
from tests.support.servers import Server, eventually, test_database_environment

STUDY = {
    "questions": [{"key": "height", "prompt": "How tall is the tower?", "truth": 100.0}],
    "arms": [{"topology": "none"}],
    "rounds": {"revisions": 0},
    "pay": {"currency": "GBP", "base": "3", "bonus": "2"},
    "recruitment": {"recruiter": "prolific", "settings": {"verify": "submission"}},
}


@pytest.fixture
def prolific():
    with RecruiterMock() as mock:
        yield mock


@pytest.fixture
def ada(live_db, prolific, new_page):
    with Server(test_database_environment() | prolific.environment) as server:
        yield Researcher(new_page(), server.url)


def accessibility_faults(page):
    report = Axe().run(page, options={"preload": False})
    return [violation["id"] for violation in report.response["violations"]]


def test_people_come_from_prolific_go_back_with_a_code_and_are_paid_once(
    ada, prolific, new_page, django_user_model
):
    session, page = launch(design(**STUDY), 2, owner=django_user_model.objects.get()), ada.page
    page.reload()
    page.get_by_role("link", name=session.title).first.click()
    ada.tab("Recruitment")
    expect(page.get_by_text("Nobody can join yet")).to_be_visible()
    page.get_by_label("Your Prolific API token").fill(TOKEN)
    ada.press("Save")
    expect(page.get_by_text("Only you can pay with it")).to_be_visible()
    assert accessibility_faults(page) == []

    people = [ParticipantPage(new_page(), prolific.url) for _ in range(2)]
    for person in people:
        person.page.get_by_label("Study link").fill(page.get_by_label("Study link").input_value())
        person.page.get_by_role("button").click()
        person.consent()
    for person, guess in zip(people, (90, 50), strict=True):
        person.answer(guess, step=0)
    people[0].wait_for("done").page.click("main a.primary")
    expect(people[0].page.get_by_text(session.completion_codes["completed"])).to_be_visible()

    ada.tab("Payments")
    ada.press("Preview the payment")
    page.get_by_role("button", name="Pay £2.80").dblclick()
    expect(page.get_by_role("heading", name="By person")).to_be_visible(timeout=60_000)
    first, second = (submission["participant"] for submission in prolific.submissions.values())
    assert eventually(lambda: session.payment_set.filter(state="paid").count() == 2)
    assert prolific.bonuses == {first: [Decimal("1.80")], second: [Decimal("1.00")]}
    assert accessibility_faults(page) == []

    ada.tab("People")
    page.get_by_role("searchbox").fill(second)
    ada.press("Find")
    page.get_by_label("Type p0002 to confirm").fill("p0002")
    assert accessibility_faults(page) == []
    ada.press("Erase")
    expect(page.get_by_text("Erased p0002")).to_be_visible()
    assert list(session.enrolment_set.values_list("external_id", flat=True)) == [first]
