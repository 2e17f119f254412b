import { parse } from "csv-parse/sync";

/** Each as an object, by the header. */
export const rowsOf = (text) => parse(text, { columns: true });
