"""Everything that a participant's browser is told. What is not built here never leaves the server."""

from typing import Any

from msgspec import Raw, json

from experiments.engine.answers import candidates
from experiments.engine.feedback import FEEDBACK
from experiments.engine.groups import accuracy
from experiments.engine.lobby import people_needed
from experiments.engine.records import Group, Outcome, Person, Response, Setup, Stage, pseudonym
from experiments.engine.schedule import Step
from experiments.engine.state import State
from experiments.engine.views import summary
from surveys.design import Question
from surveys.kinds import KINDS
from surveys.markdown import render_markdown

Snapshot = dict[str, Any]


def snapshot(state: State, person: Person | None, now: float) -> Snapshot:
    """The whole of what this person's page shows. `person` is None until they have answered the consent."""
    progress = state.progress
    page: Snapshot = {"type": "state", "version": progress.revision, "now": now}
    if progress.paused_at is not None:
        page["paused_at"] = progress.paused_at
    if person is None:
        return page | {"screen": "welcome", "open": progress.lobby_open}
    page["participant"] = pseudonym(person.number)
    if progress.message:
        page["message"] = progress.message
    if person.stage is Stage.GROUP:
        _add_step(page, state, person)
    elif person.stage is Stage.LOBBY:
        page |= {"screen": "lobby", "starts_at": progress.starts_at, **head_count(state)}
        if progress.ready_until is not None:
            page |= {"screen": "ready", "deadline": progress.ready_until, "ready": person.ready}
    elif person.stage is Stage.DONE:
        way_out = state.setup.exits[person.outcome or ""]
        page |= {"screen": "done", "outcome": person.outcome, "code": way_out.code, "link": way_out.link}
        if person.group is not None and (person.outcome is Outcome.COMPLETED or progress.ended_at):
            page["debrief"] = render_markdown(state.design.debrief)
    else:
        name = "intake" if person.stage is Stage.INTRO else "exit_survey"
        page |= {"screen": name, "questions": [describe(q, state.setup) for q in getattr(state.design, name)]}
    return page


def head_count(state: State) -> Snapshot:
    return {"waiting": len(state.waiting), "needed": people_needed(state)}


def describe(question: Question, setup: Setup) -> Snapshot:
    """A question as a participant may know it. Fields that do not apply are left out."""
    kind = KINDS[question.kind]
    minimum, maximum = kind.bounds(question)
    fields = {
        "key": question.key,
        "prompt": question.prompt,
        "widget": kind.widget,
        "unit": "%" if question.percentage else question.unit,
        "minimum": minimum,
        "maximum": maximum,
        "whole": question.whole,
        "options": question.options,
        "justification": question.justification,
        "confidence": question.confidence,
        "optional": question.optional,
        "picture": setup.pictures.get(question.key),
        "picture_description": question.image_description,
        "viewing_seconds": question.viewing_seconds,
    }
    return {name: value for name, value in fields.items() if value or isinstance(value, float)}


def _add_step(page: Snapshot, state: State, person: Person) -> None:
    group, number, position = state.group_of(person), person.number, state.step_of(person)
    step, arm = state.steps[group.number][position], state.arm(group)
    cache = state.step_cache[group.number]
    if position not in cache:
        cache[position] = _common_to_step(state, group, position)
    page.update(cache[position])
    page["saved"] = state.has_answered(number, position)
    if person.idle_since is not None:
        page["idle"] = True
    if own := state.latest[step.block].get(number):
        page["own"] = _own(own)
    if person.held_since is not None:
        page["screen"] = "held"
    elif step.round is None:
        _add_review(page, state, group, number, step)
    elif step.round and arm.topology != "none":
        view = state.views[number]
        if FEEDBACK[arm.feedback].individual:
            page["neighbours"] = view.shown
        else:
            values = [summary(view, arm, place) for place in range(len(step.questions))]
            page["summary"] = {"format": arm.feedback, "values": values, "count": len(view.shown)}


def _common_to_step(state: State, group: Group, position: int) -> Snapshot:
    steps = state.steps[group.number]
    step = steps[position]
    return {
        "screen": "review" if step.round is None else "round",
        "step": position,
        "round": step.round,
        "rounds": state.design.rounds.revisions,
        "block": step.block,
        "blocks": steps[-1].block + 1,
        "deadline": group.deadline,
        "questions": Raw(json.encode([describe(question, state.setup) for question in step.questions])),
    }


def _own(response: Response) -> Snapshot:
    own: Snapshot = {"values": response.values}
    if response.texts:
        own["texts"] = response.texts
    if response.confidence:
        own["confidence"] = response.confidence
    return own


def _add_review(page: Snapshot, state: State, group: Group, number: int, step: Step) -> None:
    arm = state.arm(group)
    if arm.reveal_truth:
        page["truths"] = [KINDS[question.kind].truth(question) for question in step.questions]
    if not step.choose:
        return
    cache = state.step_cache[group.number]
    if "scores" not in cache:
        cache["scores"] = {n: accuracy(state, n, group, step.block) for n in state.members[group.number]}
    view = state.views.get(number)
    following = state.follows.get(number) or (view.planned if view else [])
    page["follow_up_to"] = arm.neighbours
    page["people"] = [
        {
            "label": label,
            "score": round(100 * (cache["scores"][other] or 0)),
            "you": other == number,
            "following": other in following,
        }
        for label, other in enumerate(candidates(state, group), 1)
        if other in state.active[group.number]
    ]
