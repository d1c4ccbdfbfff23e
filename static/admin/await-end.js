// Loads the page again when the session ends.

import { poll } from "./poll.js";

poll(
  () => document.getElementById("running").dataset.state,
  (state) => {
    document.getElementById("phase").textContent = `Now: ${state.phase.toLowerCase()}.`;
    if (state.ended) location.replace(location.pathname);
    return state.ended;
  },
);
