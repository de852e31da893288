import { create } from "zustand";
import { note, THEME, useNotes } from "../projects/notes";

export const RESULT_TABS = ["Security", "Attack", "Diagram", "Code", "Benchmarks", "Crate", "Log", "History"] as const;
export const INSPECTOR_TABS = ["Problems", "Context", "Outline"] as const;

interface View {
  /** Unset, the system's choice applies. */
  chosenTheme?: "light" | "dark";
  systemTheme: "light" | "dark";
  result: (typeof RESULT_TABS)[number];
  /** Which of the attacks that were found is on show. */
  attack: number;
  inspector: (typeof INSPECTOR_TABS)[number];
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = (): View["systemTheme"] => (prefersDark.matches ? "dark" : "light");

export const useView = create<View>(() => ({
  systemTheme: systemTheme(),
  result: "Security",
  attack: 0,
  inspector: "Problems",
}));

useNotes.subscribe(({ [THEME]: theme }) => {
  useView.setState({ chosenTheme: theme === "light" || theme === "dark" ? theme : undefined });
});
prefersDark.addEventListener("change", () => useView.setState({ systemTheme: systemTheme() }));

export const themeOf = (view: View): View["systemTheme"] => view.chosenTheme ?? view.systemTheme;

export function toggleTheme(): void {
  note(THEME, themeOf(useView.getState()) === "dark" ? "light" : "dark");
}
