/** The worker's answer to an SVG file. The document then draws it and asks again; other files never pay for that. */
export const NEEDS_DOCUMENT = "This SVG file has to be drawn first.";
