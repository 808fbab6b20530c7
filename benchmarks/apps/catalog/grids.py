"""Grids and lists that hold only the rows in view."""

from textwrap import dedent

from benchmarks.apps.app import App, cells, each, page, rows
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
    App(
        name="tabulator",
        npm="tabulator-tables@6.7.1",
        files={
            "rows.json": _ROWS[:600],
            "index.html": page(
                """<h1>Survey</h1><div id="grid"></div><script>
                new Tabulator("#grid", {height: 400, ajaxURL: "rows.json", autoColumns: true});
                </script>""",
                "tabulator-tables/dist/css/tabulator.min.css",
                "tabulator-tables/dist/js/tabulator.min.js",
            ),
        },
        text=cells(_ROWS[:600]),
        ordered=True,
    ),
    App(
        name="handsontable",
        # The last release under the MIT licence.
        npm="handsontable@6.2.2",
        files={
            "rows.json": _ROWS[:400],
            "index.html": page(
                """<h1>Survey</h1><div id="grid"></div><script type="module">
                new Handsontable(document.querySelector("#grid"), {
                  data: await (await fetch("rows.json")).json(), width: 1000, height: 450,
                  colWidths: [220, 700], rowHeaders: true, colHeaders: true, fixedColumnsLeft: 1});
                </script>""",
                "handsontable/dist/handsontable.full.min.css",
                "handsontable/dist/handsontable.full.min.js",
            ),
        },
        text=cells(_ROWS[:400]),
        ordered=True,
    ),
    App(
        name="clusterize",
        npm="clusterize.js@1.0.0",
        files={
            "rows.json": _ROWS,
            "index.html": page(
                """<h1>Survey</h1>
                <div id="scroll" class="clusterize-scroll" style="max-height: 500px">
                <ul id="list" class="clusterize-content"></ul></div><script type="module">
                const rows = await (await fetch("rows.json")).json();
                new Clusterize({scrollId: "scroll", contentId: "list",
                  rows: rows.map(row => `<li>${row.name}: ${row.note}</li>`)});
                </script>""",
                "clusterize.js/clusterize.css",
                "clusterize.js/clusterize.min.js",
            ),
        },
        text=cells(_ROWS),
        ordered=True,
    ),
    App(
        name="datatables",
        npm="datatables.net@2.3.4 jquery@3.7.1",
        files={
            # The HTML has every row. The script leaves ten, and a button for each further ten.
            "index.html": page(
                "<h1>Survey</h1><table><thead><tr><th>Name</th><th>Note</th></tr></thead><tbody>"
                + each("<tr><td>{name}</td><td>{note}</td></tr>", _ROWS[:50])
                + '</tbody></table><script>new DataTable("table", {order: []})</script>',
                "jquery/dist/jquery.min.js",
                "datatables.net/js/dataTables.min.js",
            ),
        },
        text=cells(_ROWS[:50]),
        ordered=True,
    ),
    App(
        name="bokeh",
        pypi="bokeh==3.9.2",
        files={
            "rows.json": _ROWS[:300],
            "make.py": dedent("""
                import json
                from bokeh.io import save
                from bokeh.models import ColumnDataSource, DataTable, TableColumn
                rows = json.load(open("rows.json"))
                source = ColumnDataSource({key: [row[key] for row in rows] for key in rows[0]})
                columns = [TableColumn(field=key, title=key) for key in rows[0]]
                table = DataTable(source=source, columns=columns, width=1200, height=450)
                save(table, "index.html", resources="inline", title="Survey")
                """),
        },
        build="venv/bin/python make.py",
        text=cells(_ROWS[:300]),
        ordered=True,
    ),
]
