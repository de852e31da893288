import { Check, Copy } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { IconButton } from "./IconButton";

export function Snippet({ label, text }: { label: string; text: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  const element = useRef<HTMLPreElement>(null);
  async function copy(): Promise<void> {
    // Pages served without TLS have no clipboard: there, the text is left selected.
    if (element.current) getSelection()?.selectAllChildren(element.current);
    await navigator.clipboard?.writeText(text);
    setCopied(isSecureContext);
  }
  return (
    <div className="snippet">
      <pre ref={element} className="grow">
        {text}
      </pre>
      <IconButton icon={copied ? Check : Copy} label={`Copy ${label}`} onClick={copy} />
    </div>
  );
}
