import { Command as Menu } from "cmdk";
import type { ReactNode } from "react";
import { flushSync } from "react-dom";
import { reveal } from "../editor/cursor";
import { useFindings } from "../editor/findings";
import { orderedPaths } from "../projects/files";
import { currentProject } from "../projects/store";
import { closeDialog, Dialog } from "../ui/Dialog";
import type { Command } from "./commands";

function places(): Command[] {
  const files = orderedPaths(currentProject().files).map((file) => ({
    title: `Open ${file}`,
    run: () => reveal({ file, line: 1 }),
  }));
  const defs = useFindings.getState().defs.map((def) => ({ title: `Go to def ${def.name}`, run: () => reveal(def) }));
  return [...files, ...defs];
}

export function Palette({
  commands,
  showKeys,
}: {
  commands: Command[];
  showKeys: (keys: string) => string;
}): ReactNode {
  function choose(command: Command): void {
    // The dialog hands focus back as it closes, which must come before the command moves it.
    flushSync(closeDialog);
    command.run();
  }
  return (
    <Dialog title="Commands" width={560}>
      <Menu className="palette stack" label="Search the commands" vimBindings={false} loop>
        <Menu.Input className="field" placeholder="Type a command, a file or a def" data-autofocus />
        <Menu.List label="Commands">
          <Menu.Empty className="muted">Nothing matches.</Menu.Empty>
          {[...commands, ...places()].map((command) => (
            <Menu.Item key={command.title} value={command.title} className="row" onSelect={() => choose(command)}>
              <span className="grow clip">{command.title}</span>
              {command.keys && <kbd className="keys">{showKeys(command.keys)}</kbd>}
            </Menu.Item>
          ))}
        </Menu.List>
      </Menu>
    </Dialog>
  );
}
