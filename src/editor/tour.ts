import * as vscode from "vscode";
import { setContext } from "./commands";

/** `npm start` opens such a window, on the sample that the tour's script is written for. */
export const HAS_TOUR = process.env.ASSENT_TOUR === "1";

/** Shows the conversation, whose welcome offers the tour. A notification would hide by itself. */
export function offerTour(): void {
  setContext("tour", true);
  void vscode.commands.executeCommand("assent.conversation.focus");
}
