// Notes every reason to think that Chromium might make more of the page than Lightpanda does. A
// page with none is audited less, so an interface counts against it unless it is listed as sound.
// `python -m benchmarks.evidence` checks these lists against both browsers.
function doubtFinder({ hook, everywhere, isAnimating }, { state: scrolling, isReactRoot }, lookups, lacking) {
  const words = (list) => new RegExp(`^(?:${list.trim().split(/\s+/).join("|")})$`);

  // The language itself, which is V8 in both, and the interfaces that Lightpanda has in full.
  const SOUND = words(`
    Object Function Boolean Symbol Number BigInt Math Date String RegExp JSON Promise Proxy Reflect
    .*Array .*ArrayBuffer DataView Atomics (Weak)?(Map|Set) WeakRef FinalizationRegistry Iterator
    .*DisposableStack (?!Media|Geo).*Error Intl WebAssembly Infinity NaN
    Window Navigator Location History Storage Crypto Performance(Mark|Measure)? IdleDeadline CSS
    EventTarget (?!Device|MediaQuery|Animation|Toggle).*Event Abort(Controller|Signal) Message(Channel|Port)
    Node NodeList NodeFilter NodeIterator TreeWalker Attr NamedNodeMap CharacterData Text Comment
    (HTML)?Document DocumentFragment DocumentType DOMImplementation DOMParser DOMException
    DOMTokenList DOMStringMap Element SVGElement ShadowRoot CustomElementRegistry (Abstract)?Range
    HTML(?!Canvas|Media|Video|Audio|Track|IFrame|FrameSet|Object|Embed|Marquee).* RadioNodeList
    Image Option Mutation(Observer|Record) XPath.* CSSStyle(Declaration|Properties|Sheet)
    XMLHttpRequest.* Request Response Headers FormData Blob URL URLSearchParams Text(En|De)coder`);

  // An object of these comes only from an interface that is watched, and watching takes time.
  const DERIVED = words(`
    .*Context2D Canvas(Gradient|Pattern) TextMetrics WebGL.* WEBGL.* IDB(?!Factory).* Cache Lock CryptoKey
    SVG(?!Animated|Graphics|Geometry|TextContent|SVG).* .*Node AudioParam TextTrack.* VTT.* Animation
    Performance(Entry|.*Timing|Navigation) EventCounts Geolocation.+ .*ObserverEntry.* ServiceWorker.*
    ElementInternals CustomStateSet Selection CrossOriginWindow HTMLFrameSetElement DataTransferItem.*
    .*StreamDefault.* CSS.*Rule.* Navigation.+`);

  // What the sound interfaces only pretend to have, or answer in another way, by the kind of doubt.
  const LAYOUT = "getBoundingClientRect getClientRects";
  const FAKED = {
    layout: {
      Window: `innerWidth innerHeight outerWidth outerHeight screenX screenY screenLeft screenTop
        scrollX scrollY pageXOffset pageYOffset scroll scrollTo scrollBy`,
      Document: "elementFromPoint elementsFromPoint",
      Element: `${LAYOUT} clientWidth clientHeight clientTop clientLeft offsetWidth offsetHeight offsetTop
        offsetLeft offsetParent scrollWidth scrollHeight scrollTop scrollLeft scroll scrollTo scrollBy
        scrollIntoView scrollIntoViewIfNeeded`,
      Range: LAYOUT,
      HTMLImageElement: "width height naturalWidth naturalHeight complete currentSrc decode",
    },
    style: {
      Window: "getComputedStyle matchMedia",
      Document: "styleSheets fonts getAnimations",
      Element: "checkVisibility animate getAnimations",
      HTMLElement: "innerText outerText",
      HTMLStyleElement: "sheet",
      CSSStyleSheet: "cssRules",
      CSS: "supports",
    },
    browser: {
      Window: "open close stop focus blur alert confirm prompt getSelection",
      Navigator: `appVersion platform vendor webdriver plugins userAgentData hardwareConcurrency
        deviceMemory globalPrivacyControl permissions storage locks geolocation modelContext`,
      History: "length back forward go",
      Performance: "getEntries getEntriesByType getEntriesByName timing navigation eventCounts",
      Document: "write writeln open getSelection lastModified fullscreenEnabled",
      Element: "focus requestFullscreen setHTML",
      HTMLElement: "showPopover togglePopover isContentEditable attachInternals",
      DOMImplementation: "createDocument",
      HTMLDialogElement: "show showModal",
      HTMLInputElement: "validationMessage",
      Crypto: "subtle",
      XMLHttpRequest: "responseXML",
      Response: "body",
    },
  };
  const isFakedSelector = (text) =>
    typeof text === "string" &&
    /:(?:dir|open|focus|default|in-range|out-of-range|optional|state|host|user-|fullscreen|autofill|has-slotted|paused|playing|-webkit-)|\*\|/.test(text);
  // And what they get wrong only for some arguments.
  const FAKED_FOR = [
    ["DOMParser", "parseFromString", (_, type) => type !== "text/html"],
    ["XMLHttpRequest", "overrideMimeType", (type) => /charset/i.test(type)],
    ["Document", "createEvent", (type) => type === "TouchEvent"],
    ["DOMTokenList", "supports", (token) => !/^(module)?preload$/.test(token)],
    ["HTMLScriptElement", "async", (isAsync) => !isAsync], // Such scripts do not keep their order.
    ...["Document", "DocumentFragment", "Element"].flatMap((type) =>
      ["querySelector", "querySelectorAll", "matches", "closest"].map((name) => [type, name, isFakedSelector]),
    ),
  ];
  // Chromium sends these unasked, and Lightpanda never does.
  const EVENTS = /^(?:webkit)?(?:animation(?:start|end|iteration|cancel)|transition(?:run|start|end|cancel))$|^(?:resize|select|scroll\w*|(?:before)?toggle|pagereveal|contentvisibility\w+|securitypolicyviolation|device(?:motion|orientation\w*))$/i;
  const HANDLERS = Object.keys(window).filter((name) => name.startsWith("on") && EVENTS.test(name.slice(2)));
  const ELEMENTS = `iframe, frame, object, embed, video, audio, marquee, svg script, svg[onload], animate, set,
    meta[http-equiv=refresh i], meta[http-equiv=content-security-policy i], link[rel~=prefetch],
    script[type*=script i]:not([type="text/javascript" i], [type="application/javascript" i]),
    :not(:defined), [is], [autofocus], [onerror], ${HANDLERS.map((name) => `[${name}]`)}`;
  // Libraries, known by a global of theirs, ask for these on any page, and build the same without them.
  const ROUTINE = {
    litHtmlVersions: ["trustedTypes"],
    __svelte: ["trustedTypes"],
    __VUE__: ["trustedTypes", "MathMLElement"],
  };
  const ROUTINE_IN_REACT = ["AnimationEvent", "TransitionEvent", "scheduling"];

  const doubts = {};
  const firstLocation = location;
  let hasReact = false;
  const note = (kind, detail) => void (doubts[kind] ??= String(detail).slice(0, 200).toWellFormed());
  const { getOwnPropertyDescriptor, getOwnPropertyNames, defineProperty, hasOwn, keys } = Object;
  const { apply } = Reflect;

  // Has `seen(self, args)` called before each use of a method or an accessor.
  function watch(owner, name, seen, parts = ["value", "get", "set"]) {
    const property = owner && getOwnPropertyDescriptor(owner, name);
    if (!property?.configurable) return;
    const used = parts.filter((part) => typeof property[part] === "function");
    const traps = { apply: (original, self, args) => (seen(self, args), apply(original, self, args)) };
    for (const part of used) property[part] = new Proxy(property[part], traps);
    if (used.length) defineProperty(owner, name, property);
  }

  // The window has copies of its interface's members, and a namespace has no prototype.
  const holdersOf = (type) => (type === "Window" ? [window, Window.prototype] : [window[type]?.prototype ?? window[type]]);

  // Interfaces

  const types = getOwnPropertyNames(window).filter((name) => /^[A-Z]/.test(name));
  // An older build lacks more than is on record.
  const isKnownBuild = types.length >= lacking.interfaces;
  const unsound = new Map(types.filter((type) => !SOUND.test(type) && !DERIVED.test(type)).map((type) => [window[type].prototype, type]));
  for (const [prototype, type] of unsound) {
    const seen = () => note("interface", type);
    for (const owner of prototype ? [prototype, window[type]] : []) {
      for (const name of getOwnPropertyNames(owner)) if (!/^(?:constructor|length|name|prototype|[A-Z_]+)$/.test(name)) watch(owner, name, seen);
    }
  }
  // These work without a further call.
  for (const type of ["Worker", "SharedWorker", "WebSocket", "EventSource", "Audio"]) {
    hook(window, type, (_, call) => (note("interface", type), call()));
  }

  for (const [kind, members] of Object.entries(FAKED)) {
    for (const [type, names] of Object.entries(members)) {
      for (const name of names.split(/\s+/)) {
        const parts = /^(inner|outer)Text$/.test(name) ? ["get"] : undefined;
        for (const owner of holdersOf(type)) watch(owner, name, () => note(kind, name), parts);
      }
    }
  }
  for (const [type, name, isFaked] of FAKED_FOR) {
    watch(holdersOf(type)[0], name, (_, args) => isFaked(...args) && note("browser", `${name}: ${args.at(-1)}`), ["value", "set"]);
  }
  watch(HTMLScriptElement, "supports", (_, [type]) => /^(module|importmap)$/.test(type) || note("browser", "supports"));
  watch(HTMLElement.prototype, "hidden", (element, [value = element.getAttribute("hidden")]) => {
    if (value === "until-found") note("browser", value);
  });
  // In Chromium a control hides the form's property of the same name.
  for (const name of ["name", "action", "method", "target"]) {
    watch(HTMLFormElement.prototype, name, (form) => form.elements.namedItem(name) && note("browser", `form.${name}`), ["get"]);
  }
  // Chromium has this only on a page that is isolated from other origins.
  let shared = window.SharedArrayBuffer;
  defineProperty(window, "SharedArrayBuffer", {
    get: () => (note("browser", "SharedArrayBuffer"), shared),
    set: (value) => void (shared = value),
    configurable: true,
  });

  // Feature tests

  const missed = new Set();
  lookups.onMiss((name) => missed.add(name));

  // These look at one object and not along its chain, so they are followed by a lookup that does.
  const { platform } = lookups;
  for (const name of ["hasOwn", "getOwnPropertyDescriptor"]) {
    watch(Object, name, (_, [owner, key]) => platform.has(owner) && key in owner);
  }
  watch(Object.prototype, "hasOwnProperty", (owner, [key]) => platform.has(owner) && key in owner);
  for (const [namespace, name] of [[Object, "keys"], [Object, "getOwnPropertyNames"], [Reflect, "ownKeys"]]) {
    watch(namespace, name, (_, [owner]) => platform.has(owner) && missed.add(name));
  }

  // A newer build may only pretend to have what this one lacks.
  for (const [type, names] of types.length > lacking.interfaces ? Object.entries(lacking.names) : []) {
    for (const name of names.trim().split(" ")) {
      for (const owner of holdersOf(type)) watch(owner, name, () => note("interface", name));
    }
  }

  // No proxy can see a test such as `"anchorName" in style`, but it leaves an element unstyled or unused.
  const styled = new Set();
  watch(Element.prototype, "style", (element) => styled.size < 1000 && styled.add(element), ["get"]);
  const isUnused = (element) => element.matches(hasReact ? "html, body" : "html, body, :not([style])") || !element.parentNode;

  // Events

  for (const owner of [EventTarget.prototype, window]) {
    watch(owner, "addEventListener", (target, [type]) => {
      if (target && unsound.has(Object.getPrototypeOf(target))) note("event", type);
      if (typeof type !== "string" || !EVENTS.test(type)) return;
      if (target && isReactRoot(target)) hasReact = true;
      else note("event", type);
    });
  }
  for (const owner of [window, Document.prototype, HTMLElement.prototype, HTMLBodyElement.prototype]) {
    for (const name of HANDLERS) watch(owner, name, () => note("event", name), ["set"]);
  }

  // React listens to every event at its root, and keeps the handlers with each element's props.
  function reactHandlers(element) {
    const props = keys(element).find((key) => key.startsWith("__reactProps"));
    return keys(props ? element[props] : {}).filter((name) => EVENTS.test(name.replace(/^on|Capture$/g, "")));
  }

  // Errors

  for (const level of ["error", "warn"]) hook(console, level, (_, call) => (note("error", `console.${level}`), call()));
  watch(window, "reportError", () => note("error", "reportError"));

  function conclude() {
    const routine = keys(ROUTINE).flatMap((library) => (hasOwn(window, library) ? ROUTINE[library] : []));
    if (hasReact) routine.push(...ROUTINE_IN_REACT);
    for (const name of missed) if (!routine.includes(name)) note("missing", name);
    // React and jQuery each keep an element or two for their own tests.
    const allowed = (hasReact ? 1 : 0) + (hasOwn(window, "jQuery") ? 3 : 0);
    if ([...styled].filter(isUnused).length > allowed) note("style", "a test of CSS properties");
    if (scrolling.scrolled) note("layout", "scrolling");
    // Lightpanda's frames come faster, so the wait for an animation ends sooner.
    if (isAnimating()) note("layout", "requestAnimationFrame");
    for (const element of everywhere(ELEMENTS)) note("element", element.localName);
    for (const name of hasReact ? everywhere("*").flatMap(reactHandlers) : []) note("event", name);
    // A change of fragment makes a new one, and a router that kept the old one reads the old route.
    if (location !== firstLocation) note("browser", "location");
    if (document.characterSet !== "UTF-8") note("browser", document.characterSet);
    return doubts;
  }

  // Gives null if there is no telling.
  return () => {
    try {
      return isKnownBuild ? conclude() : null;
    } catch {
      return null; // The page has replaced parts of the DOM's interface.
    }
  };
}
