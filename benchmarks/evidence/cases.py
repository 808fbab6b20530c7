"""Small pages that show their content only if something works, each for another cause.

A script calls ``show()`` to add the content, or ``show(value)`` to add a value that is compared.
"""

from collections.abc import Mapping
from typing import NamedTuple

from benchmarks.mixed.hosts import Reply
from benchmarks.mixed.prose import story

CONTENT = "The harbour ferry leaves from the north pier"
_FADE = (
    "<style>@keyframes k { to { opacity: 0 } } .a { animation: k 30ms } "
    "#b { transition: opacity 30ms }</style>"
)
_JS = "text/javascript"
_HOLD = "setTimeout(() => {}, 400);"


class Probe(NamedTuple):
    script: str
    markup: str = "<p id=b>Box</p>"
    headers: Mapping[str, str] = {}


def _when(*conditions: str) -> dict[str, Probe]:
    return {one: Probe(f"try {{ if ({one}) show() }} catch {{}}") for one in conditions}


def _value(*expressions: str) -> dict[str, Probe]:
    wrap = "(async () => show(await ({})))().catch(() => {{}})"
    return {one: Probe(wrap.format(one)) for one in expressions}


def _on(event: str, script: str, markup: str) -> dict[str, Probe]:
    """The event, heard in each of the three ways."""
    listeners = {
        "listener": f"b.addEventListener('{event}', () => show());",
        "property": f"b.on{event} = () => show();",
        "attribute": f"b.setAttribute('on{event}', 'show()');",
    }
    return {
        f"{event} {way}": Probe(listen + script + _HOLD, markup)
        for way, listen in listeners.items()
    }


