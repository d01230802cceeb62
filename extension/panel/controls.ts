// The inputs for a view's layers and settings.
import { element } from "../shared/dom";
import { type Setting, worded } from "./contract";

export function radioGroup(
  label: string,
  options: [value: string, text: string][],
  chosen: string,
  onChange: (value: string) => void,
): HTMLElement {
  const labels = options.map(([value, text]) => {
    const input = element("input", { type: "radio", name: label, value });
    input.checked = value === chosen;
    input.onchange = () => onChange(value);
    return element("label", {}, input, text);
  });
  return element("div", { class: "segments", role: "radiogroup", "aria-label": label }, ...labels);
}

export function chooseNext(group: HTMLElement): void {
  const inputs = [...group.querySelectorAll("input")];
  inputs[(inputs.findIndex((input) => input.checked) + 1) % inputs.length]?.click();
}

export function settingControl(setting: Setting, value: number, onChange: (value: number) => void): HTMLElement {
  const { label, minimum, maximum, step, names } = setting;
  if (names.length > maximum - minimum) {
    const select = element("select", {}, ...names.map((name) => element("option", {}, name)));
    select.selectedIndex = value - minimum;
    select.onchange = () => onChange(minimum + select.selectedIndex);
    return element("label", { class: "setting" }, label, select);
  }
  const limits = { min: String(minimum), max: String(maximum), step: String(step) };
  const input = element("input", { type: "range", "aria-label": label, ...limits, value: String(value) });
  const shown = element("span", { "aria-hidden": "true" });
  const reflect = () => {
    input.ariaValueText = shown.textContent = worded(setting, input.valueAsNumber);
  };
  reflect();
  input.oninput = () => {
    reflect();
    onChange(input.valueAsNumber);
  };
  return element("label", { class: "setting" }, label, input, shown);
}
