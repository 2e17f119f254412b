//! The commands and their options. The doc comments are the help text.

use std::{convert::Infallible, net::IpAddr, path::PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};
use model::{Context, Time};
use url::Url;

/// Explore data lineage: what feeds an asset, and what it feeds
#[derive(Parser)]
#[command(name = "watershed", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve a generated estate
    Demo {
        /// How many assets to generate
        #[arg(long, value_name = "N", default_value_t = 5_000, value_parser = clap::value_parser!(u32).range(1..=2_000_000))]
        assets: u32,
        /// The same seed gives the same estate
        #[arg(long, value_name = "S", default_value_t = 1)]
        seed: u64,
        #[command(flatten)]
        listening: Listening,
    },
    /// Serve the viewer over files, a database or a Neo4j graph
    #[command(
        after_help = "Examples:\n  watershed serve ~/my-dbt-project\n  watershed serve --db lineage.db\n  watershed serve --db lineage.db --neo4j bolt://localhost:7687\n  watershed serve --config mapping.toml"
    )]
    Serve {
        /// Files or folders, as `import` takes them; reloaded when they change
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        naming: Naming,
        #[command(flatten)]
        listening: Listening,
    },
    /// Add files to a database, or send them to a running companion
    #[command(
        after_help = "Examples:\n  watershed import target/ events.jsonl.gz --db lineage.db\n  watershed import target/ --context staging --url https://lineage.example.com"
    )]
    Import {
        /// dbt projects, OpenLineage events, DataHub files, Snowflake or Databricks exports, claims or plain graphs
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        remote: Remote,
        #[command(flatten)]
        stores: Stores,
        #[command(flatten)]
        naming: Naming,
        /// Where these files' runs took place, such as staging or prod/aws/eu-west-1
        #[arg(long, value_name = "C", default_value = "prod", value_parser = context)]
        context: Context,
    },
    /// Send Neo4j whatever it lacks of a database
    #[command(after_help = "Example:\n  watershed relay --db lineage.db --neo4j bolt://localhost:7687")]
    Relay {
        #[command(flatten)]
        stores: Stores,
        /// First delete the nodes that Watershed wrote to Neo4j, from this database or another
        #[arg(long)]
        rebuild: bool,
    },
    /// Print the assets that a selector picks
    #[command(
        after_help = "Examples:\n  watershed query 2+orders+3 --from target/\n  watershed query tag:pii,+revenue --db lineage.db --format csv\n  watershed query +revenue --hide kind:job --db lineage.db --format html > revenue.html"
    )]
    Query {
        #[command(flatten)]
        asked: Asked,
        #[command(flatten)]
        place: Place,
    },
    /// Rank the likely causes of an asset's trouble
    #[command(
        after_help = "Examples:\n  watershed why orders --db lineage.db\n  watershed why orders --at 2026-03-01T02:00Z --db lineage.db --format html > incident.html"
    )]
    Why {
        /// An id or an unambiguous name
        asset: String,
        #[command(flatten)]
        when: When,
        /// The table, JSON and CSV list the causes; the others draw the incident
        #[arg(long, value_enum, default_value_t = Format::Table)]
        format: Format,
        #[command(flatten)]
        place: Place,
    },
    /// List the assets, edges, columns and statuses that differ between two moments
    #[command(after_help = "Example:\n  watershed diff +orders --since 2026-03-01 --db lineage.db")]
    Diff {
        /// In dbt's syntax; everything if left out
        selector: Vec<String>,
        /// The earlier moment. The later is --at, or now
        #[arg(long, value_name = "TIME")]
        since: Time,
        #[command(flatten)]
        when: When,
        #[arg(long, value_enum, default_value_t = Listing::Table)]
        format: Listing,
        #[command(flatten)]
        place: Place,
    },
    /// Check that the stores can be reached and agree, and list names that look like one asset's
    Doctor {
        #[arg(long, value_enum, default_value_t = Listing::Table)]
        format: Listing,
        #[command(flatten)]
        place: Place,
    },
    /// Take back an import, a job or a wrong alias; with none of these, list the imports
    #[command(
        after_help = "Examples:\n  watershed retract --db lineage.db\n  watershed retract --import 7 --db lineage.db\n  watershed retract --job etl.scratch --url https://lineage.example.com"
    )]
    Retract {
        #[command(flatten)]
        what: Taken,
        #[command(flatten)]
        stores: Stores,
        #[command(flatten)]
        remote: Remote,
    },
    /// Write the element's files to a folder, for a site that has no companion
    Bundle {
        #[arg(value_name = "FOLDER")]
        folder: PathBuf,
    },
}

