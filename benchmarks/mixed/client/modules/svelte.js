import { mount } from "svelte";
import Board from "../shared/Board.svelte";

mount(Board, { target: document.body });
