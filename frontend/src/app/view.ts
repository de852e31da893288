import { create } from "zustand";
import { persist } from "zustand/middleware";

export const RESULT_TABS = ["Security", "Diagram", "Code", "Benchmarks", "Crate", "Log", "History"] as const;
export const INSPECTOR_TABS = ["Problems", "Context", "Outline"] as const;

interface View {
  /** Unset, the system's choice applies. */
  chosenTheme?: "light" | "dark";
  systemTheme: "light" | "dark";
  result: (typeof RESULT_TABS)[number];
  inspector: (typeof INSPECTOR_TABS)[number];
  finishedSteps: number[];
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = (): View["systemTheme"] => (prefersDark.matches ? "dark" : "light");

export const useView = create<View>()(
  persist((): View => ({ systemTheme: systemTheme(), result: "Security", inspector: "Problems", finishedSteps: [] }), {
    name: "owlery.view",
    version: 1,
    partialize: ({ chosenTheme, finishedSteps }) => ({ chosenTheme, finishedSteps }),
  }),
);

prefersDark.addEventListener("change", () => useView.setState({ systemTheme: systemTheme() }));

export const themeOf = (view: View): View["systemTheme"] => view.chosenTheme ?? view.systemTheme;

export function toggleTheme(): void {
  useView.setState((view) => ({ chosenTheme: themeOf(view) === "dark" ? "light" : "dark" }));
}