#[derive(Args)]
pub struct Asked {
    /// In dbt's syntax; everything if left out
    pub selector: Vec<String>,
    #[command(flatten)]
    pub when: When,
    /// Leave out what a term such as kind:job matches, and bridge over it; may be repeated
    #[arg(long, value_name = "TERM")]
    pub hide: Vec<String>,
    /// Keep only what a term such as owner:finance matches, and bridge over the rest; may be repeated
    #[arg(long, value_name = "TERM")]
    pub only: Vec<String>,
    #[arg(long, value_enum, default_value_t = Format::Table)]
    pub format: Format,
    /// Lift the caps on the size of the answer, as all formats but table and JSON do
    #[arg(long)]
    pub all: bool,
    /// Print an answer that is unavailable or pending too, labelled as partial
    #[arg(long)]
    pub partial: bool,
    /// With --format html: put so many more hops each way in the file, for its readers to expand into
    #[arg(long, value_name = "HOPS", default_value_t = 0)]
    pub margin: u32,
}

#[derive(Args)]
pub struct When {
    /// Whose runs and checks give the status
    #[arg(long, value_name = "C", default_value = "prod", value_parser = context)]
    pub context: Context,
    /// A past moment, such as 2026-03-01T09:30:00Z
    #[arg(long, value_name = "TIME")]
    pub at: Option<Time>,
}

#[derive(Args)]
#[group(multiple = false)]
pub struct Taken {
    /// All that an import brought, by its number
    #[arg(long, value_name = "N")]
    pub import: Option<i64>,
    /// All that a job has sent, by its id or name
    #[arg(long, value_name = "JOB")]
    pub job: Option<String>,
    /// Two ids that are not one asset, whoever says so from now on
    #[arg(long, value_name = "ID", num_args = 2, action = clap::ArgAction::Set)]
    pub alias: Vec<String>,
}

#[derive(Args)]
pub struct Place {
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub remote: Remote,
    #[command(flatten)]
    pub naming: Naming,
}

#[derive(Args)]
pub struct Remote {
    /// Use a running companion, such as https://lineage.example.com; WATERSHED_TOKEN signs in
    #[arg(long, value_name = "URL", conflicts_with_all = ["db", "neo4j", "config"])]
    pub url: Option<Url>,
    /// Let --url be plain HTTP to another machine, which shows the token to that network
    #[arg(long, requires = "url")]
    pub allow_http: bool,
}

#[derive(Args)]
pub struct Source {
    /// Read a file or folder; may be repeated
    #[arg(long, value_name = "PATH")]
    pub from: Vec<PathBuf>,
    #[command(flatten)]
    pub stores: Stores,
}

#[derive(Args)]
pub struct Stores {
    /// Use a SQLite file
    #[arg(long, value_name = "FILE")]
    pub db: Option<PathBuf>,
    /// Keep the edges in Neo4j, such as bolt://localhost:7687; NEO4J_USERNAME and NEO4J_PASSWORD sign in
    #[arg(long, value_name = "URL")]
    pub neo4j: Option<String>,
    /// Read these settings from a TOML file, with rules for names, access and retention, or a mapping of your own graph
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(Args)]
pub struct Naming {
    /// The OpenLineage namespace of the warehouse, for files that name no server, such as snowflake://org-account
    #[arg(long, value_name = "NS")]
    pub namespace: Option<String>,
    /// Read a database or database.schema under its production name; may be repeated
    #[arg(long = "map", value_name = "FROM=TO", value_parser = formats::relocation)]
    pub relocations: Vec<(String, String)>,
}

#[derive(Args)]
pub struct Listening {
    /// The address to listen on. Beyond loopback, a way to sign in must be configured
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    pub host: IpAddr,
    /// Where people reach the companion, such as https://lineage.example.com
    #[arg(long, value_name = "URL")]
    pub public_url: Option<Url>,
    /// Let anyone who can reach the companion read all of its lineage
    #[arg(long)]
    pub anonymous: bool,
    /// Let pages of this origin use the API; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    pub allow_origin: Vec<String>,
    /// Let pages of this origin show the viewer in a frame; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    pub allow_frame: Vec<String>,
    /// Keep saved views in this SQLite file. By default they are in the database, or without one in memory
    #[arg(long, value_name = "FILE")]
    pub views: Option<PathBuf>,
    /// 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 7420)]
    pub port: u16,
    /// Do not open a browser
    #[arg(long)]
    pub no_open: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
    Svg,
    Html,
    Mermaid,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Listing {
    Table,
    Json,
}

fn context(label: &str) -> Result<Context, Infallible> {
    Ok(Context::new(label))
}
