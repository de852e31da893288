/** A place in a set of files. The path is from their root, which is itself "". */
export interface Address {
  path: string;
  anchor?: string;
}

export const isExternal = (href: string): boolean => /^(https?:\/\/|mailto:)/i.test(href);

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    // A percent sign that starts no escape stands for itself.
    return text;
  }
}

/** Where a link in the file `from` leads, unless it names a scheme or a host. */
export function addressOf(href: string, from: string): Address | undefined {
  if (href === "" || /^([a-z][a-z0-9+.-]*:|[/\\]{2})/i.test(href)) return undefined;
  const url = URL.parse(href, `file:///${from.split("/").map(encodeURIComponent).join("/")}`);
  if (!url) return undefined;
  return { path: decoded(url.pathname).replace(/^\/|\/$/g, ""), anchor: decoded(url.hash.slice(1)) || undefined };
}

/** Keeps a heading's id apart from the page's own. */
export const ANCHOR_PREFIX = "user-content-";

/** Scrolls to a heading or a footnote, and moves the keyboard there. */
export function showAnchor(within: HTMLElement, anchor: string): void {
  const target = [...within.querySelectorAll<HTMLElement>("[id]")].find(({ id }) =>
    [anchor, ANCHOR_PREFIX + anchor].includes(id),
  );
  if (!target) return;
  within.scrollTop += target.getBoundingClientRect().top - within.getBoundingClientRect().top - 12;
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
}
