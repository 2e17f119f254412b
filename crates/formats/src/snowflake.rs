//! An export of `SNOWFLAKE.ACCOUNT_USAGE.OBJECT_DEPENDENCIES`, which is one declaration: each row says that the
//! referencing object, such as a view, reads the referenced one.

use foldhash::HashMap;
use model::{Attributes, Claim, Kind};

use crate::{
    Options, plain,
    sheet::Sheet,
    source::{Diagnostic, Source},
};

pub const COLUMNS: &[&str] = &[
    "referenced_database",
    "referenced_schema",
    "referenced_object_name",
    "referencing_database",
    "referencing_schema",
    "referencing_object_name",
];

pub fn read(sheet: &Sheet, source: &Source, options: &Options) -> Result<Claim, Diagnostic> {
    let (mut claim, mut mentions) = (plain::declaration(source, options), HashMap::default());
    let ends = ["referenced", "referencing"].map(|end| {
        ["database", "schema", "object_name", "object_domain"].map(|part| sheet.column(&format!("{end}_{part}")))
    });
    sheet.for_each(source, |row| {
        if ends.iter().any(|[_, _, name, _]| row.value(*name).is_none()) {
            source.warn(source.at(row.line, "the row is left out: one of its objects has no name"));
            return Ok(());
        }
        let [from, to] = ends.map(|[database, schema, name, domain]| {
            // An integration belongs to the account, and has no database or schema.
            let name =
                [database, schema, name].iter().filter_map(|&part| row.value(part)).collect::<Vec<_>>().join(".");
            // A function may have the name of a table.
            let name = if row.get(domain).to_lowercase().ends_with("function") { name + "()" } else { name };
            *mentions.entry(name).or_insert_with_key(|name| {
                claim.mention(options.dataset(options.namespace_on("snowflake"), name), attributes(row.get(domain)))
            })
        });
        claim.flow(from, to);
        Ok(())
    })?;
    if claim.flows.is_empty() { Err(source.nothing_read("there are no dependencies in it")) } else { Ok(claim) }
}

fn attributes(domain: &str) -> Attributes {
    let domain = domain.to_lowercase().replace('_', " ");
    let kind = match &*domain {
        "stage" => Some(Kind::File),
        "stream" | "dynamic table" | "external table" | "iceberg table" => Some(Kind::Table),
        word => Kind::from_word(word),
    };
    let role = Some(domain).filter(|word| !word.is_empty() && kind.is_none_or(|kind| kind.as_str() != word));
    Attributes { kind, role, ..Attributes::default() }
}
