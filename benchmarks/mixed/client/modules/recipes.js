import { createSSRApp } from "vue";
import { state } from "../shared/data.js";
import { Recipe } from "../shared/recipe.js";

createSSRApp(Recipe, state()).mount("#app");
