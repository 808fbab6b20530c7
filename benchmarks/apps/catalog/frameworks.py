"""Apps written with a framework."""

import json
from textwrap import dedent

from benchmarks.apps.app import App, cells, page, rows

_ROWS = rows("frameworks", 12)
_NOTES = [row["note"] for row in _ROWS]


def _todomvc(example: str, key: str, todos: list[dict[str, object]]) -> App:
    """The example with one script more, which stores what an earlier visit would have left."""
    folder = f"node_modules/todomvc/examples/{example}"
    return App(
        name=f"todomvc-{example}",
        npm="todomvc@0.1.1",
        files={"todos.js": f"localStorage.setItem('{key}', JSON.stringify({json.dumps(todos)}))"},
        build=f"cp todos.js {folder} && "
        f"sed -i 's|</title>|&<script src=\"todos.js\"></script>|' {folder}/index.html",
        root="node_modules/todomvc",
        start=f"/examples/{example}/",
        text=_NOTES,
        ordered=True,
    )


APPS = [
    _todomvc("polymer", "todos-polymer", [{"title": n, "completed": False} for n in _NOTES]),
    _todomvc("gwt", "todo-gwt", [{"task": n, "complete": False} for n in _NOTES]),
    App(
        name="react-streaming",
        npm="react@19.3.1 react-dom@19.3.1",
        files={
            "rows.json": _ROWS,
            # The first rows are in the shell. The others are streamed, the last of them first.
            "render.cjs": """
                const {createElement: h, Suspense, use} = require("react");
                const {renderToPipeableStream} = require("react-dom/server");
                const {setTimeout} = require("timers/promises");
                const Row = ({name, note}) =>
                  h("section", null, h("h2", null, name), h("p", null, note));
                const Later = ({row}) => h(Row, use(row));
                const rows = require("./rows.json").map((row, n) => n < 6 ? h(Row, row) :
                  h(Suspense, {fallback: h("div", {style: {height: 80}})},
                    h(Later, {row: setTimeout(2000 - 100 * n, row)})));
                const stream = renderToPipeableStream(
                  h("html", null, h("title", null, "Survey"),
                    h("body", null, h("main", null, ...rows))),
                  {onShellReady: () => stream.pipe(process.stdout)});
                """,
        },
        build="NODE_ENV=production node render.cjs > index.html",
        text=cells(_ROWS),
        ordered=True,
        tier="http",
    ),
    App(
        name="vue-router-404",
        npm="vue@3.5.48 vue-router@4.5.1",
        files={
            "rows.json": _ROWS,
            "404.html": page(
                """<div id="app"></div><script type="module">
                const rows = await (await fetch("/rows.json")).json();
                const component = {props: ["n"], data: () => ({rows}), template: `
                  <section v-for="row in rows.slice(n * 4, n * 4 + 4)">
                    <h2>{{ row.name }}</h2><p>{{ row.note }}</p>
                  </section>`};
                const router = VueRouter.createRouter({history: VueRouter.createWebHistory(),
                  routes: [{path: "/notes/:n", component, props: true}]});
                Vue.createApp({template: `
                  <nav><RouterLink v-for="n in [0, 1, 2]" :to="'/notes/' + n">
                    Part {{ n + 1 }}
                  </RouterLink></nav>
                  <main><RouterView /></main>`}).use(router).mount("#app");
                </script>""",
                "vue/dist/vue.global.prod.js",
                "vue-router/dist/vue-router.global.prod.js",
            ),
        },
        start="/notes/0",
        routes=[f"/notes/{n}" for n in range(3)],
        text=cells(_ROWS),
        options={"router.render_errors": "[404]"},
    ),
    _todomvc("angularjs", "todos-angularjs", [{"title": n, "completed": False} for n in _NOTES]),
    App(
        name="dash",
        pypi="dash==4.5.2",
        files={
            "rows.json": _ROWS[:4],
            "app.py": dedent("""
                import json, sys
                from dash import Dash, dcc, html
                app = Dash()
                rows = json.load(open("rows.json"))
                tabs = [dcc.Tab(html.P(row["note"]), label=row["name"]) for row in rows]
                app.layout = [html.H1("Survey"), dcc.Tabs(tabs)]
                app.run("127.0.0.1", sys.argv[1], dev_tools_disable_version_check=True)
                """),
        },
        server="venv/bin/python app.py {port}",
        text=cells(_ROWS[:4]),
    ),
]
