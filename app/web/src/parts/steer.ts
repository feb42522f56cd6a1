import { call, messageOf } from "../api";
import { toast } from "./notices";

const DONE = {
  materialize: "Materializing",
  invalidate: "Invalidated",
  rollback: "Rolled back",
  cancel: "Cancelled",
  pause: "Paused",
  resume: "Resumed",
};

/** Asks the daemon to act on a pattern, and says how that went. */
export async function steer(action: keyof typeof DONE, pattern: string, force?: boolean) {
  try {
    await call("POST", `${action}/${pattern}`, { query: action === "materialize" ? { wait: false, force } : {} });
    toast(`${DONE[action]} ${pattern}`);
  } catch (error) {
    toast(messageOf(error), true);
  }
}
