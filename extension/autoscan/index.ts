// Runs on the sites chosen for automatic checking, and starts the scan once the page is looked at.
import { askBackground } from "../content/background";

function announce(): void {
  if (document.hidden) document.addEventListener("visibilitychange", announce, { once: true });
  else askBackground("pageOpened", null);
}

announce();
