// Starts the program that this page needs.
const page = document.documentElement;
const query = new URLSearchParams(location.search);
const isEmbedded = page.dataset.page === "embed";
page.dataset.root = new URL("..", import.meta.url).href;

if (isEmbedded) {
  page.dataset.theme = query.get("theme") ?? "";
  // The height is all that the page around the frame is ever told.
  new ResizeObserver(() => parent.postMessage({ cardstockHeight: document.body.offsetHeight }, "*")).observe(document.body);
  addEventListener("message", ({ source, data }) => {
    if (source === parent && data?.cardstockTheme) page.dataset.theme = data.cardstockTheme;
  });
}

const isEditor = isEmbedded ? query.get("view") === "editor" : page.dataset.page === "editor";
try {
  const program = isEditor ? await import("./editor.js") : await import("./tester.js");
  await program.start();
} catch (error) {
  document.body.textContent = `Cardstock could not start (${error}). Reload the page.`;
}
