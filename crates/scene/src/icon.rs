//! The icons of canvas and panels, as SVG paths to be stroked on a 16 × 16 grid. Platform marks are plain symbols and
//! not the makers' logos.

use model::{Asset, Kind};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Icon {
    #[default]
    Table,
    View,
    File,
    Topic,
    Job,
    Dashboard,
    Chart,
    Metric,
    Api,
    Service,
    MlModel,
    Source,
    Seed,
    Snapshot,
    Snowflake,
    Database,
    Warehouse,
    Layers,
    Bucket,
    Pinwheel,
    Spark,
    Unknown,
    Healthy,
    Running,
    Skipped,
    Warning,
    Failing,
    More,
    Cycle,
    Plus,
    Minus,
    Fit,
    Search,
    Close,
    Target,
    Logo,
    Folder,
    Person,
    Tag,
    Tidy,
    Filter,
    Lock,
}

impl Icon {
    pub const STROKE: f64 = 1.4;

    /// The platform's mark where it has one, and otherwise that of the role or kind.
    pub fn for_asset(asset: &Asset) -> Self {
        match (asset.platform.as_deref().unwrap_or_default(), asset.role.as_deref().unwrap_or_default(), asset.kind) {
            (_, "unresolved", _) => Self::Unknown,
            (_, "source", _) => Self::Source,
            (_, "seed", _) => Self::Seed,
            (_, "snapshot", _) => Self::Snapshot,
            ("snowflake", ..) => Self::Snowflake,
            ("postgres" | "mysql" | "mssql" | "oracle" | "duckdb", ..) => Self::Database,
            ("bigquery" | "redshift" | "athena" | "trino", ..) => Self::Warehouse,
            ("databricks" | "hive", ..) => Self::Layers,
            ("s3" | "gs" | "abfss", ..) => Self::Bucket,
            ("airflow", ..) => Self::Pinwheel,
            ("spark", ..) => Self::Spark,
            (.., Kind::Table) => Self::Table,
            (.., Kind::View) => Self::View,
            (.., Kind::File) => Self::File,
            (.., Kind::Topic) => Self::Topic,
            (.., Kind::Job) => Self::Job,
            (.., Kind::Dashboard) => Self::Dashboard,
            (.., Kind::Chart) => Self::Chart,
            (.., Kind::Metric) => Self::Metric,
            (.., Kind::Api) => Self::Api,
            (.., Kind::Service) => Self::Service,
            (.., Kind::MlModel) => Self::MlModel,
        }
    }

