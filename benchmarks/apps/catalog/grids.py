"""Grids and lists that hold only the rows in view."""

from benchmarks.apps.app import App, cells, page, rows
from benchmarks.mixed.prose import story

_ROWS = rows("grid", 1000)
_INTRODUCTION = story("grid", 1).paragraphs[0]

APPS = [
    App(
        name="ag-grid",
        npm="ag-grid-community@36.3.0",
        files={
            "rows.json": _ROWS,
            "index.html": page(
                """<h1>Survey</h1><div id="grid" style="height: 500px"></div><script>
                const api = agGrid.createGrid(document.querySelector("#grid"), {
                  columnDefs: [{field: "name", flex: 1}, {field: "note", flex: 3}]});
                fetch("rows.json").then(r => r.json())
                  .then(rows => api.setGridOption("rowData", rows));
                </script>""",
                "ag-grid-community/dist/ag-grid-community.min.js",
            ),
        },
        text=cells(_ROWS),
        ordered=True,
    ),
    App(
        name="vue-virtual-scroller",
        npm="vue-virtual-scroller@3.0.5 vue@3.5.48",
        files={
            "rows.json": _ROWS,
            "index.html": page(
                """<h1>Survey</h1><div id="app"></div><script type="importmap">
                {"imports": {"vue": "/node_modules/vue/dist/vue.esm-browser.prod.js"}}
                </script><script type="module">
                import {createApp} from "vue";
                import {RecycleScroller}
                  from "/node_modules/vue-virtual-scroller/dist/vue-virtual-scroller.js";
                const rows = await (await fetch("rows.json")).json();
                createApp({components: {RecycleScroller}, data: () => ({rows}), template: `
                  <RecycleScroller style="height: 500px" :items="rows" :item-size="32"
                      key-field="name" v-slot="{item}">
                    <div><b>{{ item.name }}</b> {{ item.note }}</div>
                  </RecycleScroller>`}).mount("#app");
                </script>""",
                "vue-virtual-scroller/dist/vue-virtual-scroller.css",
            ),
        },
        text=cells(_ROWS),
        ordered=True,
    ),
    App(
        name="streamlit",
        pypi="streamlit==1.50.0",
        files={
            "rows.json": _ROWS[:200],
            "app.py": "import pandas, streamlit\n"
            "streamlit.title('Survey')\n"
            f"streamlit.write({_INTRODUCTION!r})\n"
            "streamlit.dataframe(pandas.read_json('rows.json'))",
        },
        # Left to the first visit, these imports would keep the page empty for seconds.
        server="venv/bin/python -c 'import pandas, pyarrow, streamlit.web.cli as cli; cli.main()'"
        " run app.py --server.address 127.0.0.1 --server.port {port}"
        " --server.headless true --server.fileWatcherType none --browser.gatherUsageStats false",
        text=[_INTRODUCTION, *cells(_ROWS[:200])],
        ordered=True,
    ),
]
