import { type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { closeDialog, Dialog, openDialog } from "./Dialog";
import { messageOf } from "./failures";

interface Question {
  title: string;
  action: string;
  /** What the action will do, for one that needs confirming. */
  warning?: string;
  field?: { label: string; initial: string; type?: "password" };
  /** An error that it throws is shown in the dialog, which stays open. */
  submit: (answer: string) => unknown;
  /** Moves the focus once the action is done. Without it, the focus goes back to where it was. */
  focus?: () => void;
}

export function ask(question: Question): void {
  openDialog(<Ask key={question.title} {...question} />);
}

function Ask({ title, action, warning, field, submit, focus }: Question): ReactNode {
  const [answer, setAnswer] = useState(field?.initial ?? "");
  const [error, setError] = useState("");
  async function accept(): Promise<void> {
    try {
      await submit(answer.trim());
      flushSync(closeDialog);
      focus?.();
    } catch (failure) {
      setError(messageOf(failure));
    }
  }
  return (
    <Dialog title={title} width={420}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          void accept();
        }}
      >
        {warning && <p>{warning}</p>}
        {field && (
          <label className="stack">
            {field.label}
            <input
              className="field"
              type={field.type}
              value={answer}
              required
              data-autofocus
              onFocus={(event) => event.target.select()}
              onChange={(event) => setAnswer(event.target.value)}
            />
          </label>
        )}
        <p className="bad" role="alert">
          {error}
        </p>
        <div className="row dialog-actions">
          <button type="button" className="button" onClick={closeDialog}>
            Cancel
          </button>
          <button type="submit" className="button primary">
            {action}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
