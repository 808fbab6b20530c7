"""Manuals, API references and slides."""

from benchmarks.apps.app import App, cells, each, page, rows, unpack

_OPERATIONS = rows("operations", 18)
_DETAILS = [row["note"] for row in rows("details", 18)]
_PATHS = [f"/{row['name'].lower().replace(' ', '-')}" for row in _OPERATIONS]
_SUMMARIES = [row["name"] for row in _OPERATIONS]
_DESCRIPTIONS = [row["note"] for row in _OPERATIONS]
_OPENAPI = {
    "openapi": "3.0.3",
    "info": {"title": "Survey", "version": "1"},
    "paths": {
        path: {
            "get": {
                "operationId": f"read{n}",
                "tags": [("coast", "inland")[n % 2]],
                "summary": _SUMMARIES[n],
                "description": _DESCRIPTIONS[n],
                "responses": {"200": {"description": "Found"}, "404": {"description": _DETAILS[n]}},
            }
        }
        for n, path in enumerate(_PATHS)
    },
}

_CHAPTERS = {name: rows(name, 6) for name in ("home", "coast", "inland", "harbours")}
_CHAPTER_TEXT = [text for sections in _CHAPTERS.values() for text in cells(sections)]
_MARKDOWN = {
    name: f"# {name.title()}\n\n" + each("## {name}\n\n{note}\n\n", sections)
    for name, sections in _CHAPTERS.items()
}
_HOME = _MARKDOWN.pop("home")
_MODULES = rows("modules", 8)
_SLIDES = rows("slides", 12)

