import { searchNow } from "../attack/live";
import { focusEditor, runEditorAction } from "../editor/cursor";
import { GalleryDialog } from "../gallery/GalleryDialog";
import { showGuide } from "../guide/showGuide";
import { deleteFile, newFile, renameFile, renameProject } from "../projects/actions";
import { createBlankProject } from "../projects/navigation";
import { ProjectsDialog } from "../projects/ProjectsDialog";
import { ShareDialog } from "../projects/ShareDialog";
import { exportZip, pickFiles } from "../projects/transfer";
import { showEditor } from "../run/shown";
import { cancelRun, startRun } from "../run/store";
import { SettingsDialog } from "../settings/SettingsDialog";
import { resumeTutorial } from "../tutorial/TutorialCard";
import { openDialog } from "../ui/Dialog";
import { notify } from "../ui/toasts";
import { Palette } from "./Palette";
import { INSPECTOR_TABS, RESULT_TABS, toggleTheme, useView } from "./view";

export interface Command {
  title: string;
  /** Such as "Mod Enter", where Mod is Command on a Mac and Control elsewhere. */
  keys?: string;
  run: () => unknown;
}

const IS_MAC = navigator.platform.startsWith("Mac");

export const showKeys = (keys: string): string => keys.replace("Mod", IS_MAC ? "⌘" : "Ctrl");

export const showGallery = (): void => openDialog(<GalleryDialog />);
export const showProjects = (): void => openDialog(<ProjectsDialog />);
export const showShare = (): void => openDialog(<ShareDialog />);
export const showSettings = (): void => openDialog(<SettingsDialog />);
export const showPalette = (): void =>
  openDialog(<Palette commands={[...COMMANDS, ...EDITOR_COMMANDS]} showKeys={showKeys} />);

function showSearch(): Promise<void> {
  showEditor();
  useView.setState({ result: "Attack" });
  return searchNow();
}

const COMMANDS: Command[] = [
  { title: "Run", keys: "Mod Enter", run: startRun },
  { title: "Cancel the run", run: cancelRun },
  { title: "Search for an attack", run: showSearch },
  { title: "Browse the examples", run: showGallery },
  { title: "Open the tutorial", run: resumeTutorial },
  { title: "Read the guide", run: showGuide },
  { title: "Open a project", keys: "Mod O", run: showProjects },
  { title: "New project", run: createBlankProject },
  { title: "Rename project", run: renameProject },
  { title: "Share a snapshot", run: showShare },
  { title: "Export as zip", run: exportZip },
  { title: "Import files or a zip", run: pickFiles },
  { title: "Choose suite and provider", run: showSettings },
  { title: "New file", run: newFile },
  { title: "Rename file", run: renameFile },
  { title: "Delete file", run: deleteFile },
  { title: "Switch between light and dark", run: toggleTheme },
  { title: "Focus the editor", keys: "Alt 0", run: focusEditor },
  ...RESULT_TABS.map((result, index) => ({
    title: `Show ${result}`,
    keys: `Alt ${index + 1}`,
    run: () => useView.setState({ result }),
  })),
  ...INSPECTOR_TABS.map((inspector) => ({ title: `Show ${inspector}`, run: () => useView.setState({ inspector }) })),
];

// Monaco binds these keys itself.
const EDITOR_COMMANDS: Command[] = [
  [
    "Format the file",
    "editor.action.formatDocument",
    navigator.platform.startsWith("Linux") ? "Ctrl Shift I" : "Shift Alt F",
  ],
  ["Go to definition", "editor.action.revealDefinition", "F12"],
  ["Find references", "editor.action.goToReferences", "Shift F12"],
  ["Rename symbol", "editor.action.rename", "F2"],
  ["Quick fix", "editor.action.quickFix", "Mod ."],
  ["Show type and secrecy", "editor.action.showHover"],
  ["Next problem", "editor.action.marker.nextInFiles", "F8"],
  ["Go to line", "editor.action.gotoLine", "Ctrl G"],
  ["Find and replace", "editor.action.startFindReplaceAction"],
].map(([title = "", action = "", keys]) => ({ title, keys, run: () => runEditorAction(action) }));

const SHORTCUTS: Command[] = [
  ...COMMANDS,
  { title: "Commands", keys: "Mod K", run: showPalette },
  { title: "Commands", keys: "F1", run: showPalette },
  { title: "Save", keys: "Mod S", run: () => notify("There is no need to save: every keystroke is kept.") },
];

function keysOf(event: KeyboardEvent): string {
  // On a Mac, Option with a digit types a symbol. Some layouts need those for brackets, so leave them alone.
  const key = event.altKey && !/[[\]{}|@#\\]/.test(event.key) ? event.code.replace("Digit", "") : event.key;
  const held = [(IS_MAC ? event.metaKey : event.ctrlKey) && "Mod", event.shiftKey && "Shift", event.altKey && "Alt"];
  return [...held, key].filter(Boolean).join(" ").toLowerCase();
}

export function bindShortcuts(): void {
  function dispatch(event: KeyboardEvent): void {
    const command = SHORTCUTS.find(({ keys }) => keys?.toLowerCase() === keysOf(event));
    if (!command) return;
    event.preventDefault();
    event.stopPropagation();
    command.run();
  }
  addEventListener("keydown", dispatch, { capture: true });
}
