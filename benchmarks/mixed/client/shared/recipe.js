import { h, ref } from "vue";

export const Recipe = {
  props: ["title", "paragraphs"],
  setup(props) {
    const servings = ref(2);
    return () =>
      h("article", [
        h("h1", props.title),
        h("button", { onClick: () => servings.value++ }, `Serves ${servings.value}`),
        h("ol", props.paragraphs.map((text) => h("li", text))),
      ]);
  },
};
