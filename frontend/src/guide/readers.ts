// All that renders Markdown, as one download. Were they two with a shared part, Firefox could retry only by reloading.
export { Readme } from "../editor/Readme";
export { Guide } from "./Guide";
