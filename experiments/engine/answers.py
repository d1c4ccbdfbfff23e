"""Accepting an answer. The first valid answer to an open step counts, once."""

from experiments.engine.messages import Answer, Invalid, Late, Problem, Reply, Saved
from experiments.engine.records import Group, Person, Response, Stage
from experiments.engine.rolling import move_on
from experiments.engine.schedule import Step
from experiments.engine.state import State
from surveys.answer_errors import AnswerError
from surveys.kinds import KINDS, read_text


def accept(state: State, person: Person, answer: Answer, now: float) -> Reply:
    number = person.number
    if state.has_answered(number, answer.step):
        last = state.last[number]
        return Saved(answer.step, last.values if last.step == answer.step else [])
    if person.stage is not Stage.GROUP or answer.step != state.step_of(person) or person.held_since:
        return Late(answer.step)
    group = state.group_of(person)
    step = state.steps[group.number][answer.step]
    response = Response(number, answer.step, now, round(now - _opened_at(state, person, group), 3))
    if step.round is None:
        problems = _read_follows(state, group, answer, response) if step.choose else []
    else:
        problems = _read_values(state, step, answer, response)
    if problems:
        return Invalid(problems, answer.step)
    state.put_response(response)
    if person.idle_since is not None:
        person.idle_since = None
        state.put_person(person)
    if state.rolling:
        move_on(state, person, now)
    return Saved(answer.step, response.values)


def _opened_at(state: State, person: Person, group: Group) -> float:
    if not state.rolling:
        return group.opened_at
    last, view = state.last.get(person.number), state.views.get(person.number)
    return max(person.started_at or 0, last.at if last else 0, view.at if view else 0)


def _read_values(state: State, step: Step, answer: Answer, response: Response) -> list[Problem]:
    count = len(step.questions)
    if len(answer.values) != count:
        return [Problem(question.key, "required") for question in step.questions]
    problems = []
    for position, question in enumerate(step.questions):
        field = "value"
        try:
            if answer.values[position] == "":
                raise AnswerError("required")
            response.values.append(KINDS[question.kind].read(question, answer.values[position]))
            if question.justification and position < len(answer.texts):
                field = "text"
                response.texts = response.texts or [""] * count
                response.texts[position] = read_text(answer.texts[position])
            if question.confidence:
                field = "confidence"
                if position >= len(answer.confidence) or answer.confidence[position] is None:
                    raise AnswerError("required")
                response.confidence = response.confidence or [None] * count
                response.confidence[position] = answer.confidence[position]
        except AnswerError as error:
            problems.append(Problem(question.key, error.code, field, error.readings))
    if answer.votes and step.round:
        response.votes = _votes_on_shown_values(state, step, answer, response.participant)
    return problems


def _votes_on_shown_values(state: State, step: Step, answer: Answer, number: int) -> list[dict[str, bool]]:
    votes: list[dict[str, bool]] = [{} for _ in step.questions]
    for position, (question, given) in enumerate(zip(step.questions, answer.votes, strict=False)):
        if KINDS[question.kind].widget == "claim":
            offered = {shown.values[position] for shown in state.views[number].shown}
            votes[position] = {value: agrees for value, agrees in given.items() if value in offered}
    return votes


def candidates(state: State, group: Group) -> list[int]:
    """Whom one may follow. A participant names them by their place in this list, which means nothing else."""
    cache = state.step_cache[group.number]
    if "candidates" not in cache:
        members = sorted(state.members[group.number])
        cache["candidates"] = state.random("labels", group.number).sample(members, len(members))
    return cache["candidates"]


def _read_follows(state: State, group: Group, answer: Answer, response: Response) -> list[Problem]:
    people = candidates(state, group)
    chosen = {people[label - 1] for label in answer.follows if 1 <= label <= len(people)}
    response.follows = sorted(chosen - {response.participant})
    if len(response.follows) != len(answer.follows) or not 0 < len(chosen) <= state.arm(group).neighbours:
        return [Problem("", "not_an_option", "follows")]
    return []