    pub fn path(self) -> &'static str {
        macro_rules! ring {
            ($inside:literal) => {
                concat!("M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 1 0 0-12.5", $inside)
            };
        }
        macro_rules! frame {
            ($inside:literal) => {
                concat!("M3.5 2.5h9a1.5 1.5 0 0 1 1.5 1.5v8a1.5 1.5 0 0 1-1.5 1.5h-9A1.5 1.5 0 0 1 2 12V4a1.5 1.5 0 0 1 1.5-1.5z", $inside)
            };
        }
        match self {
            Self::Table => frame!("M2 6.25h12M6.25 6.25v7.25"),
            Self::View => {
                "M1.5 8C3 5 5.2 3.5 8 3.5S13 5 14.5 8C13 11 10.8 12.5 8 12.5S3 11 1.5 8zM8 6.2a1.8 1.8 0 1 0 0 3.6a1.8 1.8 0 1 0 0-3.6"
            }
            Self::File => "M3.5 2h5.5l3.5 3.5V14h-9zM9 2v3.5h3.5",
            Self::Topic => "M2 4.5h6M10.5 4.5H14M2 8h2M6.5 8H14M2 11.5h7.5M12 11.5h2",
            Self::Job => "M5 3l8 5l-8 5z",
            Self::Dashboard => frame!("M5.2 10.7V8.5M8 10.7V5.5M10.8 10.7V7.2"),
            Self::Chart => "M2.5 2.5v11h11M5.5 10l2.5-3l2 1.5l3-4",
            Self::Metric => "M12 4.5V3H4l4.5 5L4 13h8v-1.5",
            Self::Api => "M5 4.5L1.7 8L5 11.5M11 4.5L14.3 8L11 11.5M9.2 3l-2.4 10",
            Self::Service => "M8 1.7l5.5 3.1v6.4L8 14.3l-5.5-3.1V4.8zM2.5 4.8L8 8l5.5-3.2M8 8v6.3",
            Self::MlModel => {
                "M4.5 4.5h7v7h-7zM6.5 2v2.5M9.5 2v2.5M6.5 11.5V14M9.5 11.5V14M2 6.5h2.5M2 9.5h2.5M11.5 6.5H14M11.5 9.5H14"
            }
            Self::Source => "M8 2v7.5M5 6.7l3 3l3-3M2.5 10v2.5a1 1 0 0 0 1 1h9a1 1 0 0 0 1-1V10",
            Self::Seed => {
                "M8 14V8.5C8 5 10 3 13.5 3c0 3.5-2 5.5-5.5 5.5M8 10.5C4.5 10.5 2.5 9 2.5 5.5C6 5.5 8 7 8 10.5"
            }
            Self::Snapshot => ring!("M8 4.5V8l2.5 1.5"),
            Self::Snowflake => {
                "M8 1.5v13M2.4 4.75l11.2 6.5M2.4 11.25l11.2-6.5M6.3 2.4L8 4l1.7-1.6M6.3 13.6L8 12l1.7 1.6"
            }
            Self::Database => "M3 4c0-2.7 10-2.7 10 0s-10 2.7-10 0v8c0 2.7 10 2.7 10 0V4M3 8c0 2.7 10 2.7 10 0",
            Self::Warehouse => "M2 13.5V6l6-3.5L14 6v7.5zM5.5 13.5V8.5h5v5M5.5 11h5",
            Self::Layers => "M8 2l6 3l-6 3l-6-3zM2 8l6 3l6-3M2 11l6 3l6-3",
            Self::Bucket => "M2.5 4c0-2.5 11-2.5 11 0s-11 2.5-11 0l1.7 8.8c1.5 1.5 6.1 1.5 7.6 0L13.5 4",
            Self::Pinwheel => "M8 8V1.7l3.3 3zM8 8h6.3l-3 3.3zM8 8v6.3l-3.3-3zM8 8H1.7l3-3.3z",
            Self::Spark => "M9 1.7L3.5 9H8l-1 5.3L12.5 7H8z",
            Self::Unknown => {
                "M6.7 2a6 6 0 0 1 2.6 0M12.5 3.9a6 6 0 0 1 1.3 2.2M13.8 9.9a6 6 0 0 1-1.3 2.2M9.3 14a6 6 0 0 1-2.6 0M3.5 12.1a6 6 0 0 1-1.3-2.2M2.2 6.1a6 6 0 0 1 1.3-2.2"
            }
            Self::Healthy => "M3.5 8.5l3 3l6-7",
            Self::Running => "M8 2a6 6 0 1 1-6 6M8 5v3l2 1.3",
            Self::Skipped => ring!("M5.2 8h5.6"),
            Self::Warning => "M8 2.2l6.3 11H1.7zM8 6.5v3M8 11.3v.1",
            Self::Failing => "M5.4 1.75h5.2l3.65 3.65v5.2l-3.65 3.65H5.4L1.75 10.6V5.4zM6 6l4 4M10 6l-4 4",
            Self::More => "M2.5 6.5h11v7h-11zM4 4.3h8M5.5 2.2h5",
            Self::Cycle => "M13 8a5 5 0 1 1-1.7-3.75L13 5.7M13 2.7v3h-3",
            Self::Plus => "M3.5 8h9M8 3.5v9",
            Self::Minus => "M3.5 8h9",
            Self::Fit => "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
            Self::Search => "M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 1 0 0-9M10.3 10.3l3.4 3.4",
            Self::Close => "M4 4l8 8M12 4l-8 8",
            Self::Target => "M8 3.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 1 0 0-9M8 1.5V5M8 11v3.5M1.5 8H5M11 8h3.5",
            Self::Folder => "M2 12.5v-9h4l1.5 2H14v7z",
            Self::Person => "M8 2.5a2.6 2.6 0 1 0 0 5.2a2.6 2.6 0 1 0 0-5.2M3 13.5c0-4.6 10-4.6 10 0",
            Self::Tag => "M2.5 2.5h5l6.3 6.3l-5 5l-6.3-6.3zM5.5 5.4v.1",
            Self::Tidy => "M2 6.5h4v3H2zM10 2.5h4v3h-4zM10 10.5h4v3h-4zM6 8h2M10 4H8v8h2",
            Self::Filter => "M2 3h12L9.5 8.5V13l-3-1.5v-3z",
            Self::Lock => "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
            Self::Logo => "M2 3.5c5 0 4 4.5 8 4.5h4M2 8h8M2 12.5c5 0 4-4.5 8-4.5",
        }
    }
}
