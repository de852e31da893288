import { FilePlus2, Pencil, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { deleteFile, newFile, renameFile } from "../projects/actions";
import { orderedPaths } from "../projects/files";
import { showFile, useFiles, useWorkspace } from "../projects/store";
import { IconButton } from "../ui/IconButton";
import { TabList } from "../ui/Tabs";
import { useFindings } from "./findings";

export function FileTabs(): ReactNode {
  const files = useFiles();
  const path = useWorkspace((state) => state.path);
  const diagnostics = useFindings((findings) => findings.diagnostics);
  function errorCount(name: string): ReactNode {
    const count = diagnostics.filter(({ file, severity }) => file === name && severity === "error").length;
    return count > 0 && <span className="badge bad">{count}</span>;
  }
  return (
    <div className="file-tabs">
      <TabList label="Files" names={orderedPaths(files)} selected={path} onSelect={showFile} badge={errorCount} />
      <IconButton icon={FilePlus2} label="New file" onClick={newFile} />
      <IconButton icon={Pencil} label="Rename file" onClick={renameFile} />
      <IconButton icon={Trash2} label="Delete file" onClick={deleteFile} />
    </div>
  );
}
