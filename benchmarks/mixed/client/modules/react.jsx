import { lazy, Suspense } from "react";
import { createRoot } from "react-dom/client";

const Project = lazy(() => import("../shared/project.jsx"));

createRoot(document.getElementById("root")).render(
  <Suspense fallback={<p>Loading…</p>}><Project /></Suspense>,
);
