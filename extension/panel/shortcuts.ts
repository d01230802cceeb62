// Single-key shortcuts, and the list that shows them.
import { element } from "../shared/dom";
import { byId } from "../shared/page";

export interface Shortcut {
  keys: string[];
  does: string;
  /** Absent where the browser or the focused element does it. */
  action?: () => void;
}

export function enableShortcuts(shortcuts: Shortcut[]): void {
  const dialog = byId<HTMLDialogElement>("shortcuts");
  byId("help").onclick = () => dialog.showModal();
  const all = [...shortcuts, { keys: ["?"], does: "This list", action: () => dialog.showModal() }];
  const rows = all.flatMap(({ keys: [key = ""], does }) => [
    element("dt", {}, element("kbd", {}, key.length > 1 ? key : key.toUpperCase())),
    element("dd", {}, does),
  ]);
  dialog.querySelector("dl")?.append(...rows);

  document.onkeydown = (event) => {
    const isCommand = (event.ctrlKey && !event.altKey) || event.metaKey;
    if (isCommand || dialog.open || event.target instanceof HTMLSelectElement) return;
    const action = all.find(({ keys }) => keys.includes(event.key.toLowerCase()))?.action;
    if (!action) return;
    event.preventDefault();
    action();
  };
}
