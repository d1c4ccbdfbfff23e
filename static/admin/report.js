// The report's frame grows to its content, so that the page has one scroll bar.

const frame = document.querySelector("iframe.report");

function follow() {
  const page = frame.contentDocument?.documentElement;
  if (page) new ResizeObserver(() => page.isConnected && page.offsetHeight > 100 && (frame.style.height = `${page.offsetHeight + 4}px`)).observe(page);
}

frame.addEventListener("load", follow);
follow();
