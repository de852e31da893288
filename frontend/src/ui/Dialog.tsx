import { X } from "lucide-react";
import { type CSSProperties, type ReactNode, useLayoutEffect, useRef } from "react";
import { create } from "zustand";
import { Contained } from "./Contained";
import { IconButton } from "./IconButton";

const useDialog = create<{ shown: ReactNode; opened: number }>(() => ({ shown: null, opened: 0 }));

export const openDialog = (shown: ReactNode): void =>
  useDialog.setState(({ opened }) => ({ shown, opened: opened + 1 }));
export const closeDialog = (): void => useDialog.setState({ shown: null });

export function DialogHost(): ReactNode {
  const { shown, opened } = useDialog();
  return (
    shown && (
      <Contained key={opened} frame={(message) => <Dialog title="Something went wrong">{message}</Dialog>}>
        {shown}
      </Contained>
    )
  );
}

/** A modal dialog. Focus starts on the element marked `data-autofocus`, and returns on closing. */
export function Dialog({ title, width, children }: { title: string; width?: number; children: ReactNode }): ReactNode {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("[data-autofocus]")?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={element}
      className="dialog"
      aria-label={title}
      style={{ "--width": width && `${width}px` } as CSSProperties}
      closedby="any"
      onCancel={closeDialog}
    >
      <header className="row">
        <h2 className="grow clip">{title}</h2>
        <IconButton icon={X} label="Close" onClick={closeDialog} />
      </header>
      <div className="dialog-body stack">{children}</div>
    </dialog>
  );
}
