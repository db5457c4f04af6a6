export const KEYWORDS =
  "all and anti as asc asof at between by case cast columns cross desc distinct else end except exclude exists false filter first from full group having ilike in inner intersect interval is join last lateral left like limit not null nulls offset on or order outer over partition pivot qualify range recursive replace right rows sample select semi then true try_cast union unpivot using values when where window with";

/** A part of a name as SQL needs it. */
export function quoted(name: string): string {
  const plain = /^[a-z_]\w*$/i.test(name) && !KEYWORDS.split(" ").includes(name.toLowerCase());
  return plain ? name : `"${name.replaceAll('"', '""')}"`;
}

export function splitName(name: string): [string, string] {
  const dot = name.indexOf(".");
  return [name.slice(0, dot), name.slice(dot + 1)];
}
