import { CircleAlert, Info, X } from "lucide-react";
import type { ReactNode } from "react";
import { create } from "zustand";
import { messageOf } from "./failures";
import { IconButton } from "./IconButton";
import { Message } from "./Prose";

const NOTICE_MS = 6000;

const useToasts = create<{ toasts: { text: string; error: boolean }[] }>(() => ({ toasts: [] }));

function dismiss(text: string): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => toast.text !== text) }));
}

function show(text: string, error: boolean): void {
  dismiss(text);
  useToasts.setState(({ toasts }) => ({ toasts: [...toasts.slice(-3), { text, error }] }));
}

export function notify(text: string): void {
  show(text, false);
  setTimeout(() => dismiss(text), NOTICE_MS);
}

/** An error stays until it is dismissed. */
export const reportError = (error: unknown): void => show(messageOf(error), true);

export function Toasts(): ReactNode {
  const toasts = useToasts((state) => state.toasts);
  return (
    <section className="toasts" aria-label="Notices" aria-live="polite">
      {toasts.map(({ text, error }) => (
        <div key={text} className="row">
          {error ? <CircleAlert className="bad" /> : <Info className="muted" />}
          <p className="grow">
            <Message text={text} />
          </p>
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(text)} />
        </div>
      ))}
    </section>
  );
}
