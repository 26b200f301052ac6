/** The parts of a long command that must not be scrolled past. */
import type { Finding } from "../../bindings";
import { SEVERITIES } from "../../receipt/SeverityMark";

const LONG = { characters: 300, lines: 6 };

export const isLong = (command: string) => command.length > LONG.characters || command.split("\n").length > LONG.lines;

export const gravestFirst = (findings: Finding[]) =>
  findings.toSorted((a, b) => SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity));
