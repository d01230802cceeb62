// The forensic panel: a tab in which one image is examined.
import { findingView, headline } from "../shared/finding-view";
import { type Handover, receiveHandover } from "../shared/handover";
import { caller, messageOf } from "../shared/messages";
import { startWorker } from "../shared/worker";
import type { ToWorker } from "./worker";

const ask = caller<ToWorker>(startWorker("panel-worker.js", "The panel stopped working. Reload this tab."));
const verdict = document.getElementById("verdict") as HTMLElement;
const picker = document.getElementById("file") as HTMLInputElement;

function show(state: string, lines: HTMLElement[]): void {
  verdict.dataset.state = state;
  verdict.replaceChildren(...lines);
}

const fail = (message: string) => show("failed", headline("failed", "Couldn’t check", message));

async function open(picture: Handover): Promise<void> {
  show("working", headline("working", "Checking…", "This happens on your computer."));
  try {
    const finding = await ask("examine", picture);
    show(finding.verdict, findingView(finding));
  } catch (error) {
    fail(messageOf(error));
  }
}

picker.onchange = () => {
  const file = picker.files?.[0];
  if (file) open({ file, method: "original", address: file.name });
};

const handed = await receiveHandover();
if (handed && "error" in handed) fail(handed.error);
else if (handed) await open(handed);
