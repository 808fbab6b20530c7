// Runs before a page's own scripts, and tells when they have finished building it.
//
// Work that happens once is waited for. Work that recurs (a clock, a carousel, a poller) is waited
// for only while the page keeps growing. Requests are followed from outside, in traffic.py.
function tracker() {
  const QUIET = 100; // Milliseconds without a change to the DOM.
  const HORIZON = 3200; // The longest timer that is waited for.
  const PATIENCE = 1500; // How long after the last growth recurring work still counts,
  const IDLE_TURNS = 20; // and for how many of its turns.
  const REPLY = 2000; // How long a worker, a socket or a database has to answer.
  const LOAD = 5000; // How long frames and styles may hold up the load event.
  const POLL = 25;
  const LOADING = /(?:loading|fetching|please wait)(?: \w+){0,3} ?(?:\.\.|…)|^\s*loading\s*$/i;
  const SPINNERS = "[aria-busy=true], [class*=spinner i], [class*=skeleton i]";
  const TROUBLE = /something went wrong|an error (?:has )?occurred|(?:failed to|could ?n.t) (?:load|fetch)/i;

  const now = performance.now.bind(performance);
  const later = setTimeout.bind(window);
  const listen = EventTarget.prototype.addEventListener;
  const { checkVisibility } = Element.prototype;
  const sourceOf = Function.prototype.toString;
  const NativePromise = Promise;
  const NativeRoot = ShadowRoot;
  const sleep = (ms) => new NativePromise((wake) => later(wake, ms));

  // A browser copies this from Accept-Language, and Intl throws on anything but a language.
  if (navigator.language === "*") {
    Object.defineProperty(Navigator.prototype, "language", { get: () => "en-US" });
    Object.defineProperty(Navigator.prototype, "languages", { get: () => ["en-US"] });
  }

  // Only Lightpanda has these, and a page would take it for a touch screen.
  for (const { prototype } of [Document, HTMLElement]) {
    for (const phase of "ontouchstart" in window ? [] : ["start", "move", "end", "cancel"]) delete prototype[`ontouch${phase}`];
  }

  // In Chromium these are the object's own, and routers copy them with `{...location}`.
  for (const name of Object.hasOwn(location, "href") ? [] : "href origin protocol host hostname port pathname search hash".split(" ")) {
    Object.defineProperty(location, name, { ...Object.getOwnPropertyDescriptor(Location.prototype, name), enumerable: true });
  }

  // A proxy keeps the name, the statics and the prototype, which pages inspect.
  function hook(owner, name, around) {
    if (typeof owner?.[name] !== "function") return;
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, args) => around(args, () => Reflect.apply(original, self, args), self),
      construct: (original, args, kind) => around(args, () => Reflect.construct(original, args, kind)),
    });
  }

  // What lies behind this document in a reused tab's history is another page of the job.
  function goInHistory(steps, call) {
    const entries = window.navigation?.entries();
    const here = window.navigation?.currentEntry?.index;
    if (!entries || !steps || entries[here + steps]?.sameDocument) call();
  }
  hook(History.prototype, "back", (_, call) => goInHistory(-1, call));
  hook(History.prototype, "go", ([steps], call) => goInHistory(Number(steps), call));

  // The DOM

  const born = now();
  const roots = new Set();
  const most = { text: 0, elements: 0 };
  let changedAt = born;
  let grewAt = born;
  let growths = 0;
  let measured = false;

  const observer = new MutationObserver(() => {
    changedAt = now();
    measured = false;
  });
  const watch = (node) => observer.observe(node, { subtree: true, childList: true, characterData: true });
  const liveRoots = () => [...roots].filter((root) => root.host.isConnected);
  watch(document);

  hook(Element.prototype, "attachShadow", (_, call) => {
    const root = call();
    if (!(root instanceof NativeRoot)) return root;
    roots.add(root);
    watch(root);
    return root;
  });

  function measure() {
    if (measured || !document.body) return;
    measured = true;
    const size = { text: 0, elements: 0 };
    for (const tree of [document.body, ...liveRoots()]) {
      size.text += tree.textContent.length;
      size.elements += tree.querySelectorAll("*").length;
    }
    // A counter gains a digit now and then, and that is not growth.
    if (size.text > most.text + 3 || size.elements > most.elements) {
      most.text = Math.max(most.text, size.text);
      most.elements = Math.max(most.elements, size.elements);
      growths++;
      renewPatience();
    }
  }

  // Timers

  const timers = new Map();
  const turns = new Map();
  // What a timer sets off, a navigation above all, shows only after another turn of the event loop.
  let justFired = false;

  function renewPatience() {
    grewAt = now();
    for (const record of [tasks, ...turns.values()]) record.idle = 0;
  }

  // After a scroll or a click that made the page grow there will be another, so the intervals that
  // were already running can have their chance then, unless the growth is their own doing.
  function deferIntervals() {
    measure();
    for (const timer of timers.values()) if (timer.repeats) timer.untilGrowth = growths;
  }

  function turnsOf(callback) {
    const source = sourceOf.call(callback);
    if (!turns.has(source)) turns.set(source, { taken: 0, idle: 0, delays: new Set() });
    return turns.get(source);
  }

  function trackTimers(start, cancel, family, delayOf, repeats = false) {
    hook(window, start, (args, call) => {
      const callback = args[0];
      const delay = delayOf(args);
      const record = turnsOf(typeof callback === "function" ? callback : eval);
      const timer = { record, repeats, delay, due: now() + delay };
      const tick = () => {
        justFired ||= record.taken < 3;
        record.taken++;
        record.idle++;
        if (record.delays.size < IDLE_TURNS) record.delays.add(delay);
        if (repeats) timer.due = now() + delay;
        else timers.delete(key);
      };
      if (typeof callback === "function") {
        args[0] = function (...values) {
          tick();
          tasks.muted = record.taken > 3;
          try {
            return Reflect.apply(callback, this, values);
          } finally {
            tasks.muted = false;
          }
        };
      } else {
        later(() => (tick(), timers.delete(key)), delay);
      }
      const id = call();
      const key = family + id;
      timers.set(key, timer);
      return id;
    });
    hook(window, cancel, ([id], call) => (timers.delete(family + id), call()));
  }

  const stated = (args) => Math.max(0, Number(args[1]) || 0);
  trackTimers("setTimeout", "clearTimeout", "timer", stated);
  trackTimers("setInterval", "clearInterval", "timer", stated, true);
  trackTimers("requestAnimationFrame", "cancelAnimationFrame", "frame", () => 16);
  trackTimers("requestIdleCallback", "cancelIdleCallback", "idle", () => 50);

  function worthWaiting({ record, repeats, delay, due, untilGrowth }) {
    if (growths > untilGrowth && grewAt > due - delay + QUIET) return false;
    const recurs = record.delays.has(delay) || record.taken >= 3;
    if (!recurs) return delay <= HORIZON && now() < due + REPLY;
    // Every `await sleep()` has the same callback. Unlike a clock, it changes nothing meanwhile.
    const sleeps = !repeats && record.taken < 5 && changedAt <= grewAt + QUIET;
    if (sleeps && due <= grewAt + HORIZON) return true;
    return due <= grewAt + PATIENCE && record.idle < IDLE_TURNS;
  }

  // Tasks. Frameworks, React among them, put off their work with a message to themselves.
  // One that is posted by recurring work, such as an animation, counts only as that work does.

  const tasks = { muted: false, posted: false, seenAt: -Infinity, idle: 0 };
  const posting = (_, call) => ((tasks.posted ||= !tasks.muted), call());
  hook(window.MessagePort?.prototype, "postMessage", posting);
  hook(window.Scheduler?.prototype, "postTask", posting);
  hook(window.Scheduler?.prototype, "yield", posting);

  function hasTasks(time) {
    // Timed from here, since the script that posted one may have run on for long.
    if (tasks.posted) Object.assign(tasks, { posted: false, seenAt: time, idle: tasks.idle + 1 });
    return time - tasks.seenAt < QUIET && (time - grewAt < PATIENCE || tasks.idle < IDLE_TURNS);
  }

  // Answers from outside the page's thread

  const awaited = new Map();

  function expectEvent(source, ...events) {
    awaited.set(source, now() + REPLY);
    const answered = () => {
      if (awaited.delete(source)) changedAt = now();
    };
    for (const event of events) listen.call(source, event, answered, { once: true });
    return source;
  }

  function expectResult(promise) {
    awaited.set(promise, now() + REPLY);
    return promise.finally(() => {
      awaited.delete(promise);
      changedAt = now();
    });
  }

  for (const name of ["Worker", "WebSocket", "EventSource"]) {
    hook(window, name, (_, call) => expectEvent(call(), "message", "error", "close"));
  }
  hook(window.Worker?.prototype, "postMessage", (_, call, worker) => {
    if (now() - grewAt < PATIENCE) expectEvent(worker, "message", "error");
    return call();
  });
  hook(window.IDBFactory?.prototype, "open", (_, call) => expectEvent(call(), "success", "error"));
  for (const name of ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]) {
    hook(window.WebAssembly, name, (_, call) => expectResult(call()));
  }
  hook(window.ServiceWorkerContainer?.prototype, "register", (_, call, container) => {
    expectResult(container.ready);
    return call();
  });

  // Waiting

  // Polyfills of shadow DOM replace the document's with one that gives their own wrappers.
  const selectAll = document.querySelectorAll.bind(document);
  const everywhere = (selector) => [
    ...selectAll(selector),
    ...liveRoots().flatMap((root) => [...root.querySelectorAll(selector)]),
  ];

  // What these scripts offer in a frame of the same origin.
  const handleOf = (frame) => frame.contentDocument?.defaultView?.[Symbol.for("tiercrawl")];
  const frames = () => everywhere("iframe, frame");

  function missing(selector) {
    try {
      return everywhere(selector).length === 0 && !frames().some((frame) => frame.contentDocument?.querySelector(selector));
    } catch {
      return false; // Not CSS as this browser knows it.
    }
  }

  function busy(insist, deadline) {
    const time = now();
    const fired = justFired;
    justFired = false;
    if (hasTasks(time) || fired || document.readyState === "loading") return true;
    if (document.readyState !== "complete" && time - born < LOAD) return true;
    if (time - changedAt < QUIET && time - grewAt < PATIENCE) return true;
    for (const until of awaited.values()) if (insist || time < until) return true;
    for (const timer of timers.values()) {
      if (insist ? timer.due < deadline : worthWaiting(timer)) return true;
    }
    if (frames().some((frame) => handleOf(frame)?.busy())) return true;
    return insist && document.querySelector("meta[http-equiv=refresh i]") !== null;
  }

  const hasSpinner = () => everywhere(SPINNERS).some((node) => checkVisibility?.call(node));

  // Resolves when the page is idle or `budget` is spent, and not before `least`. While a selector
  // is unmatched, or the page may be a challenge, all pending work counts.
  async function settle({ budget, least, selectors, challenge }) {
    const deadline = now() + budget;
    if (least) await sleep(least);
    for (;;) {
      measure();
      const insist =
        selectors.some(missing) ||
        challenge === "likely" ||
        (challenge === "possible" && (document.body?.innerText ?? "").length < 200);
      const idle = !busy(insist, deadline);
      if (idle || now() >= deadline) {
        const loading = LOADING.test(document.body?.textContent ?? "") || hasSpinner();
        return { idle, insist, loading, growths, calm: now() - grewAt };
      }
      await sleep(POLL);
    }
  }

  const isActive = () => timers.size + awaited.size > 0;

  const isAnimating = () => [...timers.keys()].some((key) => key.startsWith("frame"));

  // Whether a timeout that was set after `start` is due by `end`.
  const timersBetween = (start, end) =>
    [...timers].some(([key, { repeats, due, delay }]) => key[0] === "t" && !repeats && due - delay >= start && due <= end);

  // Whether what a reader sees says that something is missing.
  function looksIncomplete() {
    const text = document.body?.innerText ?? "";
    return hasSpinner() || TROUBLE.test(text) || text.split("\n").some((line) => LOADING.test(line));
  }

  const growthCount = () => (measure(), growths);
  return {
    ...{ hook, sleep, everywhere, roots, liveRoots, handleOf, renewPatience, deferIntervals, growthCount },
    ...{ settle, busy: () => (measure(), busy(false, 0)), isActive, isAnimating, timersBetween, looksIncomplete },
  };
}
