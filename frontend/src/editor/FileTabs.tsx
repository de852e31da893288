import { FilePlus2, Pencil, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Diagnostic } from "../api/client";
import { deleteFile, newFile, renameFile } from "../projects/actions";
import { orderedPaths } from "../projects/files";
import { showFile, useFiles, useWorkspace } from "../projects/store";
import { IconButton } from "../ui/IconButton";
import { TabList } from "../ui/Tabs";
import { useFindings } from "./findings";

export function errorBadge(diagnostics: Diagnostic[], path: string): ReactNode {
  const count = diagnostics.filter(({ file, severity }) => file === path && severity === "error").length;
  return count > 0 && <span className="badge bad">{count}</span>;
}

export function FileTabs(): ReactNode {
  const files = useFiles();
  const path = useWorkspace((state) => state.path);
  const diagnostics = useFindings((findings) => findings.diagnostics);
  return (
    <div className="file-tabs">
      <TabList
        label="Files"
        names={orderedPaths(files)}
        selected={path}
        onSelect={showFile}
        badge={(name) => errorBadge(diagnostics, name)}
      />
      <IconButton icon={FilePlus2} label="New file" onClick={newFile} />
      <IconButton icon={Pencil} label="Rename file" onClick={renameFile} />
      <IconButton icon={Trash2} label="Delete file" onClick={deleteFile} />
    </div>
  );
}
