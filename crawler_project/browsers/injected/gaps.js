// The names whose absence is likely to cost content, in the form that lookups.js takes.
const GAP_NAMES = {
  Window: " AudioContext caches createImageBitmap Path2D XSLTProcessor ",
  Navigator: " serviceWorker gpu ",
};

// Notes what a page asks for that Lightpanda lacks or only pretends to have. Every answer stays
// as it was, so a page's feature detection sees no difference.
function gapFinder({ hook }, { state: scrolling, innerPane }, lookups) {
  const LAYOUT = "offsetHeight offsetWidth offsetTop clientHeight clientWidth scrollHeight scrollWidth";

  const gaps = {};
  const note = (reason, detail) => (gaps[reason] ??= String(detail).slice(0, 200).toWellFormed());

  for (const canvas of [window.HTMLCanvasElement, window.OffscreenCanvas]) {
    hook(canvas?.prototype, "getContext", ([kind], call) => {
      note("canvas", `getContext("${kind}")`);
      return call();
    });
  }

  addEventListener("error", (event) => event.message && note("script_error", event.message));
  addEventListener("unhandledrejection", ({ reason }) => note("script_error", reason?.message ?? "rejection"));
  // Frameworks catch what a component throws, and only log it.
  hook(console, "error", (args, call) => {
    const fault = args.find((value) => value instanceof TypeError || value instanceof ReferenceError);
    if (fault) note("script_error", fault.message);
    return call();
  });

  lookups.onMiss((name) => {
    if (Object.values(GAP_NAMES).some((names) => names.includes(` ${name} `))) note(name === "serviceWorker" ? "service_worker" : "missing_api", name);
  });

  const isSparse = (element) => element.textContent.trim().length < 40;

  function measured(element, name) {
    if (scrolling.scrolled) note("infinite_scroll", `a scroll listener reads ${name}`);
    // Libraries test the browser on nameless elements of their own.
    // And a script that measures a box full of text is arranging it, not about to fill it.
    else if ((element.id || element.className) && isSparse(element)) note("missing_api", `layout (${name})`);
  }

  for (const name of LAYOUT.split(" ")) {
    const owner = [HTMLElement.prototype, Element.prototype].find((type) => Object.hasOwn(type, name));
    const property = owner && Object.getOwnPropertyDescriptor(owner, name);
    if (!property?.configurable) continue;
    hook(property, "get", (_, call, element) => (measured(element, name), call()));
    Object.defineProperty(owner, name, property);
  }
  for (const name of ["getBoundingClientRect", "getBBox", "getComputedTextLength"]) {
    for (const type of [Element, window.SVGGraphicsElement, window.SVGTextContentElement]) {
      if (!type || !Object.hasOwn(type.prototype, name)) continue;
      hook(type.prototype, name, (_, call, element) => (measured(element, name), call()));
    }
  }
  hook(window.ResizeObserver?.prototype, "observe", (_, call) => {
    note("missing_api", "layout (ResizeObserver)");
    return call();
  });

  return () => {
    if (scrolling.sentinel) note("infinite_scroll", "an IntersectionObserver waits for an element");
    if (innerPane()) note("virtual_list", "a script follows the scrolling of an element");
    return gaps;
  };
}
