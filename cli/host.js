// Calls a host's admin API.
import { Stop } from "./system.js";

/** @typedef {(method: string, path: string, body?: string, allowed?: number[]) => Promise<Response>} Host */

/**
 * A status that is neither a success nor `allowed` stops the command with the host's own words.
 * @param {string | undefined} url
 * @returns {Host}
 */
export function connect(url = process.env.CARDSTOCK_HOST) {
  const token = process.env.CARDSTOCK_TOKEN?.trim();
  if (!url || !/^https?:\/\//.test(url)) throw new Stop("Give the host's URL with --host https://..., or in CARDSTOCK_HOST.");
  if (!token) throw new Stop("Set CARDSTOCK_TOKEN to the host's ADMIN_TOKEN, or to an editor token.");
  if (/[^ -~]/.test(token)) throw new Stop("CARDSTOCK_TOKEN holds a character that no token has, such as a curly quote.");
  if (!/^(https:|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:|\/|$))/.test(url)) {
    throw new Stop("The token would travel in the clear; use an https URL.");
  }
  return async (method, path, body, allowed = []) => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const response = await fetch(`${url.replace(/\/+$/, "")}/api/${path}`, { method, headers, body, redirect: "error" }).catch(
      () => {
        throw new Stop(`${url} could not be reached; check the URL, and that the host is running.`);
      },
    );
    if (response.ok || allowed.includes(response.status)) return response;
    const { detail } = await response.json().catch(() => ({}));
    throw new Stop(detail ?? `${url} answered HTTP ${response.status}; is it a Cardstock host?`);
  };
}
