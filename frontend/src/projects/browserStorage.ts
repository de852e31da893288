import type { KeyValues } from "./sync/shelf";

export const browserStorage: KeyValues = {
  keys: () => Object.keys(localStorage),
  get: (key) => localStorage.getItem(key) ?? undefined,
  set(key, value) {
    try {
      localStorage.setItem(key, value);
      return true;
    } catch {
      return false;
    }
  },
  remove: (key) => localStorage.removeItem(key),
};
