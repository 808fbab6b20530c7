import { useEffect, useState } from "react";
import { load } from "./data.js";

function Fetched({ path }) {
  const [items, setItems] = useState(null);
  useEffect(() => void load(path).then((data) => setItems(data.items)), [path]);
  if (!items) return [1, 2, 3].map((key) => <div key={key} className="skeleton" />);
  return items.map(({ name, note }) => (
    <div key={name} className="card"><h3>{name}</h3><p>{note}</p></div>
  ));
}

export function Shop({ title, paragraphs, price, listing, reviews }) {
  const [count, setCount] = useState(0);
  return (
    <>
      <h1>{title}</h1>
      <img src="/picture.svg" alt="" width="320" height="180" />
      {paragraphs.map((text) => <p key={text}>{text}</p>)}
      {price && <p className="price">{price}</p>}
      {price && <button onClick={() => setCount(count + 1)}>Add to basket ({count})</button>}
      {listing && <section className="grid"><Fetched path={listing} /></section>}
      {reviews && <section><h2>Reviews</h2><Fetched path={reviews} /></section>}
    </>
  );
}
