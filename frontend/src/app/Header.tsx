import {
  BookOpen,
  ChevronDown,
  GraduationCap,
  LibraryBig,
  Link2,
  Moon,
  Search,
  SlidersHorizontal,
  Sun,
} from "lucide-react";
import type { ReactNode } from "react";
import { showGuide } from "../guide/showGuide";
import { useWorkspace } from "../projects/store";
import { RunButton } from "../run/RunButton";
import { resumeTutorial } from "../tutorial/TutorialCard";
import { IconButton } from "../ui/IconButton";
import { showGallery, showKeys, showPalette, showProjects, showSettings, showShare } from "./commands";
import logo from "./logo.svg";
import { signIn, signOut, useSession } from "./session";
import { themeOf, toggleTheme, useView } from "./view";

const PLACES = [
  { title: "Tutorial", icon: GraduationCap, open: resumeTutorial },
  { title: "Examples", icon: LibraryBig, open: showGallery },
  { title: "Guide", icon: BookOpen, open: showGuide },
  { title: "Suite", icon: SlidersHorizontal, open: showSettings },
  { title: "Share", icon: Link2, open: showShare },
];

function Account(): ReactNode {
  const { access, owner } = useSession();
  if (!access || access === "local") return null;
  const signedIn = access === "token";
  return (
    <button
      type="button"
      className="button quiet"
      title={signedIn ? owner : undefined}
      onClick={signedIn ? signOut : signIn}
    >
      {signedIn ? "Sign out" : "Sign in"}
    </button>
  );
}

export function Header(): ReactNode {
  const name = useWorkspace((state) => state.project.name);
  const dark = useView(themeOf) === "dark";
  return (
    <header className="masthead row">
      <title>{`${name} · Owlery`}</title>
      <img src={logo} alt="" width={24} height={24} />
      <h1>Owlery</h1>
      <button type="button" className="button quiet project" aria-label={`Projects: ${name}`} onClick={showProjects}>
        <span className="clip">{name}</span>
        <ChevronDown />
      </button>
      <span className="grow" />
      {PLACES.map(({ title, icon: Icon, open }) => (
        <button key={title} type="button" className="button quiet" onClick={open}>
          <Icon className="muted" /> {title}
        </button>
      ))}
      <Account />
      <IconButton icon={Search} label={`Commands (${showKeys("Mod K")})`} onClick={showPalette} />
      <IconButton icon={dark ? Sun : Moon} label={dark ? "Light theme" : "Dark theme"} onClick={toggleTheme} />
      <RunButton keys={showKeys("Mod ↵")} />
    </header>
  );
}
