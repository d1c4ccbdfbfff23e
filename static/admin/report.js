// Makes the framed report part of the page: one heading and one scroll bar.

const frame = document.querySelector("iframe.report");

function blendIn() {
  const { body, documentElement: page } = frame.contentDocument;
  if (!body?.querySelector("main")) return;
  Object.assign(body.style, { maxWidth: "none", padding: 0 });
  for (const repeated of body.querySelectorAll("header > :is(.brand, h1)")) repeated.remove();
  const subtitle = body.querySelector(".subtitle");
  if (subtitle?.textContent === document.querySelector(".tabs [aria-current]")?.textContent) subtitle?.remove();
  new ResizeObserver(() => (frame.style.height = `${page.offsetHeight + 4}px`)).observe(page);
}

frame.addEventListener("load", blendIn);
blendIn();
