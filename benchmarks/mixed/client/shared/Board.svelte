<script>
  import { load } from "./data.js";
</script>

{#await load()}
  <p>Loading…</p>
{:then { title, items }}
  <h1>{title}</h1>
  {#each items as { name, note }}<div class="card"><h3>{name}</h3><p>{note}</p></div>{/each}
{/await}
