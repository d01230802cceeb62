// The ways in which a file reaches the panel: opened, dropped or pasted.
import { byId } from "../shared/page";

const NO_FILE = "That held no image file. Save or copy the image itself, then try again.";

export function acceptFiles(open: (file: File) => void, refuse: (message: string) => void): void {
  const picker = byId<HTMLInputElement>("file");
  const take = (files?: FileList | null) => (files?.[0] ? open(files[0]) : refuse(NO_FILE));
  const showTarget = (isShown: boolean) => document.body.classList.toggle("dropping", isShown);

  for (const id of ["open", "open-first"]) byId(id).onclick = () => picker.click();
  picker.onchange = () => {
    if (picker.files?.length) take(picker.files);
    picker.value = "";
  };
  document.onpaste = ({ clipboardData }) => take(clipboardData?.files);
  document.ondragstart = (event) => event.preventDefault();
  document.ondragover = (event) => {
    event.preventDefault();
    showTarget(true);
  };
  document.ondragleave = ({ relatedTarget }) => showTarget(relatedTarget !== null);
  document.ondrop = (event) => {
    event.preventDefault();
    showTarget(false);
    take(event.dataTransfer?.files);
  };
}
