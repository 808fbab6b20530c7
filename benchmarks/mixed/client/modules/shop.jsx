import { hydrateRoot } from "react-dom/client";
import { state } from "../shared/data.js";
import { Shop } from "../shared/shop.jsx";

hydrateRoot(document.getElementById("__next"), <Shop {...state()} />);
