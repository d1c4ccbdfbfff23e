// What other people answered to one question: each answer, their summary, or claims to vote on.

import { button, el, formatNumber, formatValue, t, withUnit } from "./dom.js";
import { numberLine } from "./number-line.js";

const LONGEST_OPEN_LIST = 50;

/** `votes` is the draft's list of [value, agrees]; `onVote` gets the list that replaces it. */
export function others(question, position, { neighbours, summary, own }, votes, onVote) {
  if (!neighbours && !summary) return [];
  const mine = own?.values[position];
  const line = (marks, label) =>
    ["number", "scale"].includes(question.widget) &&
    numberLine(question, mine == null ? marks : [...marks, { value: mine, kind: "own" }], label);
  const nobody = [el("p.muted", t("no_neighbours"))];

  if (summary) {
    const value = summary.values[position];
    if (value == null) return nobody;
    const label = t(["mean", "median"].includes(summary.format) ? summary.format : "summary");
    const digits = Math.abs(value) < 10 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 1 };
    return [
      el("h3", t("summary_of", { summary: label, count: summary.count })),
      el("p.figure", withUnit(formatNumber(value, digits), question)),
      line([{ value, kind: "summary" }], label),
    ];
  }

  const answers = neighbours
    .map(({ values, texts, carried }) => ({ value: values[position], text: texts?.[position], carried }))
    .filter(({ value }) => value != null);
  if (!answers.length) return nobody;
  const marks = answers.map(({ value, carried }) => ({ value, kind: carried ? "carried" : "other" }));
  return [
    el("h3", t("neighbours")),
    question.widget === "claim" ? claims(answers, votes, onVote) : list(question, answers),
    line(marks, t("others")),
    answers.some(({ carried }) => carried) && el("p.hint", t("carried_explained")),
  ];
}

const carriedTag = ({ carried }) => carried && el("span.tag", t("carried"));
const reason = ({ text }) => text && el("q", { dir: "auto" }, text);

function list(question, answers) {
  const wordy = question.widget === "text" || answers.some(({ text }) => text);
  // A row of bare numbers is easier to compare, and the field below names the unit.
  const shown = wordy ? question : { ...question, unit: "" };
  const item = (answer) =>
    el("li", el("bdi.value", formatValue(shown, answer.value)), carriedTag(answer), reason(answer));
  const scrolls = answers.length > LONGEST_OPEN_LIST ? { tabindex: 0, "aria-label": t("neighbours") } : {};
  return el(`ul.answers${wordy ? ".rows" : ""}`, scrolls, answers.map(item));
}

function claims(answers, given, onVote) {
  const votes = new Map(given);
  const item = (value) => {
    const backers = answers.filter((answer) => answer.value === value);
    const choices = [true, false].map((agrees) =>
      button(`vote.${agrees ? "agree" : "disagree"}`, t(agrees ? "agree" : "disagree"), () => {
        if (votes.get(value) === agrees) votes.delete(value);
        else votes.set(value, agrees);
        mark();
        onVote([...votes]);
      }),
    );
    const mark = () =>
      choices.forEach((node, index) => node.setAttribute("aria-pressed", votes.get(value) === !index));
    mark();
    return el(
      "li.claim",
      el(
        "span",
        el("bdi.value", value),
        backers.length > 1 && el("span.muted", ` × ${backers.length}`),
        carriedTag({ carried: backers.every((b) => b.carried) }),
      ),
      el("span.votes", { role: "group", "aria-label": value }, choices),
      backers.map(reason),
    );
  };
  return el("ul.answers.rows", [...new Set(answers.map(({ value }) => value))].map(item));
}
