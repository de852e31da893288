// The ways into the Guide. The manual itself is downloaded when one of them is taken.
import { Dialog, openDialog } from "../ui/Dialog";
import type { Link } from "../ui/Markdown";
import type { Address } from "../ui/markdownLinks";
import { lazyComponent } from "../ui/onDemand";
import { visit } from "./trail";
import "./guide.css";

export const CODES_FOLDER = "toolchain/crates/owl-cli/explain";

const Guide = lazyComponent(async () => (await import("./readers")).Guide);

export function showGuide(): void {
  openDialog(
    <Dialog title="Guide" width={1120}>
      <div className="guide">
        <Guide />
      </div>
    </Dialog>,
  );
}

export function showInGuide(address: Address): void {
  visit(address);
  showGuide();
}

export const explainCode = (code: string): void => showInGuide({ path: `${CODES_FOLDER}/${code}.md` });

/** `go` is `visit` for a link inside the Guide, which is open already. */
export function guideLink(address: Address, go = showInGuide): Link {
  const query = new URLSearchParams({ guide: address.path, ...(address.anchor && { at: address.anchor }) });
  return { href: `/?${query}`, follow: () => go(address) };
}

/** Opens the page that the address names, as when a link of the Guide is opened in a new tab. */
export function followGuideLink(): void {
  const query = new URLSearchParams(location.search);
  const path = query.get("guide");
  if (path === null) return;
  history.replaceState(null, "", `/${location.hash}`);
  showInGuide({ path, anchor: query.get("at") ?? undefined });
}
