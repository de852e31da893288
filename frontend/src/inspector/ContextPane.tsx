import { TextCursor } from "lucide-react";
import type { ReactNode } from "react";
import type { Reports } from "../api/client";
import { useCursor } from "../editor/cursor";
import { useAnswer } from "../lsp/useAnswer";
import { Empty } from "../ui/Empty";
import { Message } from "../ui/Prose";
import { type Case, factored } from "./cases";

function Known({ known }: { known: Case }): ReactNode {
  return (
    <section className="known">
      <h3>
        <Message text={known.case ?? "In every case"} />
      </h3>
      <ul>
        {known.variables.map(({ name, type, secrecy }) => (
          <li key={`${name} ${type}`} className="row">
            <code className="grow">
              <strong className={secrecy}>{name}</strong> : {type}
            </code>
            <span className={`keys ${secrecy}`}>{secrecy}</span>
          </li>
        ))}
        {[...new Set(known.facts)].map((fact) => (
          <li key={fact} className="row">
            <code className="grow">{fact}</code>
            <span className="keys">fact</span>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function ContextPane(): ReactNode {
  const { line, column } = useCursor();
  const context = useAnswer<Reports["DefContext"]>("owl/context", line, column);
  if (!context?.cases.length) {
    return (
      <Empty icon={TextCursor} title="Put the cursor inside a def">
        This pane shows what the checker knows there, in each corruption case.
      </Empty>
    );
  }
  return (
    <div className="context">
      {factored(context.cases).map((known, index) => (
        <Known key={index} known={known} />
      ))}
    </div>
  );
}
