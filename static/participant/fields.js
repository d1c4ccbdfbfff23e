// The controls of one question. Each reads and writes `entry`, that question's part of the draft.

import { send } from "./connection.js";
import { button, el, formatNumber, formatValue, hasText, t } from "./dom.js";

const MAX_TEXT = 500;
const LONGEST_ECHO = 100;
const ECHO_DELAY_MS = 300;

const length = (text) => (typeof text === "string" ? [...text].length : 0);
export const isBlank = ({ value = "" }) => String(value).trim() === "";

/** A number that was kept, or picked among readings, goes as a number: its text could be read two ways. */
export const valueToSend = (entry) => entry.exact ?? (isBlank(entry) ? "" : entry.value);

/** What can be told without the server, so that it is told while offline too. */
export function problemsOf(question, entry) {
  return [
    isBlank(entry) && !question.optional && { field: "value", code: "required" },
    length(entry.value) > MAX_TEXT && { field: "value", code: "too_long" },
    length(entry.text) > MAX_TEXT && { field: "text", code: "too_long" },
    question.confidence && !entry.confidence && { field: "confidence", code: "required" },
  ].filter(Boolean);
}

/** The controls by the protocol's field names. Each has `node`, `set(value)`, `complain(problem)` and `focus()`. */
export function fields(question, id, entry, changed) {
  const store = (name) => (value) => {
    entry[name] = value;
    changed();
  };
  const widgets = { number: numberField, scale: optionsField, choice: optionsField };
  const controls = { value: (widgets[question.widget] ?? textField)(question, id, entry, store("value")) };
  if (question.justification) {
    const box = el("textarea", { rows: 2 });
    controls.text = typed(question, box, `${id}-text`, t("justification"), entry.text, store("text"));
  }
  if (question.confidence) {
    const name = `${id}-confidence`;
    const ends = el(
      "p.ends",
      { id: `${name}-ends` },
      el("span", t("confidence_low")),
      el("span", t("confidence_high")),
    );
    const levels = ["1", "2", "3", "4", "5", "6"];
    controls.confidence = radios(question, name, "levels", levels, entry.confidence, store("confidence"));
    controls.confidence.label(el("p.label", { id: `${name}-label` }, t("confidence")), ends);
  }
  return controls;
}

function wording(question, { code }) {
  const { minimum, maximum } = question;
  const limit = { too_small: minimum, too_large: maximum, too_long: MAX_TEXT }[code];
  if (limit === undefined && code.startsWith("too_")) return t("problem_other");
  return t(hasText(`problem_${code}`) ? `problem_${code}` : "problem_other", { limit: formatNumber(limit) });
}

function withRemark(question, control, id) {
  const remark = el("div.remark", { id: `${id}-remark`, "aria-live": "polite" });
  control.setAttribute("aria-describedby", remark.id);
  const complain = (problem) => {
    control.setAttribute("aria-invalid", Boolean(problem));
    remark.replaceChildren(problem ? el("p.problem", wording(question, problem)) : "");
  };
  return { remark, complain };
}

function typed(question, input, id, label, initial, store) {
  const { remark, complain } = withRemark(question, input, id);
  Object.assign(input, { id, value: initial ?? "", autocomplete: "off", dir: "auto" });
  const set = (text) => {
    if (input.value !== text) input.value = text;
    store(text);
    // A maxlength would cut pasted text short without a word.
    complain(length(text) > MAX_TEXT && { code: "too_long" });
  };
  input.addEventListener("input", () => set(input.value));
  const box = el("div.box", input);
  const node = el("div.field", el("label.label", { for: id, id: `${id}-label` }, label), box, remark);
  return { node, box, remark, set, complain, focus: () => input.focus() };
}

function textField(question, id, entry, store) {
  const input = question.widget === "text" ? el("textarea", { rows: 2 }) : el("input", { type: "text" });
  input.setAttribute("aria-labelledby", `${id}-prompt ${id}-label`);
  return typed(
    question,
    input,
    id,
    t(question.widget === "claim" ? "your_claim" : "your_answer"),
    entry.value,
    store,
  );
}

function numberField(question, id, entry, store) {
  // A phone's number pad has no minus sign.
  const inputmode = question.minimum >= 0 ? (question.whole ? "numeric" : "decimal") : "text";
  const input = el("input.number", { type: "text", inputmode, spellcheck: "false" });
  input.setAttribute("aria-labelledby", `${id}-prompt ${id}-label ${id}-unit`);
  const field = typed(question, input, id, t("your_answer"), entry.value, store);
  field.box.append(el("span.unit", { id: `${id}-unit` }, question.unit));
  const echo = (value) => {
    field.complain(null);
    field.remark.replaceChildren(el("p.echo", t("read_as", { value: formatValue(question, value) })));
  };

  let timer;
  let judged = false; // a slow echo must not replace the verdict on the same text
  function askSoon() {
    clearTimeout(timer);
    if (isBlank(entry) || entry.exact != null || entry.value.length > LONGEST_ECHO) return;
    timer = setTimeout(
      () => send({ type: "read", question: question.key, text: entry.value }),
      ECHO_DELAY_MS,
    );
  }
  input.addEventListener("input", () => {
    judged = false;
    delete entry.exact;
    store(input.value);
    askSoon();
  });
  askSoon();

  function set(value) {
    entry.exact = value;
    field.set(formatNumber(value, { maximumSignificantDigits: 15, useGrouping: false }));
    echo(value);
  }

  function complain(problem) {
    judged = true;
    field.complain(problem);
    if (problem?.code !== "ambiguous") return;
    const pick = (value) => () => {
      set(value);
      input.focus();
    };
    field.remark.append(
      el(
        "p.readings",
        problem.readings.map((value) => button("chip", formatValue(question, value), pick(value))),
      ),
    );
  }

  function hear(reading) {
    if (judged || reading.text !== entry.value || entry.exact != null) return;
    if (!reading.code) return echo(reading.value);
    complain(reading);
    // They may be halfway through a number, so this is advice until they try to send it.
    input.setAttribute("aria-invalid", false);
    field.remark.firstChild.className = "advice";
  }
  return { ...field, set, complain, hear };
}

function optionsField(question, id, entry, store) {
  const scale = question.widget === "scale";
  const labels = question.options.map((option, index) => [
    scale && el("span.position", `${index + 1}`),
    el("span", option),
  ]);
  const field = radios(question, id, "options", labels, entry.value, store);
  field.node.firstChild.setAttribute("aria-labelledby", `${id}-prompt`);
  return field;
}

function radios(question, id, style, labels, initial, store) {
  const inputs = labels.map((_, index) =>
    el("input", {
      type: "radio",
      name: id,
      id: `${id}-${index + 1}`,
      checked: initial === index + 1,
      onchange: () => set(index + 1),
    }),
  );
  const group = el(
    `div.${style}`,
    { role: "radiogroup" },
    labels.map((label, index) => el("label", inputs[index], label)),
  );
  const { remark, complain } = withRemark(question, group, id);
  function set(position) {
    inputs[position - 1].checked = true;
    store(position);
    complain(null);
  }
  function label(above, below) {
    group.before(above);
    group.after(below);
    group.setAttribute("aria-labelledby", `${above.id} ${below.id}`);
  }
  const focus = () => (inputs.find((input) => input.checked) ?? inputs[0]).focus();
  return { node: el("div.field", group, remark), set, complain, focus, label };
}
