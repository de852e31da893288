import { ListTree } from "lucide-react";
import type { ReactNode } from "react";
import type { DocumentSymbol } from "vscode-languageserver-types";
import { revealPosition } from "../editor/cursor";
import { useAnswer } from "../lsp/useAnswer";
import { useWorkspace } from "../projects/store";
import { Empty } from "../ui/Empty";

function Symbols({ file, symbols }: { file: string; symbols: DocumentSymbol[] }): ReactNode {
  return (
    <ul className="outline">
      {symbols.map(({ name, detail, children, selectionRange: { start } }) => (
        <li key={`${start.line} ${start.character}`}>
          <button
            type="button"
            className="row"
            onClick={() => revealPosition(file, start.line + 1, start.character + 1)}
          >
            <code>{name}</code>
            <span className="keys grow clip">{detail}</span>
            <span className="place">{start.line + 1}</span>
          </button>
          {children && children.length > 0 && <Symbols file={file} symbols={children} />}
        </li>
      ))}
    </ul>
  );
}

export function OutlinePane(): ReactNode {
  const file = useWorkspace((state) => state.path);
  const symbols = useAnswer<DocumentSymbol[]>("textDocument/documentSymbol");
  return symbols?.length ? (
    <Symbols file={file} symbols={symbols} />
  ) : (
    <Empty icon={ListTree} title="No declarations to list" />
  );
}
