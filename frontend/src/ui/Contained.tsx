import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Empty } from "./Empty";

interface Props {
  children: ReactNode;
  /** Puts the message in a frame, for children that bring their own. */
  frame?: (message: ReactNode) => ReactNode;
}

/** If its children throw, it shows a message in their place, and the rest of the page goes on. */
export class Contained extends Component<Props, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    const { children, frame = (message) => message } = this.props;
    if (!this.state.failed) return children;
    return frame(
      <Empty icon={CircleAlert} title="Could not show this">
        Owlery met an error here. Your text is not affected.{" "}
        <button type="button" className="link" onClick={() => this.setState({ failed: false })}>
          Try again
        </button>
      </Empty>,
    );
  }
}
