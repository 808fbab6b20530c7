import { createApp } from "vue/dist/vue.esm-bundler.js";
import { load } from "../shared/data.js";

createApp({
  data: () => ({ page: null }),
  async mounted() {
    // The second request waits for the first, as it does in an app with sessions.
    await load("/session");
    this.page = await load();
  },
  template: `<main v-if="page"><h1>{{ page.title }}</h1>
    <div class="card" v-for="item in page.items"><h3>{{ item.name }}</h3><p>{{ item.note }}</p></div>
  </main>`,
}).mount("#app");