APPS = [
    App(
        name="natural-docs",
        debian="naturaldocs=1.51-3",
        files={
            f"source/module{n}.c": each("/* Title: {name}\n\n{note}\n*/\n", [row])
            for n, row in enumerate(_MODULES)
        },
        build="mkdir project site && perl debian/usr/share/perl5/naturaldocs/NaturalDocs"
        " -i source -o FramedHTML site -p project",
        root="site",
        # One frame has the menu, and the other has the module that is first in it.
        text=[row["name"] for row in _MODULES] + [min(_MODULES, key=lambda r: r["name"])["note"]],
    ),
    App(
        name="swagger-ui",
        npm="swagger-ui-dist@5.36.0",
        files={
            "openapi.json": _OPENAPI,
            "index.html": page(
                """<div id="ui"></div><script>
                SwaggerUIBundle({url: "openapi.json", dom_id: "#ui", deepLinking: true});
                </script>""",
                "swagger-ui-dist/swagger-ui.css",
                "swagger-ui-dist/swagger-ui-bundle.js",
            ),
        },
        routes=["/"],
        # An operation's description is not in the DOM until a click builds it, and is not asked.
        text=_PATHS + _SUMMARIES,
    ),
    App(
        name="redoc",
        npm="redoc@2.5.1",
        files={
            "openapi.json": _OPENAPI,
            "index.html": page(
                """<redoc spec-url="openapi.json"></redoc>
                <script src="/node_modules/redoc/bundles/redoc.standalone.js"></script>"""
            ),
        },
        routes=["/"],
        text=_PATHS + _SUMMARIES + _DESCRIPTIONS + _DETAILS,
    ),
    App(
        name="rapidoc",
        npm="rapidoc@9.3.8",
        files={
            "openapi.json": _OPENAPI,
            "index.html": page(
                """<script type="module" src="/node_modules/rapidoc/dist/rapidoc-min.js"></script>
                <rapi-doc spec-url="openapi.json" render-style="read" load-fonts="false">
                </rapi-doc>"""
            ),
        },
        routes=["/"],
        text=_PATHS + _SUMMARIES + _DESCRIPTIONS + _DETAILS,
    ),
    App(
        name="docsify",
        npm="docsify@5.0.0",
        files={
            "README.md": _HOME,
            **{f"{name}.md": text for name, text in _MARKDOWN.items()},
            "_sidebar.md": "- [Home](/)\n" + "".join(f"- [{n}]({n}.md)\n" for n in _MARKDOWN),
            "index.html": page(
                """<div id="app"></div>
                <script>window.$docsify = {loadSidebar: true, subMaxLevel: 2}</script>
                <script src="/node_modules/docsify/dist/docsify.min.js"></script>""",
                "docsify/dist/themes/core.min.css",
            ),
        },
        routes=["/", *(f"/#/{name}" for name in _MARKDOWN)],
        text=_CHAPTER_TEXT,
    ),
    App(
        name="reveal",
        npm="reveal.js@6.0.2",
        files={
            "index.html": page(
                '<div class="reveal"><div class="slides"><section>'
                + each('<a href="#/slide-{n}">{n}</a> ', _SLIDES)
                + "</section>"
                + each('<section id="slide-{n}"><h2>{name}</h2><p>{note}</p></section>', _SLIDES)
                + "</div></div><script>Reveal.initialize({hash: true})</script>",
                "reveal.js/dist/reveal.css",
                "reveal.js/dist/theme/white.css",
                "reveal.js/dist/reveal.js",
            ),
        },
        routes=["/"],
        text=cells(_SLIDES),
        ordered=True,
    ),
    App(
        name="vitepress",
        npm="vitepress@1.6.4",
        files={
            "docs/index.md": _HOME,
            **{f"docs/{name}.md": text for name, text in _MARKDOWN.items()},
            "docs/.vitepress/config.mjs": f"const names = {list(_MARKDOWN)};"
            "export default {themeConfig: {sidebar: names.map(n => ({text: n, link: `/${n}`}))}}",
        },
        build="node_modules/.bin/vitepress build docs",
        root="docs/.vitepress/dist",
        routes=["/", *(f"/{name}.html" for name in _MARKDOWN)],
        text=_CHAPTER_TEXT,
        tier="http",
    ),
    App(
        name="stoplight-elements",
        build=unpack("@stoplight/elements@9.0.25"),
        files={
            "openapi.json": _OPENAPI
            | {
                "paths": {
                    path: {"get": _OPENAPI["paths"][path]["get"] | {"tags": []}}
                    for path in _PATHS[:4]
                }
            },
            "index.html": page(
                '<elements-api apiDescriptionUrl="openapi.json" router="hash"></elements-api>',
                "@stoplight/elements/styles.min.css",
                "@stoplight/elements/web-components.min.js",
            ),
        },
        routes=["/", *(f"/#/operations/read{n}" for n in range(4))],
        text=_SUMMARIES[:4] + _DESCRIPTIONS[:4] + _DETAILS[:4],
    ),
    App(
        name="mkdocs-material",
        pypi="mkdocs-material==9.6.14",
        files={
            "mkdocs.yml": {
                "site_name": "Survey",
                "theme": {"name": "material", "font": False},
                "markdown_extensions": [
                    "pymdownx.details",
                    {"pymdownx.tabbed": {"alternate_style": True}},
                ],
            },
            "docs/index.md": each('=== "{name}"\n\n    {note}\n\n', _CHAPTERS["home"][:4]),
            "docs/coast.md": each('??? note "{name}"\n\n    {note}\n\n', _CHAPTERS["coast"]),
        },
        build="venv/bin/mkdocs build",
        root="site",
        routes=["/", "/coast/"],
        text=cells(_CHAPTERS["home"][:4] + _CHAPTERS["coast"]),
    ),
    App(
        name="tiddlywiki",
        files={
            "wiki/tiddlywiki.info": {"themes": ["tiddlywiki/vanilla", "tiddlywiki/snowwhite"]},
            "wiki/tiddlers/notes.json": [
                {"title": "$:/DefaultTiddlers", "text": each("[[{name}]] ", _MODULES)},
                *({"title": row["name"], "text": row["note"]} for row in _MODULES),
            ],
        },
        build=unpack("tiddlywiki@5.4.1") + " && node node_modules/tiddlywiki/tiddlywiki.js wiki"
        " --render '$:/core/save/all' index.html text/plain",
        root="wiki/output",
        text=cells(_MODULES),
    ),
]
