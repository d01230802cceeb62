import { caller, type FromContent, send } from "../shared/messages";

export const askBackground = caller<FromContent>((envelope) => send("fromContent", envelope));
