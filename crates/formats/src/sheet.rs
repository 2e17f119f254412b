//! A CSV as people save it: any separator and letter case, titles above the header, blank rows and repeated headers.

use crate::source::{Diagnostic, Source};

/// How far down a header may stand, under titles and notes.
pub const HEADER_LINES: usize = 50;

pub struct Sheet<'a> {
    /// From the header on.
    table: &'a str,
    separator: u8,
    /// In lower case.
    header: Vec<String>,
    /// The columns by which a header is known.
    required: &'static [&'static str],
}

pub struct Row<'a> {
    record: &'a csv::StringRecord,
    /// The text from where it starts, for messages.
    pub line: &'a str,
}

impl<'a> Sheet<'a> {
    /// The header shows the separator: it is the one that yields all these columns.
    pub fn find(text: &'a str, required: &'static [&'static str]) -> Option<Self> {
        let mut lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).take(HEADER_LINES);
        lines.find_map(|line| {
            b",;\t|".iter().find_map(|&separator| {
                let mut row = reader(line, separator).into_records().next()?.ok()?;
                reopen_quotes(&mut row, separator);
                let table = &text[line.as_ptr() as usize - text.as_ptr() as usize..];
                let header = row.iter().map(|field| cell(field).to_lowercase().replace(' ', "_")).collect();
                Some(Self { table, separator, header, required }).filter(|sheet| sheet.is_header(&row))
            })
        })
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.header.iter().position(|own| own == name)
    }

    pub fn for_each(
        &self,
        source: &Source,
        mut take: impl FnMut(Row) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let (mut rows, mut record) = (reader(self.table, self.separator), csv::StringRecord::new());
        let required: Vec<_> = self.required.iter().filter_map(|name| self.column(name)).collect();
        while rows.read_record(&mut record).map_err(|error| source.about_file(error))? {
            let line =
                self.table[record.position().map_or(0, |it| it.byte() as usize)..].trim_start_matches(['\r', '\n']);
            reopen_quotes(&mut record, self.separator);
            if record.iter().all(|field| cell(field).is_empty()) || self.is_header(&record) {
                continue;
            }
            if record.iter().skip(self.header.len()).any(|field| !cell(field).is_empty()) {
                source.warn(
                    source.at(line, "the row has more cells than the header; quote a name that holds the separator"),
                );
            } else if required.iter().filter_map(|&at| record.get(at)).any(|field| cell(field).contains(['\n', '\r'])) {
                return Err(source.at(line, "a name runs on past the end of the line; is a closing quote missing?"));
            } else {
                take(Row { record: &record, line })?;
            }
        }
        Ok(())
    }

    fn is_header(&self, row: &csv::StringRecord) -> bool {
        let is =
            |field: &str, name: &str| field.len() == name.len() && field.replace(' ', "_").eq_ignore_ascii_case(name);
        self.required.iter().all(|name| row.iter().any(|field| is(cell(field), name)))
    }
}

impl<'a> Row<'a> {
    /// Empty if there is no such column.
    pub fn get(&self, column: Option<usize>) -> &'a str {
        cell(column.and_then(|at| self.record.get(at)).unwrap_or_default())
    }

    /// As a database's export has it, where a null may be spelled out.
    pub fn value(&self, column: Option<usize>) -> Option<&'a str> {
        Some(self.get(column)).filter(|text| !matches!(*text, "" | "null" | "NULL" | "\\N"))
    }
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// People type `a, "b, c"`, but a quote after a space does not open a field for the CSV reader.
fn reopen_quotes(row: &mut csv::StringRecord, separator: u8) {
    let opens_late = |field: &str| field.starts_with(' ') && cell(field).starts_with('"');
    if let Some(first) = row.iter().position(opens_late) {
        let fields = row.iter().skip(first).map(|field| if opens_late(field) { field.trim_start() } else { field });
        let rest = fields.collect::<Vec<_>>().join(&char::from(separator).to_string());
        row.truncate(first);
        reader(&rest, separator).into_records().flatten().for_each(|fields| row.extend(&fields));
    }
}

fn cell(field: &str) -> &str {
    field.trim_matches(|character: char| character.is_whitespace() || character == '\u{feff}')
}
