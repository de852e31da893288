import { type ReactNode, useState } from "react";
import { Dialog } from "../ui/Dialog";
import { Pending } from "../ui/Empty";
import { Prose } from "../ui/Prose";
import { Tabs } from "../ui/Tabs";
import { useLoaded } from "../ui/useLoaded";
import "./guide.css";

// The manual's own pages, so that there is one text to keep true.
const PAGES = {
  "The language": () => import("../../../docs/language.md?raw"),
  "What a proof means": () => import("../../../docs/proofs.md?raw"),
};

type Page = keyof typeof PAGES;

export function GuideDialog({ start = "The language" }: { start?: Page }): ReactNode {
  const [page, setPage] = useState(start);
  const text = useLoaded(page, PAGES[page]);
  return (
    <Dialog title="Guide" width={820}>
      <div className="guide">
        <Tabs label="Pages" names={Object.keys(PAGES) as Page[]} selected={page} onSelect={setPage}>
          {text.value ? <Prose text={text.value.default} /> : <Pending loaded={text} />}
        </Tabs>
      </div>
    </Dialog>
  );
}
