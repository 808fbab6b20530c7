import { use } from "react";
import { load } from "./data.js";

const project = load();

export default function Project() {
  const { title, items } = use(project);
  return (
    <main>
      <h1>{title}</h1>
      {items.map(({ name, note }) => (
        <div key={name} className="card"><h3>{name}</h3><p>{note}</p></div>
      ))}
    </main>
  );
}