DOUBTFUL: dict[str, Probe] = {
    **_when(
        # Layout
        "b.offsetWidth < 1500",
        "b.getBoundingClientRect().width < 1500",
        "b.getClientRects()[0].width < 1500",
        "document.documentElement.clientWidth < 1500",
        "document.elementFromPoint(900, 700) === document.documentElement",
        "innerWidth < 1500",
        "screen.height < 1000",
        "visualViewport.width < 1500",
        # Styles
        "matchMedia('(max-width: 1500px)').matches",
        "getComputedStyle(b).fontFamily.includes('Times')",
        "CSS.supports('color', 'red') && !CSS.supports('color', 'bogus')",
        "'anchorName' in document.documentElement.style",
        "document.createElement('div').style.webkitTransform !== undefined",
        "'anchorName' in b.style",
        "b.computedStyleMap().get('display')",
        "b.matches(':dir(ltr)')",
        "CSS.highlights",
        # Feature tests
        "'speechSynthesis' in window",
        "typeof RTCPeerConnection === 'function'",
        "window.Temporal",
        "self.PaymentRequest",
        "navigator.clipboard",
        "'mediaDevices' in navigator",
        "navigator.connection.effectiveType",
        "'serviceWorker' in navigator",
        "document.getAnimations",
        "'execCommand' in document",
        "'setPointerCapture' in Element.prototype",
        "'fetchPriority' in new Image()",
        "'loading' in HTMLIFrameElement.prototype",
        "'duplex' in Request.prototype",
        "new ReadableStream().tee()",
        "document.createElement('video').canPlayType('video/webm; codecs=\"vp9\"')",
        "document.createElement('canvas').toDataURL().length > 500",
        "document.createElement('canvas').getContext('webgl2')",
        "document.createElementNS('http://www.w3.org/2000/svg', 'svg').viewBox",
        "PerformanceObserver.supportedEntryTypes.includes('paint')",
        "performance.getEntriesByType('navigation').length",
        "performance.memory",
        "window.trustedTypes",
        "window.hasOwnProperty('speechSynthesis')",
        "Object.prototype.hasOwnProperty.call(window, 'speechSynthesis')",
        "Reflect.ownKeys(window).includes('chrome')",
        "typeof SharedArrayBuffer === 'undefined'",
        "Object.hasOwn(HTMLElement.prototype, 'spellcheck')",
        "Object.getOwnPropertyDescriptor(Navigator.prototype, 'clipboard')",
        "Object.keys(window).includes('chrome')",
        "document.createElement('link').relList.supports('prefetch')",
        "HTMLScriptElement.supports('speculationrules')",
        "console.timeStamp",
        "location.ancestorOrigins",
        # Which browser it is
        "window.chrome",
        "navigator.vendor.includes('Google')",
        "navigator.plugins.length",
        "navigator.productSub",
        "!navigator.userAgentData.brands.some((one) => one.brand === 'Lightpanda')",
        "Notification.permission",
    ),
    **_value(
        "import('/data.json', {with: {type: 'json'}}).then((module) => module.default.text)",
        "new DOMParser().parseFromString('<!DOCTYPE a [<!ENTITY e \"Ferry\">]><a>&e;</a>',"
        " 'text/xml').documentElement.textContent",
        "caches.open('a').then(() => 'Cached')",
        "navigator.storage.getDirectory().then(() => 'Stored')",
        "navigator.permissions.query({name: 'accelerometer'}).then((one) => one.state)",
        "b.animate({opacity: 0}, 30).finished.then((one) => one.currentTime)",
        "document.fonts.ready.then((fonts) => [...fonts].length + ' fonts')",
        "new Promise((done) => new ResizeObserver(([one]) => done(one.contentRect.width))"
        ".observe(b))",
        "new Promise((done) => new IntersectionObserver(([one]) => done(one.rootBounds.width))"
        ".observe(b))",
        "new Promise((done) => new PerformanceObserver(() => done('Painted'))"
        ".observe({type: 'paint', buffered: true}))",
        "new Promise((done) => navigator.geolocation.getCurrentPosition(done, done))",
        "new Promise((done) => new Worker('/worker.js').onmessage = (event) => done(event.data))",
    ),
    **_on("animationend", "b.className = 'a';", f"{_FADE}<p id=b>Box</p>"),
    **_on("transitionend", "setTimeout(() => b.style.opacity = 0, 150);", f"{_FADE}<p id=b>B</p>"),
    **_on("toggle", "b.open = true;", "<details id=b><summary>More</summary>Less</details>"),
    "generated content": Probe(
        "show(getComputedStyle(b, '::after').content)",
        "<style>#b::after { content: 'Ferry times' }</style><p id=b>Box</p>",
    ),
    "hidden by a container query": Probe(
        "if (!b.checkVisibility()) show()",
        "<style>div { container-type: inline-size } @container (width > 9px) "
        "{ #b { display: none } }</style><div><p id=b>Box</p></div>",
    ),
    "text as it is displayed": Probe(
        "show(b.innerText.length)",
        "<style>@media (max-width: 1500px) { i { display: none } }</style>"
        "<p id=b>Box <i>wide</i></p>",
    ),
    "content-visibility": Probe(
        f"b.addEventListener('contentvisibilityautostatechange', () => show()); {_HOLD}",
        "<p id=b style='content-visibility: auto'>Box</p>",
    ),
    "pagereveal": Probe("", "<script>addEventListener('pagereveal', () => show())</script>"),
    "animation by frames": Probe(
        "let t0; const f = (t) => t - (t0 ??= t) < 9000 ? requestAnimationFrame(f) : show(); f(0)"
    ),
    "scripts in order": Probe(
        "for (const src of ['/slow.js', '/second.js']) "
        "document.head.append(Object.assign(document.createElement('script'), {src, async: false}))"
    ),
    "old script type": Probe("", "<script type=application/x-javascript>show()</script>"),
    "missing setter": Probe(
        "b.onmouseenter = () => show(); b.dispatchEvent(new MouseEvent('mouseenter'))"
    ),
    "enumeration": Probe("for (const name in navigator) if (name === 'usb') show()"),
    "hidden until found": Probe("show(b.hidden)", "<p id=b hidden=until-found>Box</p>"),
    "hiding until found": Probe("b.hidden = 'until-found'"),
    "control named like a property": Probe(
        "if (b.name.value) show()", "<form id=b><input name=name value=Ferry></form>"
    ),
    "customized built-in element": Probe(
        "customElements.define('x-a', class extends HTMLButtonElement "
        "{ connectedCallback() { show() } }, {extends: 'button'})",
        "<button is=x-a>Box</button>",
    ),
    "location kept by a router": Probe(
        "const kept = location; onhashchange = () => kept.hash && show(); kept.hash = '/home'"
    ),
    "option by index": Probe("if (b[0]) show()", "<select id=b><option>A</select>"),
    "refused by a policy": Probe(
        "try { eval('1') } catch { show() }",
        headers={"Content-Security-Policy": "script-src 'unsafe-inline'"},
    ),
    "scroll position": Probe(
        "onscroll = () => scrollY > 2000 && show()", "<p style='height: 4000px'>Box</p>"
    ),
    "autofocus": Probe(f"b.onfocus = () => show(); {_HOLD}", "<input id=b autofocus>"),
    "SVG script": Probe("", "<svg><script>setTimeout(() => show())</script></svg>"),
    "SVG animation": Probe(
        _HOLD, "<svg><rect><animate attributeName=x to=9 dur=30ms onend='show()'/></rect></svg>"
    ),
    "object": Probe(_HOLD, "<object data=/data.json onload='show()'></object>"),
    "lazy frame": Probe(_HOLD, "<iframe loading=lazy src=/frame onload='show()'></iframe>"),
    "prefetch": Probe(_HOLD, "<link rel=prefetch href=/data.json onload='show()'>"),
    "video": Probe(_HOLD, "<video src=/data.json onerror='show()'></video>"),
    "error in a custom element": Probe(
        "customElements.define('x-a', class extends HTMLElement "
        "{ connectedCallback() { this.attributeStyleMap.clear(); show() } })",
        "<x-a>Box</x-a>",
    ),
    "styles in a shadow root": Probe(
        "const root = b.attachShadow({mode: 'closed'}); root.innerHTML = '<style>a {}</style>';"
        "if (root.styleSheets?.length) show()"
    ),
    "reply in another charset": Probe(
        "const x = new XMLHttpRequest(); x.open('GET', '/latin'); "
        "x.onload = () => show(x.responseText); x.send()"
    ),
    "reply that varies by brand": Probe("fetch('/branded').then(() => show())"),
    "failed script": Probe("show()", "<script src=/gone.js></script>"),
    "sent away": Probe("if (window.chrome) show(); else location.replace('/frame')"),
}
"""Lightpanda may get these wrong, and must give a doubt."""

