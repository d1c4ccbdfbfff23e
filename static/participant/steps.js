// The screens of a running group: a round, the wait after it, and the review.

import { button, el, formatValue, heading, redrawer, t } from "./dom.js";
import { valueToSend } from "./fields.js";
import { recall, remember } from "./memory.js";
import { questionForm } from "./questions.js";

function progress({ round, rounds, block, blocks }) {
  const parts = [
    blocks > 1 && t("question_of", { number: block + 1, count: blocks }),
    round != null && rounds > 0 && t("round_of", { number: round + 1, count: rounds + 1 }),
  ].filter(Boolean);
  const pip = (_, index) => el(index < round ? "i.past" : index === round ? "i.now" : "i");
  const pips =
    round != null && rounds > 0 && rounds < 10 && el("span.pips", Array.from({ length: rounds + 1 }, pip));
  return parts.length > 0 && el("p.progress", parts.join(" · "), pips);
}

export function round(state, act) {
  if (state.saved) return saved(state);
  const { questions, step } = state;
  const several = questions.length > 1;
  const form = questionForm(state, t(several ? "send_all" : "send_one"), (entries) => {
    const answer = { type: "answer", step, values: entries.map(valueToSend) };
    if (questions.some((question) => question.justification))
      answer.texts = entries.map(({ text }) => text ?? "");
    if (questions.some((question) => question.confidence))
      answer.confidence = entries.map(({ confidence }) => confidence ?? null);
    if (entries.some(({ votes }) => votes))
      answer.votes = entries.map(({ votes }) => Object.fromEntries(votes ?? []));
    act(answer);
  });
  const kind = !state.round ? "alone" : state.neighbours || state.summary ? "social" : "again";
  return {
    ...form,
    node: [
      progress(state),
      heading(t(`round_${kind}`)),
      el("p.lead", t(state.own ? "round_revise_lead" : "round_first_lead")),
      form.node,
    ],
  };
}

function recap({ questions, own, truths }) {
  const pair = (label, question, value, style = "") =>
    el(`div${style}`, el("dt", t(label)), el("dd", el("bdi", formatValue(question, value))));
  const item = (question, position) =>
    el(
      "li",
      el("h2", question.prompt),
      el(
        "dl.pairs",
        truths?.[position] != null && pair("truth", question, truths[position], ".truth"),
        pair("your_answer", question, own?.values[position]),
      ),
    );
  return el("ul.card.recap", questions.map(item));
}

function saved(state) {
  const card = el(
    "section.card.centred",
    el("div.badge.good"),
    heading(t("saved")),
    el("p.lead", t("saved_lead")),
  );
  return { node: [progress(state), card, recap(state)] };
}

export function held(state) {
  const card = el("section.card.centred", el("div.pulse"), heading(t("held")), el("p.lead", t("held_lead")));
  return { node: [progress(state), card, state.own && recap(state)] };
}

export function review(state, act) {
  const top = [
    progress(state),
    heading(t(state.truths ? "review" : "review_scores")),
    state.truths && recap(state),
  ];
  if (state.saved)
    return { node: [...top, el("section.card.centred", el("div.pulse"), el("p.lead", t("saved_lead")))] };
  const chooser = state.people && followChooser(state);
  let busy = false;
  const next = button("primary", t("continue"), () => {
    const follows = busy ? null : chooser ? chooser.chosen() : [];
    if (follows) act({ type: "answer", step: state.step, follows });
  });
  return {
    node: [...top, chooser?.node, el("div.actions", next)],
    update(now, sending) {
      next.setAttribute("aria-disabled", (busy = sending));
      chooser?.update(now);
    },
    hear: (frame) => frame.type === "invalid" && chooser.complain(),
  };
}

function followChooser({ step, people, follow_up_to: most }) {
  const kept = recall("follows");
  const picked = new Set(
    kept?.step === step ? kept.labels : people.filter((person) => person.following).map(({ label }) => label),
  );
  const list = el("ul.people");
  const tally = el("p.hint", { role: "status" });
  const chosen = () => people.filter(({ label, you }) => !you && picked.has(label)).map(({ label }) => label);

  function count() {
    tally.className = chosen().length > most ? "problem" : "hint";
    tally.textContent = t("follow_count", { number: chosen().length, count: most });
  }

  function complain() {
    tally.className = "problem";
    tally.textContent = t("follow_problem", { count: most });
    tally.scrollIntoView({ block: "center" });
  }

  function row({ label, score, you }) {
    const onchange = ({ target }) => {
      picked[target.checked ? "add" : "delete"](label);
      remember("follows", { step, labels: [...picked] });
      count();
    };
    return el(
      "li",
      el(
        you ? "div.you" : "label",
        you
          ? el("span")
          : el("input", { type: "checkbox", value: label, checked: picked.has(label), onchange }),
        el("span", you ? t("you") : t("person", { number: label })),
        el("progress", { max: 100, value: score, "aria-hidden": "true" }),
        el("span.value", el("span.unseen", `${t("score")} `), `${score}`),
      ),
    );
  }

  const draw = redrawer(list, (everyone) => {
    people = everyone;
    count();
    return [...people].sort((a, b) => b.score - a.score).map(row);
  });
  return {
    node: el(
      "section.card",
      el("h2", t("follow")),
      el("p.muted", t("follow_lead", { count: most })),
      list,
      tally,
    ),
    update: (now) => draw(now.people),
    complain,
    chosen: () => (chosen().length && chosen().length <= most ? chosen() : complain()),
  };
}
