// What must outlive a refresh or a change of tab: the draft, unacknowledged frames and viewing times.

let place = null;
let items = {};

function tryStorage(use) {
  try {
    if (place) use(localStorage);
  } catch {
    // Storage is blocked or full. The page still works; only a refresh forgets.
  }
}

export function openMemory(seat) {
  if (place === (place = `crowdwise ${seat}`)) return;
  items = {};
  tryStorage((storage) => (items = JSON.parse(storage.getItem(place)) ?? {}));
}

export const recall = (name) => items[name];

export function remember(name, value) {
  items[name] = value;
  tryStorage((storage) => storage.setItem(place, JSON.stringify(items)));
}

/** Leaves nothing of the participant on a shared computer. */
export function forgetAll() {
  items = {};
  tryStorage((storage) => storage.removeItem(place));
}
