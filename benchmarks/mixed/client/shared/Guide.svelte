<script>
  let { title, paragraphs } = $props();
  let saved = $state(false);
</script>

<h1>{title}</h1>
<button onclick={() => (saved = !saved)}>{saved ? "Saved" : "Save this walk"}</button>
{#each paragraphs as text}<p>{text}</p>{/each}
