// Where the reader has been. It outlives the dialog, so the Guide opens where it was left.
import { create } from "zustand";
import type { Address } from "../ui/markdownLinks";

export interface Visit extends Address {
  /** How far the reader had scrolled. */
  scrollTop?: number;
}

export const useTrail = create<{ back: Visit[]; here: Visit; forward: Visit[] }>(() => ({
  back: [],
  here: { path: "docs/language.md" },
  forward: [],
}));

export function visit({ path, anchor }: Address): void {
  useTrail.setState(({ back, here }) => {
    const isSame = here.path === path && here.anchor === anchor;
    return { back: isSame ? back : [...back, here], here: { path, anchor }, forward: [] };
  });
}

export function goBack(): void {
  const { back, here, forward } = useTrail.getState();
  const previous = back.at(-1);
  if (previous) useTrail.setState({ back: back.slice(0, -1), here: previous, forward: [here, ...forward] });
}

export function goForward(): void {
  const { back, here, forward } = useTrail.getState();
  const [next, ...rest] = forward;
  if (next) useTrail.setState({ back: [...back, here], here: next, forward: rest });
}
