import type { ComponentProps } from "react";

/** The host of a web address, or nothing if it is not one. */
export function hostOf(url: string): string | undefined {
  return /^https?:\/\//i.test(url) && URL.canParse(url) ? new URL(url).host : undefined;
}

/** A link to an address that came from outside. Only web and mail addresses can be followed. */
export function ExternalLink({ href = "", ...rest }: ComponentProps<"a">) {
  const isSafe = hostOf(href) !== undefined || href.startsWith("mailto:");
  return <a {...rest} href={isSafe ? href : undefined} target="_blank" rel="noopener noreferrer" />;
}
