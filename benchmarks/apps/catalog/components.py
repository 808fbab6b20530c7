"""Component kits, with text behind tabs and accordions."""

from benchmarks.apps.app import App, cells, each, page, rows, unpack

_TABS = rows("tabs", 4)
_PANELS = rows("panels", 5)

APPS = [
    App(
        name="bootstrap",
        npm="bootstrap@5.3.9",
        files={
            "index.html": page(
                '<h1>Survey</h1><nav><div class="nav nav-tabs" role="tablist">'
                + each(
                    """<button class="nav-link" role="tab" data-bs-toggle="tab"
                    data-bs-target="#tab{n}">{name}</button>""",
                    _TABS,
                )
                + '</div></nav><div class="tab-content">'
                + each('<div class="tab-pane" id="tab{n}" role="tabpanel">{note}</div>', _TABS)
                + '</div><div class="accordion">'
                + each(
                    """<div class="accordion-item"><h2 class="accordion-header">
                    <button class="accordion-button collapsed" data-bs-toggle="collapse"
                      data-bs-target="#panel{n}" aria-expanded="false" aria-controls="panel{n}">
                    {name}</button></h2><div id="panel{n}" class="accordion-collapse collapse">
                    <div class="accordion-body">{note}</div></div></div>""",
                    _PANELS,
                )
                + '</div><script>new bootstrap.Tab(".nav-link").show()</script>',
                "bootstrap/dist/css/bootstrap.min.css",
                "bootstrap/dist/js/bootstrap.bundle.min.js",
            )
        },
        text=cells(_TABS + _PANELS),
    ),
    App(
        name="shoelace",
        build=unpack("@shoelace-style/shoelace@2.20.1"),
        files={
            "index.html": page(
                """<script type="module"
                  src="/node_modules/@shoelace-style/shoelace/cdn/shoelace-autoloader.js"></script>
                <h1>Survey</h1><sl-tab-group>"""
                + each('<sl-tab slot="nav" panel="tab{n}">{name}</sl-tab>', _TABS)
                + each('<sl-tab-panel name="tab{n}">{note}</sl-tab-panel>', _TABS)
                + "</sl-tab-group>"
                + each('<sl-details summary="{name}">{note}</sl-details>', _PANELS),
                "@shoelace-style/shoelace/cdn/themes/light.css",
            )
        },
        text=cells(_TABS + _PANELS),
    ),
    App(
        name="ionic",
        build=unpack("@ionic/core@9.1.0"),
        files={
            "rows.json": _PANELS,
            "index.html": page(
                """<script type="module" src="/node_modules/@ionic/core/dist/ionic/ionic.esm.js">
                </script><ion-app>
                <ion-header><ion-toolbar><ion-title>Survey</ion-title></ion-toolbar></ion-header>
                <ion-content></ion-content></ion-app><script type="module">
                const rows = await (await fetch("rows.json")).json();
                const panels = rows.map(row => `<ion-accordion>
                  <ion-item slot="header"><ion-label>${row.name}</ion-label></ion-item>
                  <div class="ion-padding" slot="content">${row.note}</div></ion-accordion>`);
                document.querySelector("ion-content").innerHTML =
                  `<ion-accordion-group>${panels.join("")}</ion-accordion-group>`;
                </script>""",
                "@ionic/core/css/ionic.bundle.css",
            ),
        },
        text=cells(_PANELS),
        ordered=True,
    ),
]
