// Brings in what a page loads only once it is seen, and waits for its pictures and fonts.
function screenshotPreparer({ sleep, everywhere }, { frame }) {
  const POLL = 25;

  const isPending = (image) => !image.complete && image.checkVisibility();
  const moveTo = (top) => scrollTo({ top, left: 0, behavior: "instant" });

  // Resolves to whether everything arrived within `budget` milliseconds.
  return async function revealAll({ maxHeight, budget }) {
    const deadline = Date.now() + budget;
    const height = () => Math.min(maxHeight, document.scrollingElement?.scrollHeight ?? 0);
    // A feed would grow for as long as it is scrolled, so the end is the one that it has now.
    for (let top = 0, end = height(); top < end; top += innerHeight * 0.8) {
      moveTo(top);
      await frame();
      await frame();
    }
    const shown = () => everywhere("img").filter((image) => image.getBoundingClientRect().top + scrollY < maxHeight);
    for (const image of shown()) if (image.loading === "lazy") image.loading = "eager";
    moveTo(0);
    await frame();
    while (shown().some(isPending) || document.fonts.status === "loading") {
      if (Date.now() >= deadline) return false;
      await sleep(POLL);
    }
    return true;
  };
}
