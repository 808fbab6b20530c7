// Tells of each lookup of a name that Lightpanda lacks. A lookup that finds nothing ends at the far
// end of the prototype chain, so a proxy listens there, and the name stays absent.
//
// `lacking` has the names that only Chromium has, by interface.
function lookupWatcher(lacking) {
  // Lightpanda answers for these by rules of its own, which it skips if a proxy is in the chain.
  const DYNAMIC = /(?:List|Collection|Map|Array)$|^(?:CSSStyle(?:Declaration|Properties)|Plugin|Storage|Date)$/;

  const { getPrototypeOf, hasOwn } = Object;
  const { isPrototypeOf } = Object.prototype;
  const { get, set, setPrototypeOf } = Reflect;
  const { EventTarget, HTMLFormElement, HTMLSelectElement } = window;
  const byName = document.getElementsByName.bind(document);
  const byId = document.getElementById.bind(document);
  const listeners = [];
  const tell = (name) => listeners.forEach((listener) => listener(name));

  // The same goes for the elements that a window, a document and a form find by their name.
  function named(self, name) {
    if (self instanceof HTMLFormElement && self !== HTMLFormElement.prototype) return self.elements.namedItem(name) ?? undefined;
    if (self instanceof HTMLSelectElement && /^\d/.test(name)) tell("options by index");
    if (self !== window && self !== document) return undefined;
    const [first] = byName(name);
    if (first?.localName === "iframe") return first.contentWindow;
    const element = first?.matches("embed, form, img, object") ? first : undefined;
    return (self === window && byId(name)) || element;
  }

  function listenBehind(last, models) {
    const asked = new Map();

    // The trap for `in` is not told which object was asked.
    function lookUp(name, self) {
      if (typeof name !== "string") return;
      if (!asked.has(name)) asked.set(name, models.filter(([owner]) => lacking[owner].includes(` ${name} `)));
      const isLacking = ([, model]) => !self || model === self || isPrototypeOf.call(model, self);
      if (asked.get(name).some(isLacking)) tell(name);
    }

    const end = new Proxy({}, {
      has: (target, name) => (lookUp(name), name in target),
      ownKeys: () => (tell("for…in"), []),
      set: (target, name, value, self) => (lookUp(name, self), set(target, name, value, self)),
      get(target, name, self) {
        lookUp(name, self);
        // A test of an object's own names does not come this far, but the lookup of its method does.
        if (name === "hasOwnProperty" && platform.has(self)) tell(name);
        const isNamed = last === EventTarget.prototype && typeof name === "string" && !(name in target);
        return isNamed ? named(self, name) : get(target, name, self);
      },
    });
    setPrototypeOf(last, end);
  }

  function lastOf(object) {
    while (getPrototypeOf(object) !== Object.prototype) object = getPrototypeOf(object);
    return object;
  }

  const owners = Object.keys(lacking).filter((owner) => owner !== "Window" && window[owner] && !DYNAMIC.test(owner));
  const models = owners.map((owner) => [owner, window[owner].prototype ?? window[owner]]);
  const platform = new Set([window, navigator, ...models.map(([, model]) => model)]);
  for (const [last, group] of Map.groupBy(models, ([, model]) => lastOf(model))) listenBehind(last, group);

  // The window gets a proxy of its own, in the place where Chromium keeps its named elements.
  const isInherited = (name) => typeof name !== "string" || hasOwn(EventTarget.prototype, name) || name in Object.prototype;
  function global(name) {
    if (lacking.Window.includes(` ${name} `)) tell(name);
    return named(window, name);
  }
  const globals = new Proxy(Object.create(EventTarget.prototype), {
    has: (target, name) => (isInherited(name) ? name in target : global(name) !== undefined),
    get: (target, name, self) => (isInherited(name) ? get(target, name, self) : global(name)),
  });
  setPrototypeOf(Window.prototype, globals);

  return { platform, onMiss: (listener) => listeners.push(listener) };
}
