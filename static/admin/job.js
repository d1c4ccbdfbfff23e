// Follows a background job, and loads the page again when it ends.

import { poll } from "./poll.js";

const box = document.querySelector(".job");
const bar = box.querySelector("progress");

function showOutcome() {
  const address = new URL(location.pathname, location);
  address.searchParams.set("job", box.dataset.job);
  if ("download" in box.dataset) address.searchParams.set("save", "1");
  location.replace(address);
  return true;
}

box.querySelector("form")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  await fetch(event.target.action, { method: "POST", body: new FormData(event.target) });
  showOutcome();
});

if (bar) {
  poll(
    () => box.dataset.state,
    (job) => {
      if (job.share) bar.value = job.share;
      box.querySelector("[role=status]").textContent = job.doing;
      return job.finished && showOutcome();
    },
    (status) => (status === 404 || status === 401) && showOutcome(),
  );
}
