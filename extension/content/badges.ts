// The marks on scanned images. Each is anchored to its image, so the browser moves it and the page's layout is untouched.

import { verdictIcon } from "../shared/finding-view";
import { LABELS, type Verdict } from "../shared/verdict";
import { askBackground } from "./background";
import styles from "./badges.css";
import { isCovered } from "./elements";
import { handleOf } from "./handles";
import { button, Layer } from "./layer";

export class Badges {
  readonly layer = new Layer("badges", styles);
  private readonly shown = new Map<HTMLElement, HTMLElement>();

  /** Shows a badge on exactly these images, except where the page has put something over them. */
  show(verdicts: Map<HTMLElement, Verdict>): void {
    const wanted = new Map([...verdicts].filter(([image]) => !isCovered(image, badgeCentre(image))));
    for (const [image, badge] of this.shown) {
      if (badge.dataset.state === wanted.get(image)) continue;
      badge.remove();
      this.shown.delete(image);
    }
    for (const [image, verdict] of wanted) if (!this.shown.has(image)) this.add(image, verdict);
  }

  private add(image: HTMLElement, verdict: Verdict): void {
    const title = `Second Look: ${LABELS[verdict]}. Press for a full check.`;
    const badge = button(
      { class: `badge themed ${verdict}`, popover: "manual", lang: "en", title, "data-state": verdict },
      verdictIcon(verdict),
      () => askBackground("check", { subject: handleOf(image) }),
    );
    if (!this.layer.host.isConnected) document.documentElement.append(this.layer.host);
    this.layer.root.append(badge);
    badge.showPopover({ source: image });
    this.shown.set(image, badge);
  }
}

function badgeCentre(image: Element) {
  const { x, y } = image.getBoundingClientRect();
  return { x: x + 20, y: y + 20 };
}
