"""Editors and viewers, which draw only the part of a document that is in view."""

from benchmarks.apps.app import App, each, page, rows, unpack

_ROWS = rows("lines", 300)
_LINES = [row["note"] for row in _ROWS]
_FILE = each("{note}\n", _ROWS)

APPS = [
    App(
        name="codemirror",
        npm="codemirror@5.65.19",
        files={
            "notes.txt": _FILE,
            "index.html": page(
                """<h1>Survey</h1><script type="module">
                const value = await (await fetch("notes.txt")).text();
                CodeMirror(document.body, {value, lineNumbers: true, readOnly: true});
                </script>""",
                "codemirror/lib/codemirror.css",
                "codemirror/lib/codemirror.js",
            ),
        },
        text=_LINES,
        ordered=True,
    ),
    App(
        name="monaco",
        build=unpack("monaco-editor@0.52.2"),
        files={
            "notes.txt": _FILE,
            "index.html": page(
                """<h1>Survey</h1><div id="editor" style="height: 600px"></div><script>
                require.config({paths: {vs: "/node_modules/monaco-editor/min/vs"}});
                require(["vs/editor/editor.main"], async () => monaco.editor.create(
                  document.querySelector("#editor"),
                  {value: await (await fetch("notes.txt")).text(), readOnly: true}));
                </script>""",
                "monaco-editor/min/vs/loader.js",
            ),
        },
        text=_LINES,
        ordered=True,
    ),
    App(
        name="pdfjs",
        npm="pdf-lib@1.17.1",
        files={
            "lines.json": _LINES[:60],
            "make.cjs": """
                require("pdf-lib").PDFDocument.create().then(async pdf => {
                  for (const lines = require("./lines.json"); lines.length; )
                    pdf.addPage().drawText(lines.splice(0, 4).join("\\n"), {y: 750, size: 11});
                  process.stdout.write(await pdf.save());
                });""",
            "index.html": page(
                """<div id="box" style="position: absolute; inset: 0; overflow: auto">
                <div class="pdfViewer"></div></div><script type="module">
                import * as pdfjs from "/node_modules/pdfjs-dist/build/pdf.min.mjs";
                import {EventBus, PDFViewer} from "/node_modules/pdfjs-dist/web/pdf_viewer.mjs";
                pdfjs.GlobalWorkerOptions.workerSrc =
                  "/node_modules/pdfjs-dist/build/pdf.worker.min.mjs";
                new PDFViewer({container: document.querySelector("#box"), eventBus: new EventBus()})
                  .setDocument(await pdfjs.getDocument("notes.pdf").promise);
                </script>""",
                "pdfjs-dist/web/pdf_viewer.css",
            ),
        },
        build=unpack("pdfjs-dist@4.10.38") + " && node make.cjs > notes.pdf",
        text=_LINES[:60],
        ordered=True,
    ),
]