CLEAN: dict[str, Probe] = {
    **_value(
        "navigator.userAgent + navigator.language + navigator.onLine + navigator.maxTouchPoints",
        "new Date(0).toLocaleString('de', {dateStyle: 'full', timeZone: 'Asia/Tokyo'})",
        "(1234.5).toLocaleString('fr', {style: 'currency', currency: 'EUR'})",
        "[...new Intl.Segmenter('ja', {granularity: 'word'}).segment('今日は天気')].length",
        "fetch('/data.json').then((reply) => reply.json()).then((data) => data.text)",
        "import('data:text/javascript,export default 7').then((module) => module.default)",
        "new DOMParser().parseFromString('<table>a<td>b', 'text/html').body.innerHTML",
        "document.evaluate('normalize-space(//p[@id][last()])', document, null, 2).stringValue",
        "(localStorage.a = 'Kept', document.cookie = 'a=b', localStorage.a + document.cookie)",
        "new Promise((done) => requestIdleCallback(() => requestAnimationFrame(() => done(1))))",
        "new TextDecoder('shift_jis').decode(new Uint8Array([0x93, 0xfa]))",
        "[{...location}.pathname, (history.pushState(0, '', '?a'), {...location}.search)]",
        "[document.hidden, document.hasFocus(), isSecureContext]",
        "[b.b, 'b' in b, 'b' in window, window.b === b, 'ontouchstart' in b]",
    ),
    "hidden and shown by CSS": Probe(
        "show()", "<style>#b { display: none } i::after { content: 'x' }</style><p id=b>Box</p>"
    ),
    "named elements": Probe(
        "show(document.f.q.value + f.elements.q.value + f[0].name)",
        "<form name=f><input name=q value=Ferry></form>",
    ),
    "shadow DOM": Probe(
        "customElements.define('x-a', class extends HTMLElement { connectedCallback() {"
        "this.attachShadow({mode: 'closed'}).innerHTML = '<p>Inner words</p><slot></slot>' } })",
        "<x-a>Box</x-a><div><template shadowrootmode=open>Declared words</template></div>",
    ),
    "mutations": Probe(
        "new MutationObserver(() => show()).observe(b, {attributes: true}); b.title = 'a'"
    ),
    "import map": Probe(
        "import('mapped').then((module) => show(module.default))",
        '<script type=importmap>{"imports": {"mapped": "/module.js"}}</script>',
    ),
    "lazy picture": Probe("show()", "<img loading=lazy src=/logo.svg alt=Logo>"),
}
"""Both browsers agree on these, and Lightpanda must give no doubt."""


RESOURCES = {
    "/data.json": Reply('{"text": "Ferry"}', "application/json"),
    "/latin": Reply("Café", "text/plain; charset=iso-8859-1"),
    "/branded": Reply("Ferry", "text/plain", headers={"Vary": "Sec-CH-UA"}),
    "/frame": Reply("<p>Another page"),
    "/module.js": Reply("export default 'Mapped'", _JS),
    "/worker.js": Reply("postMessage(typeof caches)", _JS),
    "/slow.js": Reply("window.library = true", _JS, delay=0.2),
    "/second.js": Reply("if (window.library) show()", _JS),
}


def document(probe: Probe) -> str:
    """The probe in a page that needs a browser anyway, so that only Lightpanda is in question."""
    prose = "".join(f"<p>{one}</p>" for one in story("evidence", 3).paragraphs)
    show = (
        f"function show(value = '{CONTENT}') {{ document.querySelector('main')"
        ".appendChild(document.createElement('p')).append(`Result: ${value}`) }"
        "show('A script has added this sentence')"
    )
    return (
        f"<!doctype html><title>Probe</title><main>{prose}</main><script>{show}</script>"
        f"{probe.markup}<script>{probe.script}</script>"
    )
