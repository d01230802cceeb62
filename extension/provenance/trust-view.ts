// The trust lists' date and credit, with a button that refreshes them.
import rules from "../../forensics/rules/trust.json";
import { element } from "../shared/dom";
import { installedLists, type TrustLists, updateTrustLists } from "./trust-lists";

const age = (lists: TrustLists | null) =>
  lists
    ? `Trust lists fetched on ${new Date(lists.updated).toLocaleDateString("en", { dateStyle: "long" })}.`
    : "No trust lists are installed, so every signer counts as unknown.";

export function trustListsView(): HTMLElement {
  const status = element("p", { role: "status" });
  const refresh = element("button", { type: "button" }, "Refresh trust lists");
  installedLists().then((lists) => status.replaceChildren(age(lists)));
  refresh.onclick = async () => {
    status.textContent = "Asking the publishers…";
    status.textContent = await updateTrustLists().then(
      age,
      async () => `The publishers could not be reached. ${age(await installedLists())}`,
    );
  };
  const credits = rules.publishers.map(({ credit }) => element("p", {}, element("small", {}, credit)));
  return element("div", { class: "trust-lists" }, status, refresh, ...credits);
}
